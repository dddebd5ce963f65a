/* Following the index: each change of a site goes into the totals, its row and its GPU class. */
#include "lab/sim/gauge.h"

struct resource_share {
    int64_t capacity;
    int64_t used;
};

struct site_gauge {
    struct resource_share *shares; /* one for each resource */
    struct gauge_row *core_row;
    struct gauge_row *gpu_row;
    int64_t free_gpus;
    bool touched;
};

static bool is_site(const struct survey *survey, uint32_t position)
{
    return position < survey->nodes || position >= survey->first_domain;
}

static void list_resources(struct gauge *gauge, struct index *index)
{
    const struct survey *survey = index_survey(index);
    for (uint32_t column = 0; column < survey->columns; column++) {
        const char *name = index_resource(index, column);
        double capacity = 0;
        for (uint32_t position = 0; position < survey->end; position++)
            if (is_site(survey, position))
                capacity += (double)index_capacity(index, position, column);
        if (capacity == 0 || text_equal(name, RESOURCE_PODS))
            continue;
        struct resource_gauge *resource = LIST_PUSH(&gauge->arena, &gauge->resources);
        resource->name = arena_string(&gauge->arena, name);
        resource->column = column;
        resource->gpu = resource_is_gpu(name);
        resource->capacity = capacity;
    }
}

static bool counts_for(const struct resource_gauge *resource, bool gpus)
{
    return gpus ? resource->gpu : text_equal(resource->name, RESOURCE_CPU);
}

static int64_t capacity_of(const struct gauge *gauge, uint32_t position, bool gpus)
{
    int64_t capacity = 0;
    for (uint32_t i = 0; i < gauge->resources.count; i++)
        if (counts_for(&gauge->resources.items[i], gpus))
            capacity = number_add(capacity, gauge->sites[position].shares[i].capacity);
    return capacity;
}

static struct time_series *class_of(struct gauge *gauge, int64_t free_gpus)
{
    return &gauge->free_gpus[number_min(free_gpus, FREE_GPUS_MOST)];
}

static void make_rows(struct gauge *gauge, struct index *index, bool gpus)
{
    struct gauge_rows *rows = gpus ? &gauge->gpu_rows : &gauge->core_rows;
    uint32_t nodes = index_survey(index)->nodes;
    for (uint32_t position = 0; position < nodes; position++)
        rows->nodes += capacity_of(gauge, position, gpus) > 0;
    rows->count = (uint32_t)number_min(rows->nodes, GAUGE_ROWS_MOST);
    rows->items = ARENA_NEW(&gauge->arena, struct gauge_row, rows->count);
    uint64_t placed = 0;
    for (uint32_t position = 0; position < nodes && placed < rows->nodes; position++) {
        struct site_gauge *site = &gauge->sites[position];
        int64_t capacity = capacity_of(gauge, position, gpus);
        if (capacity == 0)
            continue;
        struct gauge_row *row = &rows->items[placed++ * rows->count / rows->nodes];
        row->last = arena_string(&gauge->arena, index_name(index, position));
        row->first = text_or(row->first, row->last);
        row->nodes++;
        row->capacity += (double)capacity;
        *(gpus ? &site->gpu_row : &site->core_row) = row;
        if (gpus) {
            site->free_gpus = capacity;
            series_change(class_of(gauge, capacity), 0, 1);
        }
    }
}

static void touch(struct gauge *gauge, uint32_t position)
{
    if (position == NO_POSITION || gauge->sites[position].touched)
        return;
    gauge->sites[position].touched = true;
    *LIST_PUSH(&gauge->arena, &gauge->touched) = position;
}

void gauge_open(struct gauge *gauge, struct index *index)
{
    const struct survey *survey = index_survey(index);
    list_resources(gauge, index);
    gauge->sites = ARENA_NEW(&gauge->arena, struct site_gauge, survey->end);
    for (uint32_t position = 0; position < survey->end; position++) {
        if (!is_site(survey, position))
            continue;
        struct resource_share *shares =
            ARENA_NEW(&gauge->arena, struct resource_share, gauge->resources.count);
        for (uint32_t i = 0; i < gauge->resources.count; i++)
            shares[i].capacity = index_capacity(index, position, gauge->resources.items[i].column);
        gauge->sites[position].shares = shares;
        touch(gauge, position);
    }
    make_rows(gauge, index, false);
    make_rows(gauge, index, true);
}

void gauge_touch(struct gauge *gauge, struct index *index, const struct holds *holds)
{
    LIST_EACH(hold, holds)
        touch(gauge, index_position(index, hold->node));
}

static void change_use(struct gauge *gauge, struct site_gauge *site,
                       struct resource_gauge *resource, int64_t time, int64_t change)
{
    series_change(&resource->used, time, (double)change);
    if (site->core_row && counts_for(resource, false))
        series_change(&site->core_row->used, time, (double)change);
    if (site->gpu_row && resource->gpu) {
        series_change(&site->gpu_row->used, time, (double)change);
        series_change(class_of(gauge, site->free_gpus), time, -1);
        site->free_gpus = number_max(site->free_gpus - change, 0);
        series_change(class_of(gauge, site->free_gpus), time, 1);
    }
}

static void read_site(struct gauge *gauge, struct view *view, uint32_t position, int64_t time)
{
    struct site_gauge *site = &gauge->sites[position];
    bool sealed = view_sealed(view, position / BLOCK_NODES, bitmap_bit(position)) != 0;
    for (uint32_t i = 0; i < gauge->resources.count; i++) {
        struct resource_gauge *resource = &gauge->resources.items[i];
        struct resource_share *share = &site->shares[i];
        int64_t free = sealed ? 0 : number_max(view_free(view, position, resource->column), 0);
        int64_t used = share->capacity - free;
        if (used != share->used)
            change_use(gauge, site, resource, time, used - share->used);
        share->used = used;
    }
    site->touched = false;
}

void gauge_read(struct gauge *gauge, struct index *index, int64_t now, int64_t time,
                struct arena *scratch)
{
    if (gauge->touched.count == 0)
        return;
    struct window window = {PLANE_NOW, .now = now, .start = now, .ignore_reservations = true,
                            .ignore_windows = true};
    struct view *view = view_open(index, &window, scratch);
    LIST_EACH(position, &gauge->touched)
        read_site(gauge, view, *position, time);
    gauge->touched.count = 0;
}

void gauge_extend_makespan(struct gauge *gauge, int64_t time)
{
    gauge->makespan = time;
    LIST_EACH(resource, &gauge->resources) {
        series_change(&resource->used, time, 0);
        resource->used_in_makespan = resource->used.integral;
    }
}

void gauge_close(struct gauge *gauge, int64_t time)
{
    LIST_EACH(resource, &gauge->resources)
        series_change(&resource->used, time, 0);
    LIST_EACH(row, &gauge->core_rows)
        series_change(&row->used, time, 0);
    LIST_EACH(row, &gauge->gpu_rows)
        series_change(&row->used, time, 0);
    for (int free = 0; free <= FREE_GPUS_MOST; free++)
        series_change(&gauge->free_gpus[free], time, 0);
    series_change(&gauge->running, time, 0);
    series_change(&gauge->waiting, time, 0);
}

void gauge_free(struct gauge *gauge)
{
    arena_free(&gauge->arena);
}

double gauge_utilisation(const struct gauge *gauge, const struct resource_gauge *resource)
{
    if (gauge->makespan == 0)
        return 0;
    return resource->used_in_makespan / resource->capacity / (double)gauge->makespan;
}

double gauge_cpu_utilisation(const struct gauge *gauge)
{
    LIST_EACH(resource, &gauge->resources)
        if (counts_for(resource, false))
            return gauge_utilisation(gauge, resource);
    return 0;
}
