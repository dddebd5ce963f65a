/* scontrol's listings, and after a form feed a batch script that is judged by them: all that the
 * two readers accept can be stored. */
#include "format/format.h"
#include "stored.h"

static struct facts find_fact(void *context, const char *kind, const char *namespace,
                              const char *name, struct arena *arena)
{
    (void)namespace;
    (void)arena;
    LIST_EACH(fact, &((struct snapshot *)context)->facts)
        if (text_equal(fact->kind, kind) && text_equal(fact->name, name))
            return (struct facts){fact, 1, 0};
    return (struct facts){0};
}

static void feed(const struct input_lines *lines, const char *text, const char *end)
{
    struct error error;
    unsigned memo = 0;
    for (long number = 1; text < end; number++) {
        const char *stop = memchr(text, '\n', (size_t)(end - text));
        struct slice line = {text, (size_t)((stop ? stop : end) - text)};
        lines->claims_line(line, number, &memo);
        REQUIRE(lines->line(lines->context, line, "in", number, &error));
        text += line.size + (stop != NULL);
    }
}

static void check_request(const struct request *request)
{
    require_storable(&schema_request, request);
    LIST_EACH(role, &request->roles) {
        REQUIRE(role->min >= 1 && role->division->tasks >= 1);
        REQUIRE(role->division->tasks <= LIMIT_MEMBERS && role->division->max_nodes >= 1);
    }
    REQUIRE(request->duration >= 0 && request->duration <= LIMIT_SECONDS);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    const char *script = memchr(text, '\f', size);
    struct snapshot snapshot = {0};
    void *listings = scontrol_begin(&snapshot);
    feed(scontrol_lines(listings), text, script ? script : text + size);
    scontrol_end(listings, NULL);
    scontrol_destroy(listings);
    LIST_EACH(node, &snapshot.nodes)
        require_storable(&schema_node, node);
    LIST_EACH(fact, &snapshot.facts)
        require_storable(&schema_fact, fact);
    LIST_EACH(window, &snapshot.windows)
        require_storable(&schema_node_window, window);
    LIST_EACH(record, &snapshot.records)
        check_request(&record->request);

    struct sbatch_reading reading;
    struct requests places = {0};
    struct fact_source facts = {find_fact, .context = &snapshot};
    sbatch_begin(&reading, &places, &snapshot.arena);
    if (script)
        feed(&reading.lines, script + 1, text + size);
    const struct requests *requests = sbatch_end(&reading, 0, &(struct sbatch_flags){0}, &facts);
    for (const struct request *way = requests ? requests->items : NULL; way;
         way = way->notes.otherwise)
        check_request(way);
    arena_free(&snapshot.arena);
    return 0;
}
