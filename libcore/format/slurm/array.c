/* The indexes of a job array. */
#include "format/slurm/options.h"

/* Slurm's own bound on MaxArraySize. */
enum { INDEX_MOST = 4000000 };

static bool take_index(const char **text, int64_t *index)
{
    size_t digits = strspn(*text, "0123456789");
    *index = digits > 0 && digits < 10 ? strtoll(*text, NULL, 10) : INT64_MAX;
    *text += digits;
    return *index <= INDEX_MOST;
}

static bool take_after(const char **text, char sign, int64_t *index)
{
    if (**text != sign)
        return true;
    ++*text;
    return take_index(text, index);
}

static int ascending(const void *a, const void *b)
{
    return NUMBER_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

bool array_parse(const char *text, struct array_tasks *tasks, struct arena *arena)
{
    *tasks = (struct array_tasks){0};
    for (bool more = true; more; text += more) {
        int64_t first;
        int64_t step = 1;
        if (!take_index(&text, &first))
            return false;
        int64_t last = first;
        if (!take_after(&text, '-', &last) || !take_after(&text, ':', &step) || last < first ||
            step == 0 || tasks->count + (last - first) / step >= LIMIT_MEMBERS)
            return false;
        for (; first <= last; first += step)
            *LIST_PUSH(arena, tasks) = (uint32_t)first;
        more = *text == ',';
    }
    LIST_SORT(tasks, ascending);
    uint32_t kept = 0;
    LIST_EACH(index, tasks)
        if (kept == 0 || tasks->items[kept - 1] != *index)
            tasks->items[kept++] = *index;
    tasks->count = kept;
    return take_after(&text, '%', &tasks->at_once) && !*text;
}
