/* The remedy of adding nodes: for each shape of node, the fewest that would do.
 *
 * Nodes of one shape may still differ to a request, by a label that it selects or spreads over. So
 * one node of each such variety is a model. Adding nodes builds the index again, so copies of many
 * models are added at once, and each trial hides all but some of one model's.
 */
#include "ops/plan/trial.h"

/* Copies of one model; of all that are added at once; and how often that is done. */
enum { MOST_COPIES = 1 << 13, MOST_ADDED = 1 << 14, MOST_ROUNDS = 8 };

struct model_node {
    uint32_t id;
    uint64_t shape;
    bool is_likely; /* some role could use it on the idle cluster */
    uint32_t position;
};

struct model_nodes {
    LIST_OF(struct model_node);
};

struct adding {
    struct trial *trial;
    struct session *session;
    struct candidate_sets uses;
    struct strings keys; /* the labels by whose domains the requests go */
    uint32_t copies;
    struct map remedies; /* by shape: its place among the trial's, from 1 */
};

static void add_key(struct adding *adding, const char *key)
{
    if (key && !text_equal(key, LABEL_HOSTNAME))
        strings_add_once(&adding->keys, adding->session->scratch, key);
}

static struct request with_roles(const struct request *request, struct arena *arena)
{
    return request->shapes.count ? lower_shapes(request, arena, &(struct strings){0}) : *request;
}

/* At worst, each member or task needs a node of its own. */
static void add_need(struct adding *adding, const struct roles *roles)
{
    int64_t nodes = adding->copies;
    LIST_EACH(role, roles)
        nodes += number_max(role->count, role->division ? role->division->tasks : 0);
    adding->copies = (uint32_t)number_min(nodes, MOST_COPIES);
}

static void study(struct adding *adding, const struct request *request)
{
    struct arena *arena = adding->session->scratch;
    struct request lowered = with_roles(request, arena);
    add_key(adding, lowered.within);
    LIST_EACH(role, &lowered.roles) {
        add_key(adding, role->locality.key);
        add_key(adding, role->locality.slice_key);
        LIST_EACH(term, &role->attracts)
            add_key(adding, term->topology);
        LIST_EACH(spread, &role->spreads)
            add_key(adding, spread->term.topology);
        for (uint32_t i = 0; role->traits && i < role->traits->repels.count; i++)
            add_key(adding, role->traits->repels.items[i].topology);
    }
    add_need(adding, &lowered.roles);
    struct request asked = *request;
    request_apply_defaults(ledger_config(adding->session->ledger), &asked, arena);
    struct scope scope = attempt_scope(adding->session, &asked, POLICY_LONODE);
    struct matcher *matcher = matcher_prepare_quietly(&scope, &asked);
    struct candidate_sets sets =
        matcher ? matcher_candidates(matcher, &(struct window){.plane = PLANE_IDLE})
                : (struct candidate_sets){0};
    LIST_EACH(set, &sets)
        *LIST_PUSH(arena, &adding->uses) = *set;
}

/* The groups that wait are served first, so they need nodes too. */
static void count_waiters(struct adding *adding)
{
    struct session *session = adding->session;
    struct line_walk *walk = ledger_walk_lines(session->ledger, EVERY_LINE, session->scratch);
    for (const struct waiter *waiter;
         adding->copies < MOST_COPIES && (waiter = line_walk_next(walk));) {
        const struct group *group =
            ledger_listed_group(session->ledger, waiter->rank.id, session->scratch);
        struct request lowered = with_roles(&group->request, session->scratch);
        add_need(adding, &lowered.roles);
    }
}

static uint64_t shape_of_node(struct index *index, const struct node *node, uint32_t position)
{
    uint64_t hash = index_site(index, position)->layout;
    LIST_EACH(amount, &node->capacity)
        hash = hash_string(amount->name, hash_number(hash + (uint64_t)amount->value));
    LIST_EACH(taint, &node->taints)
        if (!taint->transient)
            hash = hash_string(taint->effect,
                               hash_string(taint->value, hash_string(taint->key, hash)));
    return hash;
}

static int likely_first(const void *first, const void *second)
{
    const struct model_node *a = first;
    const struct model_node *b = second;
    return a->is_likely != b->is_likely ? NUMBER_ORDER(b->is_likely, a->is_likely)
                                        : NUMBER_ORDER(a->position, b->position);
}

static struct model_nodes find_models(struct adding *adding)
{
    struct session *session = adding->session;
    struct index *index = ledger_index(session->ledger);
    struct model_nodes models = {0};
    struct map varieties = {0};
    for (uint32_t position = 0; position < index_survey(index)->nodes; position++) {
        const struct node *node = ledger_node(session->ledger, index_site(index, position)->id);
        struct model_node model = {node->id, shape_of_node(index, node, position), false, position};
        uint64_t variety = model.shape;
        LIST_EACH(use, &adding->uses) {
            model.is_likely |= bitmap_test(use->nodes, position);
            variety = hash_number(variety + bitmap_test(use->nodes, position));
        }
        LIST_EACH(key, &adding->keys)
            variety = hash_string(text_or(labels_get(&node->labels, *key), "\n"), variety);
        void **seen = map_slot(&varieties, session->scratch, variety);
        if (!*seen)
            *LIST_PUSH(session->scratch, &models) = model;
        *seen = adding;
    }
    LIST_SORT(&models, likely_first);
    return models;
}

static struct node copy_of(const struct node *model, uint32_t number, uint32_t rank,
                           struct arena *arena)
{
    struct node copy = {
        .name = arena_format(arena, "%.200s+%u+%u", model->name, model->id, number),
        .parent = model->parent,
        .rank = rank,
        .capacity = model->capacity,
        .layout = model->layout,
        .podless = model->podless,
    };
    LIST_EACH(label, &model->labels)
        *LIST_PUSH(arena, &copy.labels) =
            (struct label){label->key, text_equal(label->key, LABEL_HOSTNAME) ||
                                               text_equal(label->value, model->name)
                                           ? copy.name
                                           : label->value};
    LIST_EACH(taint, &model->taints)
        if (!taint->transient)
            *LIST_PUSH(arena, &copy.taints) = *taint;
    return copy;
}

static void copy_slices(struct session *session, const struct facts *slices,
                        const struct node *model, const struct node *copy)
{
    struct arena *arena = session->scratch;
    LIST_EACH(fact, slices) {
        if (!fact->slice || !text_equal(fact->slice->node, model->name))
            continue;
        struct device_slice slice = *fact->slice;
        struct fact again = *fact;
        slice.node = copy->name;
        slice.pool = arena_format(arena, "%s+%s", slice.pool, copy->name);
        again.name = arena_format(arena, "%s+%s", fact->name, copy->name);
        again.slice = &slice;
        ledger_put_fact(session->ledger, &again);
    }
}

/* Gives the copies of each model in turn. */
static struct nodes add_copies(struct adding *adding, struct whatif *whatif,
                               const struct model_nodes *models)
{
    struct session *session = adding->session;
    struct index *index = ledger_index(session->ledger);
    struct facts slices =
        ledger_facts_of_kind(session->ledger, FACT_DEVICE_SLICE, session->scratch);
    struct nodes added = {0};
    uint32_t rank = 0;
    for (uint32_t position = 0; position < index_survey(index)->nodes; position++)
        rank = (uint32_t)number_max(rank, index_site(index, position)->rank);
    LIST_EACH(model, models) {
        const struct node *like = ledger_node(session->ledger, model->id);
        for (uint32_t i = 0; i < adding->copies; i++) {
            struct node *copy = LIST_PUSH(session->scratch, &added);
            *copy =
                copy_of(like, i, index_survey(index)->can.ranked ? ++rank : 0, session->scratch);
            copy_slices(session, &slices, like, copy);
        }
    }
    whatif_add_nodes(whatif, &added);
    return added;
}

static bool fits_with(struct adding *adding, const struct nodes *added, uint32_t first,
                      uint32_t count, const struct pods *daemons)
{
    struct session *session = adding->session;
    struct index *index = ledger_index(session->ledger);
    struct arena_mark mark = arena_mark(session->scratch);
    struct whatif whatif = whatif_begin(session);
    uint64_t *hidden = filter_no_node(index, session->scratch);
    for (uint32_t i = 0; i < added->count; i++) {
        bool is_shown = i >= first && i < first + count;
        if (!is_shown)
            bitmap_set(hidden, index_position(index, added->items[i].id));
        for (uint32_t at = 0; is_shown && at < daemons->count; at++) {
            struct pod daemon = daemons->items[at];
            daemon.node = added->items[i].id;
            whatif_take_pod(&whatif, &daemon);
        }
    }
    whatif_remove_nodes(&whatif, hidden);
    bool fits = trial_fits(adding->trial);
    whatif_undo(&whatif);
    arena_rewind(session->scratch, mark);
    return fits;
}

static struct pods daemons_of(struct session *session, uint32_t node)
{
    struct pods daemons = {0};
    struct pods pods = ledger_pods_on(session->ledger, node, INT64_MAX, session->scratch);
    LIST_EACH(pod, &pods)
        if (pod->traits->permanent && !pod->traits->terminating &&
            !workload_is_bare_pod(&pod->workload))
            *LIST_PUSH(session->scratch, &daemons) = *pod;
    return daemons;
}

/* More nodes can hurt a spread, so the count is doubled from one before it is halved. */
static void try_model(struct adding *adding, const struct model_node *model,
                      const struct nodes *added, uint32_t first)
{
    struct trial *trial = adding->trial;
    struct arena *arena = trial->mover.arena;
    struct pods daemons = daemons_of(adding->session, model->id);
    uint32_t *place =
        slot_value(map_slot(&adding->remedies, arena, model->shape), arena, sizeof *place);
    uint32_t most = *place ? trial->remedies.items[*place - 1].count - 1 : adding->copies;
    uint32_t too_few = 0;
    uint32_t enough = 0;
    while (!enough && too_few < most) {
        uint32_t count = (uint32_t)number_min(number_max(2 * (int64_t)too_few, 1), most);
        *(fits_with(adding, added, first, count, &daemons) ? &enough : &too_few) = count;
    }
    if (!enough)
        return;
    while (too_few + 1 < enough) {
        uint32_t count = too_few + (enough - too_few) / 2;
        *(fits_with(adding, added, first, count, &daemons) ? &enough : &too_few) = count;
    }
    if (!*place) {
        (void)LIST_PUSH(arena, &trial->remedies);
        *place = trial->remedies.count;
    }
    const char *like = arena_string(arena, ledger_node(adding->session->ledger, model->id)->name);
    trial->remedies.items[*place - 1] = (struct remedy){ACTION_ADD, .like = like, .count = enough};
}

void remedy_add(struct trial *trial)
{
    struct session *session = trial->session;
    struct adding adding = {trial, .session = session};
    LIST_EACH(request, trial->requests)
        study(&adding, request);
    count_waiters(&adding);
    struct model_nodes rest = find_models(&adding);
    for (int round = 0; round < MOST_ROUNDS && rest.count && adding.copies; round++) {
        struct model_nodes models = {
            rest.items, (uint32_t)number_min(rest.count, MOST_ADDED / adding.copies), 0};
        struct whatif whatif = whatif_begin(session);
        struct nodes added = add_copies(&adding, &whatif, &models);
        for (uint32_t i = 0; i < models.count; i++)
            try_model(&adding, &models.items[i], &added, i * adding.copies);
        whatif_undo(&whatif);
        rest = (struct model_nodes){rest.items + models.count, rest.count - models.count, 0};
    }
}
