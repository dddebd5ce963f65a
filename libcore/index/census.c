/* The census, as a tally.
 *
 * Under a breed's hash stand the nodes that have its pods. Under each thing
 * that a question may start from (a namespace, a label there, a port, a claim,
 * a label that is repelled) stand the breeds that have it. A breed's traits are
 * stored beside, from its first pod to its last, unless the records have them.
 */
#include "index/census.h"

#include "index/bytes.h"

/* Seeds that keep the kinds of key apart. */
enum {
    KEY_NAMESPACES = 1, /* its items are the keys of the namespaces that have pods */
    KEY_NAMESPACE,
    KEY_PORT,
    KEY_CLAIM,
    KEY_REPELLED,
    KEY_REPELLERS, /* its items are the namespaces in which any pods are repelled */
    KEY_STOCK,
    KEY_DISK,
};

/* Under a namespace or a label, a breed's count is its flags, so most questions decode nothing. */
enum { FLAG_PRESENT = 1, FLAG_PERMANENT = 2, FLAG_TERMINATING = 4 };

/* In place of a namespace's key, for a term that selects namespaces. */
enum { ANY_NAMESPACE = 0 };

static uint64_t namespace_key(const char *name)
{
    return hash_string(name, KEY_NAMESPACE) >> 1;
}

static uint64_t label_key(uint64_t space, const char *key, const char *value)
{
    return hash_string(value, hash_string(key, space));
}

/* Stands for terms that name no label, and is the `space` of the labels that others name. */
static uint64_t repelled_key(uint64_t space)
{
    return hash_number(space + KEY_REPELLED);
}

static uint64_t port_key(const struct port *port)
{
    return hash_string(port->protocol, (uint64_t)port->number << 8 | KEY_PORT);
}

static uint64_t claim_key(uint64_t space, const char *claim)
{
    return hash_string(claim, space + KEY_CLAIM);
}

static uint64_t stock_key(const char *class)
{
    return hash_string(class, KEY_STOCK);
}

static const struct requirement *first_listing(const struct selector *selector)
{
    LIST_EACH(requirement, selector)
        if (requirement->relation == RELATION_IN)
            return requirement;
    return NULL;
}

int census_add(struct index *index, uint64_t key, uint64_t item, int64_t count)
{
    if (!index->batch)
        return tally_add(index->chunks, key, item, count);
    tally_batch_add(index->batch, key, item, count);
    return 0;
}

static void post_repelled(struct index *index, uint64_t space, const struct peer_term *term,
                          uint64_t breed, int sign)
{
    const struct requirement *listing = first_listing(&term->selector);
    census_add(index, KEY_REPELLERS, space, sign);
    if (!listing) {
        census_add(index, repelled_key(space), breed, sign);
        return;
    }
    LIST_EACH(value, &listing->values)
        census_add(index, label_key(repelled_key(space), listing->key, *value), breed, sign);
}

static void post_repels(struct index *index, const struct traits *traits, int sign)
{
    LIST_EACH(term, &traits->repels) {
        if (term->matches_nothing)
            continue;
        if (term->namespace_selector)
            post_repelled(index, ANY_NAMESPACE, term, traits->hash, sign);
        else
            LIST_EACH(name, &term->namespaces)
                post_repelled(index, namespace_key(*name), term, traits->hash, sign);
    }
}

static void post_breed(struct index *index, const struct traits *traits, int sign)
{
    uint64_t space = namespace_key(traits->namespace);
    int flags = FLAG_PRESENT | (traits->permanent ? FLAG_PERMANENT : 0) |
                (traits->terminating ? FLAG_TERMINATING : 0);
    int change = census_add(index, space, traits->hash, sign * flags);
    if (index->batch && !map_find(&index->batch_spaces, space)) {
        *map_slot(&index->batch_spaces, &index->arena, space) = index;
        change = 1;
    }
    if (change)
        census_add(index, KEY_NAMESPACES, space, change);
    LIST_EACH(label, &traits->labels)
        census_add(index, label_key(space, label->key, label->value), traits->hash, sign * flags);
    LIST_EACH(port, &traits->ports)
        census_add(index, port_key(port), traits->hash, sign);
    LIST_EACH(claim, &traits->sole_claims)
        census_add(index, claim_key(space, *claim), traits->hash, sign);
    LIST_EACH(mount, &traits->mounts) {
        if (mount->shared)
            census_add(index, claim_key(space, mount->key), traits->hash, sign);
        if (mount->draw)
            census_add(index, stock_key(mount->draw->terms.class), traits->hash, sign);
    }
    LIST_EACH(disk, &traits->disks)
        census_add(index, hash_string(disk->id, KEY_DISK), traits->hash, sign);
    post_repels(index, traits, sign);
}

static void store_traits(struct chunks *chunks, const struct traits *traits)
{
    struct buffer bytes = {0};
    codec_encode(&schema_traits, traits, &bytes);
    memcpy(chunks_write(chunks, CHUNK_TRAITS, traits->hash, bytes.size), bytes.data, bytes.size);
    buffer_free(&bytes);
}

void index_share_traits(struct index *index, struct traits_source source)
{
    index->recorded = source;
}

static struct slice recorded_traits(const struct index *index, uint64_t breed)
{
    const struct traits_source *source = &index->recorded;
    return source->find ? source->find(source->context, breed) : (struct slice){0};
}

void census_count(struct index *index, const struct traits *traits, uint32_t position,
                  int64_t count)
{
    struct chunks *chunks = index_chunks(index);
    int change = census_add(index, traits->hash, position, count);
    if (change == 0)
        return;
    post_breed(index, traits, change);
    /* A member's traits have no `constraints`, and may outlast a record that equals them. */
    if (traits->constraints && recorded_traits(index, traits->hash).data)
        return;
    if (change > 0)
        store_traits(chunks, traits);
    else
        chunks_write(chunks, CHUNK_TRAITS, traits->hash, 0);
}

void census_begin_batch(struct index *index)
{
    index->batch = tally_batch_begin();
}

void census_describe(struct index *index, const struct traits *traits)
{
    post_breed(index, traits, 1);
    if (!traits->constraints)
        store_traits(index->chunks, traits);
}

void census_end_batch(struct index *index)
{
    if (index->batch)
        tally_batch_end(index->batch, index->chunks);
    index->batch = NULL;
}

/* Traits that cannot be read are those of a pod with nothing to notice. */
const struct traits *census_traits(const struct census_query *query, uint64_t breed)
{
    struct traits *traits = ARENA_NEW(query->arena, struct traits, 1);
    struct slice bytes = chunks_read(index_chunks(query->index), CHUNK_TRAITS, breed);
    if (!bytes.data)
        bytes = recorded_traits(query->index, breed);
    if (!bytes.data || !codec_decode(&schema_traits, bytes, query->arena, traits))
        *traits = (struct traits){.namespace = ""};
    traits->hash = breed;
    return traits;
}

static bool covers_namespace(const struct census_query *query, const struct peer_term *term,
                             const char *name)
{
    LIST_EACH(listed, &term->namespaces)
        if (text_equal(*listed, name))
            return true;
    if (!term->namespace_selector)
        return false;
    bool needs_labels = false;
    LIST_EACH(requirement, term->namespace_selector) {
        if (!text_equal(requirement->key, LABEL_NAME))
            needs_labels = true;
        else if (!requirement_holds(requirement, name))
            return false;
    }
    struct labels labels = {0};
    if (needs_labels && !index_namespace(query->index, name, query->arena, &labels) &&
        query->unchecked)
        strings_add_once(query->unchecked, query->arena,
                         arena_format(query->arena, "namespace %s: labels not known", name));
    return selector_matches(term->namespace_selector, &labels, name);
}

bool census_term_matches(const struct census_query *query, const struct peer_term *term,
                         const struct traits *traits)
{
    return !term->matches_nothing && selector_matches(&term->selector, &traits->labels, NULL) &&
           covers_namespace(query, term, traits->namespace);
}

static int item_order(const void *a, const void *b)
{
    return NUMBER_ORDER(((const struct tally_entry *)a)->item,
                        ((const struct tally_entry *)b)->item);
}

static void sort_unique(struct tally_entries *entries)
{
    if (entries->count < 2)
        return;
    LIST_SORT(entries, item_order);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < entries->count; i++)
        if (entries->items[i].item != entries->items[kept - 1].item)
            entries->items[kept++] = entries->items[i];
    entries->count = kept;
}

/* The requirement that lists values and that the fewest breeds of the namespace meet, or NULL. */
static const struct requirement *narrowest(struct chunks *chunks, uint64_t space,
                                           const struct selector *selector)
{
    const struct requirement *best = NULL;
    uint64_t fewest = UINT64_MAX;
    LIST_EACH(requirement, selector) {
        if (requirement->relation != RELATION_IN)
            continue;
        uint64_t breeds = 0;
        LIST_EACH(value, &requirement->values)
            breeds += tally_size(chunks, label_key(space, requirement->key, *value));
        if (breeds < fewest) {
            fewest = breeds;
            best = requirement;
        }
    }
    return best;
}

static bool breed_meets(const struct census_query *query, uint64_t space, uint64_t breed,
                        const struct requirement *requirement)
{
    if (requirement->relation != RELATION_IN && requirement->relation != RELATION_NOT_IN) {
        const struct labels *labels = &census_traits(query, breed)->labels;
        return requirement_holds(requirement, labels_get(labels, requirement->key));
    }
    struct chunks *chunks = index_chunks(query->index);
    LIST_EACH(value, &requirement->values)
        if (tally_count(chunks, label_key(space, requirement->key, *value), breed))
            return requirement->relation == RELATION_IN;
    return requirement->relation == RELATION_NOT_IN;
}

/* Appends the breeds of one namespace that the selector matches. */
static void select_in(const struct census_query *query, uint64_t space,
                      const struct selector *selector, struct tally_entries *found)
{
    struct chunks *chunks = index_chunks(query->index);
    uint32_t kept = found->count;
    const struct requirement *start = narrowest(chunks, space, selector);
    if (start)
        LIST_EACH(value, &start->values)
            tally_list(chunks, label_key(space, start->key, *value), found, query->arena);
    else
        tally_list(chunks, space, found, query->arena);
    for (uint32_t i = kept; i < found->count; i++) {
        bool meets = true;
        LIST_EACH(requirement, selector)
            meets = meets && (requirement == start ||
                              breed_meets(query, space, found->items[i].item, requirement));
        if (meets)
            found->items[kept++] = found->items[i];
    }
    found->count = kept;
}

static void select_everywhere(const struct census_query *query, const struct peer_term *term,
                              struct tally_entries *found)
{
    struct tally_entries spaces = {0};
    tally_list(index_chunks(query->index), KEY_NAMESPACES, &spaces, query->arena);
    LIST_EACH(space, &spaces) {
        uint32_t before = found->count;
        select_in(query, space->item, &term->selector, found);
        if (found->count == before)
            continue;
        const char *name = census_traits(query, found->items[before].item)->namespace;
        if (!covers_namespace(query, term, name))
            found->count = before;
    }
}

struct breeds census_select(const struct census_query *query, const struct peer_term *term)
{
    struct breeds breeds = {0};
    struct tally_entries found = {0};
    if (term->matches_nothing)
        return breeds;
    if (term->namespace_selector)
        select_everywhere(query, term, &found);
    else
        LIST_EACH(name, &term->namespaces)
            select_in(query, namespace_key(*name), &term->selector, &found);
    sort_unique(&found);
    LIST_EACH(entry, &found)
        *LIST_PUSH(query->arena, &breeds) =
            (struct breed){entry->item, (entry->count & FLAG_PERMANENT) != 0,
                           (entry->count & FLAG_TERMINATING) != 0};
    return breeds;
}

static void list_repellers(const struct census_query *query, uint64_t space,
                           const struct labels *labels, struct tally_entries *found)
{
    struct chunks *chunks = index_chunks(query->index);
    if (tally_count(chunks, KEY_REPELLERS, space) == 0)
        return;
    tally_list(chunks, repelled_key(space), found, query->arena);
    LIST_EACH(label, labels)
        tally_list(chunks, label_key(repelled_key(space), label->key, label->value), found,
                   query->arena);
}

static struct traits_list load_each(const struct census_query *query, struct tally_entries *found)
{
    sort_unique(found);
    struct traits_list list = {0};
    LIST_EACH(entry, found)
        *LIST_PUSH(query->arena, &list) = census_traits(query, entry->item);
    return list;
}

struct traits_list census_drawing(const struct census_query *query, const char *class)
{
    struct tally_entries found = {0};
    tally_list(index_chunks(query->index), stock_key(class), &found, query->arena);
    return load_each(query, &found);
}

struct traits_list census_rivals(const struct census_query *query, const struct traits *traits)
{
    struct chunks *chunks = index_chunks(query->index);
    struct tally_entries found = {0};
    list_repellers(query, namespace_key(traits->namespace), &traits->labels, &found);
    list_repellers(query, ANY_NAMESPACE, &traits->labels, &found);
    LIST_EACH(port, &traits->ports)
        tally_list(chunks, port_key(port), &found, query->arena);
    LIST_EACH(claim, &traits->sole_claims)
        tally_list(chunks, claim_key(namespace_key(traits->namespace), *claim), &found,
                   query->arena);
    LIST_EACH(mount, &traits->mounts)
        if (mount->shared)
            tally_list(chunks, claim_key(namespace_key(traits->namespace), mount->key), &found,
                       query->arena);
    LIST_EACH(disk, &traits->disks)
        tally_list(chunks, hash_string(disk->id, KEY_DISK), &found, query->arena);
    return load_each(query, &found);
}

void census_doubt_rivals(const struct census_query *query, const struct traits *traits)
{
    struct tally_entries found = {0};
    list_repellers(query, ANY_NAMESPACE, &traits->labels, &found);
    LIST_EACH(entry, &found) {
        const struct traits *rival = census_traits(query, entry->item);
        LIST_EACH(term, &rival->repels)
            census_term_matches(query, term, traits);
    }
}

void census_nodes(const struct census_query *query, uint64_t breed, struct tally_entries *nodes)
{
    tally_list(index_chunks(query->index), breed, nodes, query->arena);
}
