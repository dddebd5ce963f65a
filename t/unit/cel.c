/* The evaluator of device selectors. */
#include "cel/cel.h"

#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* `t` or `f` for a boolean, and otherwise the type's letter. What is not compiled is beyond. */
static int outcome_of(const char *text)
{
    const struct cel_value none = {.type = CEL_MAP};
    const struct cel_value own[] = {
        cel_string("model"),  cel_string("NVIDIA A100"), cel_string("index"),
        cel_int(3),           cel_string("cuda"),        cel_semver("8.9.0"),
        cel_string("memory"), cel_quantity("40Gi"),      cel_string("shared"),
        cel_bool(false),      cel_string("unknown"),     cel_beyond("odd"),
    };
    const struct cel_value domains[] = {cel_string("gpu"),
                                        {CEL_MAP, COUNT_OF(own) / 2, .items = own}};
    struct cel_value device = {CEL_MAP, 1, .items = domains, .fallback = &none};
    struct arena arena = {0};
    const char *cause;
    const struct cel_program *program = cel_compile(text, "d", &arena, &cause);
    struct cel_value value = program ? cel_evaluate(program, device, &arena) : cel_beyond(cause);
    arena_free(&arena);
    if (value.type != CEL_BOOL)
        return (int)value.type;
    return value.number ? 't' : 'f';
}

static void check_all(int want, const char *const *texts)
{
    for (; *texts; texts++)
        if (outcome_of(*texts) != want)
            fail_msg("%.200s gave %c", *texts, outcome_of(*texts));
}

#define CHECK(want, ...) check_all(want, (const char *const[]){__VA_ARGS__, NULL})

static void operators_bind_and_compare_as_in_cel(void **state)
{
    (void)state;
    CHECK('t', "1 + 2 * 3 == 7", "7 - 2 - 1 == 4", "-7 / 2 == -3 && -7 % 2 == -1", "--1 == 1",
          "true || false && false", "!!true", "1 < 2 == true", "0x10 == 16", "1.5e1 > 14",
          "-9223372036854775808 < 0", "'a' < 'b'", "false ? false : false ? false : true",
          "[1, 2,] + [3] == [1, 2, 3]", "{'a': 1, 'b': 2} == {'b': 2, 'a': 1}", "null == null",
          "2 in [1, 2] // a comment", "d.gpu.index == 3.0", "d.gpu.index != '3'",
          "int(2.9) == 2 && double(1) / 4.0 == .25");
    CHECK('f', "d.gpu.model == 3", "'x' in []", "[1] == [1, 1]", "d.gpu.shared");
    CHECK(CEL_ERROR, "1 / 0 == 0", "9223372036854775807 + 1 > 0", "-9223372036854775808 / -1 > 0",
          "d.gpu.model > 1", "!1", "[1][1] == 1", "1 ? true : false", "1 + 1.0 == 2.0");
}

static void a_decisive_operand_hides_a_failure(void **state)
{
    (void)state;
    CHECK('t', "d.gpu.absent || true", "true || d.gpu.absent", "d.gpu.unknown || true",
          "[0, 1].exists(x, 1 / x == 1)", "cel.bind(x, d.gpu.absent, true)");
    CHECK('f', "d.gpu.absent && false", "false && d.gpu.absent", "[0, 1].all(x, 1 / x == 2)");
    CHECK(CEL_ERROR, "d.gpu.absent || false", "true && d.gpu.absent", "!d.gpu.absent",
          "[0, 1].exists_one(x, 1 / x == 1)", "[0].map(x, 1 / x) == []");
    CHECK(CEL_BEYOND, "d.gpu.absent || d.gpu.unknown", "d.gpu.unknown && d.gpu.absent",
          "d.gpu.unknown == 1", "d.gpu == d.gpu");
}

static void maps_macros_and_optionals_look_inside(void **state)
{
    (void)state;
    CHECK('t', "has(d.gpu.model) && !has(d.nic.model)", "'gpu' in d && !('nic' in d)",
          "size(d['nic']) == 0", "cel.bind(g, d['gpu'], cel.bind(d, g.index, d == g.index))",
          "d.gpu.exists(k, k == 'cuda')", "[1, 2, 3].filter(x, x > 1) == [2, 3]",
          "[1, 2, 3].map(x, x != 2, x * 2) == [2, 6]", "[1, 2].exists_one(x, x == 2)",
          "[[1], [2]].all(x, x.all(x, x > 0) && x.size() == 1)", "[4, 5, 4].lastIndexOf(4) == 2",
          "d.gpu.?absent.orValue(7) == 7", "d.gpu[?'index'].value() == 3",
          "!d.gpu.?absent.deeper.hasValue()", "d.gpu.?absent.or(d.gpu.?index).orValue(0) == 3");
    CHECK(CEL_ERROR, "d.nic.model == ''", "d.gpu.?absent.value()", "has(d.gpu.index.x)");
}

static void strings_have_their_functions(void **state)
{
    (void)state;
    CHECK('t', "d.gpu.model.startsWith('NV') && d.gpu.model.endsWith(\"100\")",
          "d.gpu.model.lowerAscii().contains('a a')", "'az{'.upperAscii() == 'AZ{'",
          "size('\xc3\xa9') == 1", "'\\x41\\101\\u0041\\n' == '''AAA\n'''", "r'\\d'.size() == 2",
          "' a b '.trim() == 'a b'", "'abc'.substring(1) + 'abc'.charAt(0) == 'bca'",
          "'abab'.indexOf('b') == 1 && 'abab'.lastIndexOf('b') == 3", "'abc'.charAt(3) == ''",
          "'a,b,'.split(',') == ['a', 'b', '']", "'a,b,c'.split(',', 2)[1] == 'b,c'",
          "'aXaXa'.replace('X', '--', 1) == 'a--aXa'", "['a', 'b'].join('/') == 'a/b'",
          "int('-12') == -12 && string(12) == '12' && bool('true') && !bool('F')",
          "d.gpu.model.matches(r'(?i)^nvidia\\s[a-h]\\d{3}\\b')", "matches('a]', '[]x]$')",
          "!'A'.matches('(?i:[^a])')", "'a.b'.matches('^a\\\\.b+?$')");
    CHECK(CEL_ERROR, "'abc'.substring(2, 1) == ''", "int(' 1') == 1", "d.gpu.index.contains('3')");
}

static void quantities_and_versions_compare_by_value(void **state)
{
    (void)state;
    CHECK('t', "d.gpu.memory == quantity('40960Mi')", "d.gpu.memory.isGreaterThan(quantity('42G'))",
          "quantity('500m').add(1).sub(quantity('1.5')).compareTo(quantity('0')) == 0",
          "quantity('2k').asInteger() == 2000 && !quantity('1m').isInteger()",
          "sign(quantity('-1')) == -1 && !isQuantity('1 Gi')",
          "d.gpu.cuda.isLessThan(semver('8.10.0'))", "d.gpu.cuda.minor() == 9",
          "semver('1.0.0+a') == semver('1.0.0+b')", "semver('v01.2', true) == semver('1.2.0')",
          "!isSemver('1.2') && !isSemver('01.2.3') && !isSemver('1.2.3-01') && !isSemver('1.2.3-')",
          ("cel.bind(v, ['1.0.0-2', '1.0.0-11', '1.0.0-a', '1.0.0-a.1', '1.0.0-a.b', '1.0.0-ab', "
           "'1.0.0', '1.0.1-0'], [0, 1, 2, 3, 4, 5, 6].all(i, "
           "semver(v[i]).compareTo(semver(v[i + 1])) == -1 && "
           "semver(v[i + 1]).isGreaterThan(semver(v[i]))))"));
    CHECK(CEL_ERROR, "d.gpu.memory >= quantity('1')", "d.gpu.cuda == '8.9.0'",
          "d.gpu.model.isLessThan(semver('1.0.0'))", "semver('8.9').major() == 8");
    CHECK(CEL_BEYOND, "quantity('1n') == quantity('2n')", "quantity('1E') == quantity('2E')");
}

static const char *repeated(struct buffer *text, const char *before, const char *middle,
                            const char *after, int times)
{
    text->size = 0;
    for (int i = 0; i < 2 * times + 1; i++)
        buffer_string(text, i < times ? before : text_or(i == times ? middle : NULL, after));
    return buffer_text(text);
}

static void what_is_unknown_or_too_large_is_beyond(void **state)
{
    (void)state;
    CHECK(CEL_BEYOND, "", "1 +", "(true", "true true", "'open", "other.x", "url('a') == null",
          "1u == 1u", "b'a' == b'a'", "has(d)", "has(d['gpu'])", "false && 'a'.matches('\\\\pL')",
          "'a'.matches('a**')", "'a'.matches('(a')", "'a'.matches('[[:alpha:]]')",
          "9223372036854775808 > 0", "{'a': 1, 'a': 2}.a == 1", "size(1, 2, 3, 4, 5) == 1");
    struct buffer text = {0};
    CHECK('t', repeated(&text, "(", "true", ")", 100));
    CHECK('t', repeated(&text, "false||", "true", "", 1000));
    CHECK(CEL_BEYOND, repeated(&text, "(", "true", ")", 1000));
    CHECK(CEL_BEYOND, repeated(&text, "1+", "1>0", "", 1000));
    CHECK(CEL_BEYOND, repeated(&text, " ", "true", "", CEL_MOST_BYTES));
    CHECK(CEL_BEYOND, repeated(&text, "[0,1,2,3,4,5,6,7].all(x,", "true", ")", 12));
    CHECK(CEL_BEYOND, repeated(&text, "[", "'ab'", "].map(x,x+x)[0]", 40));
    buffer_free(&text);
}

static void write_pattern(struct buffer *out, struct random *random, int depth)
{
    static const char *const atoms[] = {"a", "b", "c", ".", "[ab]", "[^a]", "[b-c]"};
    static const char *const repeats[] = {"", "", "", "*", "+", "?", "{2}", "{0,2}", "{2,}"};
    for (int64_t pieces = random_between(random, 1, 3); pieces > 0; pieces--) {
        if (depth > 0 && random_chance(random, 300)) {
            buffer_byte(out, '(');
            write_pattern(out, random, depth - 1);
            buffer_string(out, random_chance(random, 500) ? "|" : "");
            write_pattern(out, random, depth - 1);
            buffer_byte(out, ')');
        } else {
            buffer_string(out, atoms[random_between(random, 0, COUNT_OF(atoms) - 1)]);
        }
        buffer_string(out, repeats[random_between(random, 0, COUNT_OF(repeats) - 1)]);
    }
}

static void patterns_match_as_those_of_the_c_library_do(void **state)
{
    (void)state;
    int matched = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        struct random random = random_stream(seed, 0);
        struct buffer pattern = {0};
        struct buffer call = {0};
        char text[8] = "";
        buffer_string(&pattern, random_chance(&random, 700) ? "^" : "");
        write_pattern(&pattern, &random, 1);
        buffer_string(&pattern, random_chance(&random, 700) ? "$" : "");
        for (int64_t i = random_between(&random, 0, 7); i-- > 0;)
            text[i] = (char)random_between(&random, 'a', 'c');
        regex_t theirs;
        assert_int_equal(regcomp(&theirs, buffer_text(&pattern), REG_EXTENDED | REG_NOSUB), 0);
        bool matches = regexec(&theirs, text, 0, NULL, 0) == 0;
        matched += matches;
        buffer_format(&call, "'%s'.matches('%s')", text, buffer_text(&pattern));
        CHECK(matches ? 't' : 'f', buffer_text(&call));
        regfree(&theirs);
        buffer_free(&pattern);
        buffer_free(&call);
    }
    assert_in_range(matched, 300, 2700);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_and_compare_as_in_cel),
        cmocka_unit_test(a_decisive_operand_hides_a_failure),
        cmocka_unit_test(maps_macros_and_optionals_look_inside),
        cmocka_unit_test(strings_have_their_functions),
        cmocka_unit_test(quantities_and_versions_compare_by_value),
        cmocka_unit_test(what_is_unknown_or_too_large_is_beyond),
        cmocka_unit_test(patterns_match_as_those_of_the_c_library_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
