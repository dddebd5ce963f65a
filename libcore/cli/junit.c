/* A test case for each answer. It fails exactly if its status would fail the command. */
#include "cli/markup.h"
#include "cli/status.h"
#include "cli/table.h"

struct suite {
    struct buffer cases;
    int tests;
    int failures;
    int errors;
};

static const char *member(const json_t *record, const char *key)
{
    return json_string_value(json_object_get(record, key));
}

static const char *title_of(const json_t *plan, struct arena *arena)
{
    struct buffer title = {0};
    cell_plan_title(&title, plan);
    const char *text = arena_string(arena, buffer_text(&title));
    buffer_free(&title);
    return text;
}

static void add_case(struct suite *suite, const json_t *record, bool eventually,
                     struct arena *arena)
{
    struct buffer remarks = {0};
    cell_remarks(&remarks, record);
    const char *detail = markup_escaped(buffer_text(&remarks), arena);
    buffer_free(&remarks);
    const char *event = member(record, "event");
    const char *status = text_or(event, member(record, "status"));
    enum exit_verdict verdict = status_verdict_of_plan(
        status_named(status), eventually && !event, text_equal(member(record, "plan"), "shrink"),
        json_array_size(json_object_get(record, "options")) > 0);

    suite->tests++;
    suite->errors += verdict == EXIT_INVALID;
    suite->failures += verdict != EXIT_INVALID && verdict != EXIT_YES;
    const char *unnamed =
        member(record, "plan") && json_object_get(record, "nodes")
            ? title_of(record, arena)
            : arena_format(arena, "%s %d", text_or(event, "request"), suite->tests);
    buffer_format(&suite->cases, "    <testcase classname=\"resmatch\" name=\"%s\">\n",
                  markup_escaped(text_or(member(record, "group"), unnamed), arena));
    const char *element = verdict == EXIT_INVALID ? "error" : "failure";
    if (verdict == EXIT_YES)
        buffer_format(&suite->cases, "      <system-out>%s: %s</system-out>\n", status, detail);
    else
        buffer_format(&suite->cases, "      <%s type=\"%s\" message=\"%s\">%s: %s</%s>\n", element,
                      status, detail, status, detail, element);
    buffer_string(&suite->cases, "    </testcase>\n");
}

void junit_render(struct buffer *out, struct slice records, bool eventually)
{
    struct suite suite = {0};
    struct arena arena = {0};
    for (json_t *record; (record = records_next(&records));) {
        add_case(&suite, record, eventually, &arena);
        json_decref(record);
        arena_reset(&arena);
    }
    const char *totals =
        arena_format(&arena, "name=\"resmatch\" tests=\"%d\" failures=\"%d\" errors=\"%d\"",
                     suite.tests, suite.failures, suite.errors);
    buffer_format(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<testsuites %s>\n  <testsuite %s>\n%s  </testsuite>\n</testsuites>\n",
                  totals, totals, buffer_text(&suite.cases));
    buffer_free(&suite.cases);
    arena_free(&arena);
}
