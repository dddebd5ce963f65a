/* The readers of JSON and YAML, on text that arrives in pieces of any size, and typed fields. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"
#include "bytes.h"
#include "input/fields.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct example {
    const char *text;
    const char *want;
};

static struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

/* Line, part, type and value. Double quotes become single ones, to keep the tables legible. */
static bool transcribe(void *context, const struct document *document, struct error *error)
{
    (void)error;
    struct buffer *out = context;
    struct buffer written = {0};
    tree_write(&written, NULL, document->value);
    const char *text = buffer_text(&written);
    for (char *quote = written.data; (quote = strchr(quote, '"'));)
        *quote = '\'';
    buffer_format(out, "%ld%c%s", document->line, "WIVEL"[document->part],
                  document -> in_array ? "a" : "");
    if (document->kind)
        buffer_format(out, " %s/%s", text_or(document->api_version, "?"), document->kind);
    buffer_format(out, " %s; ", text);
    buffer_free(&written);
    return true;
}

static const struct keep *keep_little(void *context, const char *api_version, const char *kind)
{
    (void)context;
    (void)api_version;
    static const struct keep name[] = {ALL("name"), {0}};
    static const struct keep little[] = {SOME_BY("containers", name), ALL("all"), {0}};
    return text_equal(kind, "Big") ? little : NULL;
}

static void check_examples(const struct example *examples, size_t count)
{
    static const size_t pieces[] = {1, 2, 7, 64, SIZE_MAX};
    for (size_t i = 0; i < count * COUNT_OF(pieces); i++) {
        const struct example *example = &examples[i % count];
        struct buffer out = {0};
        struct error error;
        struct input_handler handler = {
            .document = transcribe, .keep = keep_little, .context = &out};
        if (!bytes_read(slice_of(example->text), pieces[i / count], &handler, &error))
            buffer_string(&out, error.text);
        assert_string_equal(buffer_text(&out), example->want);
        buffer_free(&out);
    }
}

static void json_comes_in_every_container(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"", ""},
        {" \n# nothing\n---\n[]", ""},
        {"{\"a\":1}{\"a\":2}\r\n{}", "1W {'a':1}; 1W {'a':2}; 2W {}; "},
        {"[{\"a\":1},\n [{}]]", "1Wa {'a':1}; 2Wa {}; "},
        {STREAM_BOM "{}\n" STREAM_BOM "{}\n--- {} # it's \"\n...\n", "1W {}; 2W {}; 3W {}; "},
        {"{\"a\":\"\\u00e9\\ud83d\\ude00\\ud800\"}", "1W {'a':'\u00e9\U0001f600\ufffd'}; "},
        {"{\"a\":{\"b\":1,\"b\":2}}", "1W {'a':{'b':2}}; "},
        {"{\n # why\n \"a\": 1}", "1W {'a':1}; "},
        {"{a: [x, 'y']}\n---\nb: 1", "1W {'a':['x','y']}; 3W {'b':1}; "},
        {"{}\n==== START logs for container c of pod p ====\n{\"\n==== END logs for container d of "
         "pod p ====\nx==== END logs for container c of pod p ====\n{}",
         "1W {}; 6W {}; "},
    };
    check_examples(examples, COUNT_OF(examples));
}

static void lists_and_graphs_are_streamed(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"{\"items\":null}", "1L {'items':null}; "},
        {"{\"\\u0069tems\":[{}]}", "1I {}; 1L {'items':[]}; "},
        {"{\"apiVersion\":\"v1\",\"kind\":\"PodList\",\"items\":[\n{}]}",
         "2I v1/Pod {}; 1L v1/PodList {'apiVersion':'v1','items':[],'kind':'PodList'}; "},
        {"{\"apiVersion\":\"v1\",\"items\":[\n{\"a\":[0.5,true]}],\"kind\":\"PodList\"}",
         "2I v1/Pod {'a':[0.5,true]}; 1L v1/PodList "
         "{'apiVersion':'v1','items':[],'kind':'PodList'}; "},
        {"apiVersion: v1\nitems:\n- a: -1\nkind: NodeList",
         "3I v1/Node {'a':-1}; 1L v1/NodeList {'apiVersion':'v1','items':[],'kind':'NodeList'}; "},
        {"{\"items\":[{\"items\":[{}]}]}", "1I {}; 1L {'items':[]}; 1L {'items':[]}; "},
        {"{\"scheduling\":{\"graph\":{\"nodes\":[{}],\"edges\":[{}]}},\"version\":1}",
         "1V {}; 1E {}; 1L {'scheduling':{'graph':{'edges':[],'nodes':[]}},'version':1}; "},
        {"graph:\n  nodes:\n  - {}", "3V {}; 1L {'graph':{'nodes':[]}}; "},
        {"{\"a\":{\"items\":[1]},\"scheduling\":{}}", "1W {'a':{'items':[1]},'scheduling':{}}; "},
        {"- a: 1\n---\n[{b: 2}]", "1W {'a':1}; 3Wa {'b':2}; "},
    };
    check_examples(examples, COUNT_OF(examples));
}

static void what_is_not_kept_is_skipped_but_checked(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"{\"containers\":[{\"name\":1,\"names\":2,\"nam\":3}],\"all\":{\"x\":1},\"kind\":\"Big\"}",
         "1W ?/Big {'all':{'x':1},'containers':[{'name':1}]}; "},
        {"{\"kind\":\"Big\",\"x\":[1}}", "in:1: invalid JSON: expected a comma or ]"},
        {"{\"kind\":\"Big\",\n\"x\":tru}", "in:2: invalid JSON: expected a value"},
        {"{\"kind\":\"Big\",\"x\":\"\\u12x4\"}", "in:1: invalid JSON: a string has a bad escape"},
    };
    check_examples(examples, COUNT_OF(examples));
}

static void yaml_is_read_as_kubectl_reads_it(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"a: [yes, Off, ~, 'on', 010, 0x10, 1_000, 1:30, !!str 5, 1e99999]\nn:",
         "1W {'a':[true,false,null,'on',8,16,1000,'1:30','5','1e99999'],'n':null}; "},
        {"---\n---\n# c\n  a: 1\r\n---\n" STREAM_BOM "---\nb: 2\n---", "4W {'a':1}; 7W {'b':2}; "},
        {"a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}",
         "1W {'a':{'x':1,'y':1},'b':{'y':2,'z':2},'c':{'x':1,'y':1,'z':2}}; "},
        {"kind: List\nitems:\n- &p {a: &v [1]}\n- *p\n- {b: *v}",
         "3I {'a':[1]}; 4I {'a':[1]}; 5I {'b':[1]}; 1L ?/List {'items':[],'kind':'List'}; "},
        {"a: 1\n==== START logs for container c of pod p ====\n\t[\n"
         "==== END logs for container c of pod p ====\nb: 2",
         "1W {'a':1}; 5W {'b':2}; "},
    };
    check_examples(examples, COUNT_OF(examples));
}

static void faults_name_the_line_and_the_cause(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"{\"a\":1 \"b\":2}", "in:1: invalid JSON: expected a comma or }"},
        {"{\"a\":1,}",
         "in:1: invalid JSON: expected a key in double quotes, after a trailing comma"},
        {"{\"a\":NaN}", "in:1: invalid JSON: expected a value; JSON has no NaN or Infinity"},
        {"{}}", "1W {}; in:1: invalid JSON: unexpected text after a value"},
        {"{\"a\":1,\n\"a\":2}", "in:2: a: duplicate key"},
        {"{\"a\":\"\xff\"}", "in:1: a string is not valid UTF-8"},
        {"{\"a\\u0000\":1}", "in:1: a key holds a NUL character"},
        {"[\"a\"]", "in:1: expected an object as each element of the list"},
        {"kind: List\nitems: 3", "in:2: items: expected a list"},
        {"a: 1\na: 2", "in:2: a: duplicate key; is a --- missing between two documents?"},
        {"a: 1\nb: \xe9t\xe9\n", "in:2: not UTF-8 text: invalid trailing UTF-8 octet"},
        {"a: *b", "in:1: invalid YAML: an alias names no earlier anchor"},
        {"a: &a [*a]",
         "in:1: an alias cannot stand for what contains it, or for a list of objects"},
        {"a: &a [{}]\nitems: *a", "in:2: items: write it out, not as an alias"},
    };
    check_examples(examples, COUNT_OF(examples));
}

static const char sample[] =
    "{\"kind\": \"List\", \"items\": [{\"name\": \"a \\\"b\\\" \\\\\", \"n\": [0, -1.5e+3, 10],\n"
    "  \"long\": \"\\u00e9\\n{[,:]} and more than one block of text, \\\\\\\\\\\\ so that it "
    "spans\"},"
    "\r\n\t{\"kind\": \"Big\", \"t\": true, \"f\": false, \"z\": null, \"e\": {}, \"l\": [[], "
    "{}]}]}";

static void no_cut_of_json_passes_for_whole(void **state)
{
    (void)state;
    struct buffer out = {0};
    struct input_handler handler = {.document = transcribe, .keep = keep_little, .context = &out};
    struct error error;
    assert_true(bytes_read(slice_of(sample), 16, &handler, &error));
    for (size_t size = 1; size < strlen(sample); size++) {
        assert_false(bytes_read((struct slice){sample, size}, 16, &handler, &error));
        assert_non_null(strstr(error.text, "cut short"));
    }
    buffer_free(&out);
}

static void damaged_json_is_judged_as_jansson_judges_it(void **state)
{
    (void)state;
    static const char alphabet[] = "\"\\{}[]:, \n01e.-utn\x01";
    enum { ROUNDS = 6000 };
    size_t valid_count = 0;
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof sample);
        uint64_t random = hash_number(round);
        for (uint64_t changes = 1 + round % 2; changes > 0; changes--) {
            text[1 + random % (sizeof sample - 2)] = alphabet[(random >> 32) % strlen(alphabet)];
            random = hash_number(random);
        }
        size_t piece = 1 + random % 150;
        bool valid;
        assert_true(bytes_scans_agree(slice_of(text), piece));
        assert_true(bytes_agree_with_jansson(slice_of(text), piece,
                                             scan_for(round / 2 % (cpu_level() + 1)), &valid));
        valid_count += valid;
    }
    assert_in_range(valid_count, ROUNDS / 10, ROUNDS * 9 / 10);
}

/* Reads `spec.list[0].KEY` by the type that the key names. */
static bool read_field(void *context, const struct document *document, struct error *error)
{
    struct arena arena = {0};
    struct fields fields = {.document = document, .arena = &arena, .error = error};
    const struct tree *spec = field_object(&fields, document->value, "spec");
    const struct tree *in = tree_item(field_array(&fields, spec, "list"), 0);
    field_only(&fields, in, (const char *const[]){"text", "flag", "count", "cpu", "span", NULL});
    buffer_string(context, text_or(field_text(&fields, in, "text"), ""));
    int64_t number =
        field_bool(&fields, in, "flag", false) + field_integer(&fields, in, "count", 0, 1000, 0) +
        field_quantity(&fields, in, "cpu", true) + field_duration(&fields, in, "span", 0);
    if (number)
        buffer_integer(context, number);
    arena_free(&arena);
    return !fields.failed;
}

static void fields_are_read_from_their_spelling(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"\"text\": 1.10", "1.10"},
        {"\"text\": 99999999999999999999", "99999999999999999999"},
        {"\"text\": true", "true"},
        {"\"flag\": \"true\"", "1"},
        {"\"count\": \"12\"", "12"},
        {"\"count\": 1e3", "1000"},
        {"\"cpu\": 0.1", "100"},
        {"\"cpu\": 1e9", "1000000000000"},
        {"\"span\": 90.5", "91"},
        {"\"count\": null", ""},
        {"\"count\": 1.5", "in:3: spec.list[0].count: expected an integer"},
        {"\"count\": -1", "in:3: spec.list[0].count: expected an integer of at least 0"},
        {"\"count\": 1e99",
         "in:3: spec.list[0].count: expected an integer within the limit of 1000"},
        {"\"flag\": 2", "in:3: spec.list[0].flag: expected true or false, not \"2\""},
        {"\"text\": \"a\\u0000b\"",
         "in:3: spec.list[0].text: expected a string with no NUL character"},
        {"\"txet\": 1",
         "in:3: spec.list[0].txet: unknown key; expected one of text, flag, count, cpu, span"},
    };
    static const char *const forms[][2] = {{"{\"spec\":\n{\"list\":[{\n", "}]}}"},
                                           {"spec:\n  list:\n  - ", "\n"}};
    for (size_t i = 0; i < 2 * COUNT_OF(examples); i++) {
        struct buffer text = {0};
        struct buffer out = {0};
        struct error error;
        struct input_handler handler = {.document = read_field, .context = &out};
        buffer_format(&text, "%s%s%s", forms[i % 2][0], examples[i / 2].text, forms[i % 2][1]);
        bool done = bytes_read(buffer_slice(&text), SIZE_MAX, &handler, &error);
        assert_string_equal(done ? buffer_text(&out) : error.text, examples[i / 2].want);
        buffer_free(&text);
        buffer_free(&out);
    }
}

/* Past each size at which an object grows, or gains its table. */
static void an_object_finds_what_a_list_of_its_keys_finds(void **state)
{
    (void)state;
    enum { KEYS = 300, PUTS = 700 };
    for (uint64_t seed = 1; seed <= 10; seed++) {
        struct arena arena = {0};
        struct random random = random_stream(seed, 0);
        struct tree *object = tree_new(&arena, TREE_OBJECT, TREE_NOWHERE);
        const char *keys[KEYS] = {""};
        const struct tree *values[KEYS] = {0};
        int64_t order[KEYS];
        size_t count = 0;
        for (int i = 1; i < KEYS; i++)
            keys[i] = arena_format(&arena, "%o", i);
        for (int put = 0; put < PUTS; put++) {
            int64_t at = random_between(&random, 0, KEYS - 1);
            bool is_new = !values[at];
            if (is_new)
                order[count++] = at;
            values[at] = tree_new(&arena, TREE_NULL, put);
            assert_int_equal(tree_put(&arena, object, arena_string(&arena, keys[at]), values[at]),
                             is_new);
            for (int i = put % 7; i < KEYS; i += 7) {
                const char *longer = arena_format(&arena, "%s1", keys[i]);
                assert_ptr_equal(tree_get(object, keys[i]), values[i]);
                assert_ptr_equal(tree_getn(object, longer, strlen(keys[i])), values[i]);
            }
        }
        size_t visited = 0;
        KEY_EACH(key, object) {
            assert_string_equal(key, keys[order[visited]]);
            assert_ptr_equal(VALUE_OF(key), values[order[visited++]]);
        }
        assert_int_equal(visited, count);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_comes_in_every_container),
        cmocka_unit_test(lists_and_graphs_are_streamed),
        cmocka_unit_test(what_is_not_kept_is_skipped_but_checked),
        cmocka_unit_test(yaml_is_read_as_kubectl_reads_it),
        cmocka_unit_test(faults_name_the_line_and_the_cause),
        cmocka_unit_test(no_cut_of_json_passes_for_whole),
        cmocka_unit_test(damaged_json_is_judged_as_jansson_judges_it),
        cmocka_unit_test(fields_are_read_from_their_spelling),
        cmocka_unit_test(an_object_finds_what_a_list_of_its_keys_finds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
