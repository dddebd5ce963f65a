/* Walks LMDB's B-trees with every number bounded before it is used. */
#include "store/pages.h"

#include "store/sorted.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* What a walk of one tree has met. */
struct page_walk {
    const struct lmdb_tree *tree;
    bool free_list;
    struct lmdb_tree found;
};

static _Noreturn void bad_page(struct pages *pages, size_t number, const char *fault)
{
    char what[96];
    snprintf(what, sizeof what, "page %zu %s", number, fault);
    guard_damaged(pages->guard, what);
}

static size_t page_size(const struct pages *pages)
{
    return pages->roots[0].trees[TREE_FREE].page_size;
}

/* False at the end of the file. */
static bool read_at(struct pages *pages, void *into, size_t size, uint64_t offset)
{
    ssize_t got = pread(pages->fd, into, size, (off_t)offset);
    if (got < 0)
        guard_failed(pages->guard, "read", errno);
    return (size_t)got == size;
}

static bool root_is_sound(const struct lmdb_root *root, size_t number)
{
    uint32_t size = root->trees[TREE_FREE].page_size;
    return root->page == number && root->flags == PAGE_ROOT && root->magic == LMDB_MAGIC &&
           root->version == LMDB_DATA_VERSION && size >= PAGE_LEAST && size <= PAGE_MOST &&
           (size & (size - 1)) == 0 &&
           (root->trees[TREE_FREE].flags & TREE_FLAGS) == MDB_INTEGERKEY &&
           root->trees[TREE_RECORDS].flags == 0;
}

void pages_read_roots(struct pages *pages)
{
    struct lmdb_root *roots = pages->roots;
    memset(pages->roots, 0, sizeof pages->roots);
    bool whole = read_at(pages, &roots[0], sizeof *roots, 0);
    if (roots[0].magic != LMDB_MAGIC)
        header_refuse_foreign(pages->guard);
    if (whole && !root_is_sound(&roots[0], 0))
        header_refuse_foreign(pages->guard);
    if (!whole || !read_at(pages, &roots[1], sizeof *roots, page_size(pages)))
        guard_damaged(pages->guard, "it is cut short");
    if (!root_is_sound(&roots[1], 1) || roots[1].trees[TREE_FREE].page_size != page_size(pages))
        bad_page(pages, 1, "is malformed");
}

const struct lmdb_root *pages_latest(const struct pages *pages)
{
    return &pages->roots[pages->roots[1].transaction > pages->roots[0].transaction];
}

static void forget_snapshot(struct pages *pages)
{
    free(pages->freed);
    free(pages->reached);
    pages->freed = NULL;
    pages->reached = NULL;
    pages->route.known = false;
}

void pages_choose(struct pages *pages, const struct lmdb_root *root, uint64_t size)
{
    forget_snapshot(pages);
    pages->root = root;
    pages->file_pages = (size_t)(size / page_size(pages));
    memset(pages->numbers, 0, sizeof pages->numbers);
    memset(pages->merging, 0, sizeof pages->merging);
    /* Only pages that one commit took and gave back again can lie past the end. */
    if (root->last_page / 4 > pages->file_pages + UINT16_MAX)
        guard_damaged(pages->guard, "it is cut short");
}

static size_t item_count(const struct lmdb_page *page)
{
    return ((size_t)page->lower - PAGE_HEAD) / sizeof page->offsets[0];
}

static struct lmdb_item item_at(const struct lmdb_page *page, size_t position)
{
    const char *start = (const char *)page + page->offsets[position];
    struct lmdb_item item = {.key = start + ITEM_HEAD};
    memcpy(&item, start, ITEM_HEAD);
    return item;
}

static struct slice item_key(const struct lmdb_item *item)
{
    return (struct slice){item->key, item->key_size};
}

static size_t page_below(const struct lmdb_page *page, size_t position)
{
    struct lmdb_item item = item_at(page, position);
    return (size_t)(item.size | (uint64_t)item.flags << 32);
}

/* The items of a sound page fill it from `upper` to its end, each padded to an even size. */
static bool page_is_sound(const struct lmdb_page *page, size_t size)
{
    bool leaf = page->flags == PAGE_LEAF;
    if ((!leaf && page->flags != PAGE_BRANCH) || page->lower <= PAGE_HEAD || page->lower % 2 ||
        page->lower > page->upper || page->upper > size)
        return false;
    uint64_t covered[PAGE_MOST / 2 / 64] = {0};
    for (size_t i = 0; i < item_count(page); i++) {
        uint32_t start = page->offsets[i];
        if (start % 2 || start < page->upper || start + ITEM_HEAD > size)
            return false;
        struct lmdb_item item = item_at(page, i);
        uint64_t end = start + ITEM_HEAD + item.key_size;
        if (leaf)
            end += item.flags == ITEM_OVERFLOWS ? sizeof(size_t) : item.size;
        if (end > size || (leaf && item.flags > ITEM_OVERFLOWS))
            return false;
        uint32_t last = (uint32_t)(end + 1) / 2;
        if (bitmap_next(covered, start / 2, last) < last)
            return false;
        bitmap_set_range(covered, start / 2, last);
    }
    return bitmap_count_range(covered, 0, (uint32_t)size / 2) == (size - page->upper) / 2;
}

/* NULL unless the page is sound. It stays until another is read at that level. */
static const struct lmdb_page *try_page(struct pages *pages, size_t level, size_t number)
{
    if (level >= TREE_DEPTH_MOST || number < ROOT_PAGES || number >= pages->file_pages)
        return NULL;
    size_t size = page_size(pages);
    if (!pages->levels[level])
        pages->levels[level] = memory_resize(NULL, 1, PAGE_MOST);
    struct lmdb_page *page = pages->levels[level];
    if (pages->numbers[level] == number)
        return page;
    pages->numbers[level] = 0;
    if (!read_at(pages, page, size, (uint64_t)number * size) || page->number != number ||
        !page_is_sound(page, size))
        return NULL;
    pages->numbers[level] = number;
    return page;
}

static void check_range(struct pages *pages, size_t first, size_t count, bool used)
{
    size_t last = pages->root->last_page;
    if (first < ROOT_PAGES || first > last || count == 0 || count - 1 > last - first)
        bad_page(pages, first, "is named but does not exist");
    if (used && first + count > pages->file_pages)
        guard_damaged(pages->guard, "it is cut short");
}

static const struct lmdb_page *need_page(struct pages *pages, const struct lmdb_tree *tree,
                                         size_t level, size_t number)
{
    check_range(pages, number, 1, true);
    const struct lmdb_page *page = try_page(pages, level, number);
    if (!page || (page->flags == PAGE_LEAF) != (level + 1 == tree->depth))
        bad_page(pages, number, "is malformed");
    return page;
}

uint64_t pages_first_record(struct pages *pages, const struct lmdb_root *root, struct record *first)
{
    const struct lmdb_page *page = try_page(pages, 0, root->trees[TREE_RECORDS].top);
    for (size_t level = 1; page && page->flags == PAGE_BRANCH; level++)
        page = try_page(pages, level, page_below(page, 0));
    if (!page)
        return 0;
    struct lmdb_item item = item_at(page, 0);
    *first =
        (struct record){item_key(&item), {item.key + item.key_size, item.flags ? 0 : item.size}};
    return (uint64_t)page->number * page_size(pages) + page->offsets[0] + ITEM_HEAD;
}

struct page_run {
    size_t first;
    size_t count;
};

/* The pages that hold a large value. */
static struct page_run overflow_of(struct pages *pages, const struct lmdb_item *item)
{
    size_t number;
    memcpy(&number, item->key + item->key_size, sizeof number);
    check_range(pages, number, 1, true);
    struct lmdb_page head = {0};
    if (!read_at(pages, &head, PAGE_HEAD, (uint64_t)number * page_size(pages)) ||
        head.number != number || head.flags != PAGE_OVERFLOW ||
        (uint64_t)head.run * page_size(pages) < (uint64_t)item->size + PAGE_HEAD)
        bad_page(pages, number, "is malformed");
    check_range(pages, number, head.run, true);
    return (struct page_run){number, head.run};
}

static bool has_page(const uint64_t *bits, size_t number)
{
    return bits[number / 64] >> number % 64 & 1;
}

static void add_page(uint64_t *bits, size_t number)
{
    bits[number / 64] |= UINT64_C(1) << number % 64;
}

static void claim(struct pages *pages, size_t first, size_t count, bool used)
{
    check_range(pages, first, count, used);
    for (size_t number = first; number < first + count; number++) {
        if (has_page(pages->claimed, number))
            bad_page(pages, number, "has two uses");
        add_page(pages->claimed, number);
    }
}

/* An item of the free list is a transaction's id, a count, and the pages that it freed, highest
 * first. `overflow` is the page that its value starts on, if it has pages of its own. */
static void claim_freed(struct pages *pages, const struct lmdb_page *leaf,
                        const struct lmdb_item *item, size_t overflow)
{
    size_t id = 0;
    if (item->key_size == sizeof id)
        memcpy(&id, item->key, sizeof id);
    if (id == 0 || id > pages->root->transaction || item->size < sizeof(size_t))
        bad_page(pages, leaf->number, "has a malformed free list");
    buffer_reserve(&pages->value, item->size);
    size_t *list = (void *)pages->value.data;
    if (overflow == NO_PAGE)
        memcpy(list, item->key + item->key_size, item->size);
    else if (!read_at(pages, list, item->size, (uint64_t)overflow * page_size(pages) + PAGE_HEAD))
        guard_damaged(pages->guard, "it is cut short");
    if (list[0] >= item->size / sizeof *list)
        bad_page(pages, leaf->number, "has a malformed free list");
    for (size_t i = 1; i <= list[0]; i++) {
        if (i > 1 && list[i] >= list[i - 1])
            bad_page(pages, leaf->number, "has a malformed free list");
        claim(pages, list[i], 1, false);
    }
}

static void walk_leaf(struct pages *pages, struct page_walk *walk, const struct lmdb_page *leaf)
{
    walk->found.leaf_pages++;
    walk->found.entries += item_count(leaf);
    for (size_t i = 0; i < item_count(leaf); i++) {
        struct lmdb_item item = item_at(leaf, i);
        size_t overflow = NO_PAGE;
        if (item.flags == ITEM_OVERFLOWS) {
            struct page_run run = overflow_of(pages, &item);
            claim(pages, run.first, run.count, true);
            walk->found.overflow_pages += run.count;
            overflow = run.first;
        }
        if (walk->free_list)
            claim_freed(pages, leaf, &item, overflow);
    }
}

static int key_order(const struct page_walk *walk, struct slice a, struct slice b)
{
    size_t ids[2];
    if (!walk->free_list || a.size != sizeof *ids || b.size != sizeof *ids)
        return slice_order(a, b);
    memcpy(&ids[0], a.data, sizeof *ids);
    memcpy(&ids[1], b.data, sizeof *ids);
    return (ids[0] > ids[1]) - (ids[0] < ids[1]);
}

/* The keys must ascend within [low, high); a bound with NULL data is none. The first key of a
 * branch is never read. */
static void walk_page(struct pages *pages, struct page_walk *walk, size_t level, size_t number,
                      struct slice low, struct slice high)
{
    claim(pages, number, 1, true);
    const struct lmdb_page *page = need_page(pages, walk->tree, level, number);
    bool leaf = page->flags == PAGE_LEAF;
    for (size_t i = leaf ? 0 : 1; i < item_count(page); i++) {
        struct lmdb_item item = item_at(page, i);
        struct slice key = item_key(&item);
        if ((low.data && key_order(walk, key, low) < (i > 0)) ||
            (high.data && key_order(walk, key, high) >= 0))
            bad_page(pages, number, "has keys out of order");
        if (!leaf)
            walk_page(pages, walk, level + 1, page_below(page, i - 1), low, key);
        low = key;
    }
    if (leaf) {
        walk_leaf(pages, walk, page);
    } else {
        walk->found.branch_pages++;
        walk_page(pages, walk, level + 1, page_below(page, item_count(page) - 1), low, high);
    }
}

static void walk_tree(struct pages *pages, size_t which)
{
    const struct lmdb_tree *tree = &pages->root->trees[which];
    struct page_walk walk = {.tree = tree, .free_list = which == TREE_FREE};
    if (tree->top != NO_PAGE || tree->depth != 0)
        walk_page(pages, &walk, 0, tree->top, (struct slice){0}, (struct slice){0});
    if (walk.found.entries != tree->entries || walk.found.leaf_pages != tree->leaf_pages ||
        walk.found.branch_pages != tree->branch_pages ||
        walk.found.overflow_pages != tree->overflow_pages)
        bad_page(pages, pages->root->page, "miscounts what is below it");
}

static uint64_t *page_bits(const struct pages *pages)
{
    return memory_zeroed(pages->root->last_page / 64 + 1, sizeof(uint64_t));
}

static void claim_free_list(struct pages *pages)
{
    const struct lmdb_root *root = pages->root;
    free(pages->claimed);
    pages->claimed = page_bits(pages);
    walk_tree(pages, TREE_FREE);
    for (size_t number = pages->file_pages; number <= root->last_page; number++)
        if (!has_page(pages->claimed, number))
            guard_damaged(pages->guard, "it is cut short");
    size_t accounted = ROOT_PAGES;
    for (size_t word = 0; word <= root->last_page / 64; word++)
        accounted += word_count(pages->claimed[word]);
    const struct lmdb_tree *records = &root->trees[TREE_RECORDS];
    accounted += records->branch_pages + records->leaf_pages + records->overflow_pages;
    if (accounted != root->last_page + 1)
        guard_damaged(pages->guard, "its used and free pages do not add up");
}

void pages_check_free(struct pages *pages)
{
    if (pages->freed)
        return;
    claim_free_list(pages);
    pages->freed = pages->claimed;
    pages->claimed = NULL;
}

void pages_check_all(struct pages *pages)
{
    claim_free_list(pages);
    walk_tree(pages, TREE_RECORDS);
}

/* The last item that is not above `key`, else the first. */
static size_t find_item(const struct lmdb_page *page, struct slice key)
{
    size_t low = 0;
    for (size_t high = item_count(page); high - low > 1;) {
        size_t middle = (low + high) / 2;
        struct lmdb_item item = item_at(page, middle);
        if (slice_order(item_key(&item), key) <= 0)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static size_t page_at(const struct pages *pages, uint64_t offset)
{
    return (size_t)(offset >> word_lowest(page_size(pages)));
}

static void check_used(struct pages *pages, size_t number)
{
    pages_check_free(pages);
    check_range(pages, number, 1, true);
    if (has_page(pages->freed, number))
        bad_page(pages, number, "has two uses");
}

void pages_check_used(struct pages *pages, uint64_t offset)
{
    check_used(pages, page_at(pages, offset));
}

static struct slice key_at(const struct lmdb_page *page, size_t position)
{
    struct lmdb_item item = item_at(page, position);
    return item_key(&item);
}

/* Keys lie in [low, high); a bound with NULL data is none. */
static bool is_within(const struct lmdb_page *page, struct slice low, struct slice high)
{
    size_t first = page->flags == PAGE_BRANCH;
    size_t last = item_count(page) - 1;
    return first > last || ((!low.data || slice_order(key_at(page, first), low) >= 0) &&
                            (!high.data || slice_order(key_at(page, last), high) < 0));
}

/* Gives the leaf of `key`, and in `high` the key that leads to the next leaf, if there is one. */
static size_t descend(struct pages *pages, struct slice key, struct slice *high)
{
    const struct lmdb_tree *tree = &pages->root->trees[TREE_RECORDS];
    struct slice low = {0};
    *high = (struct slice){0};
    for (size_t level = 0, number = tree->top;; level++) {
        check_used(pages, number);
        const struct lmdb_page *page = need_page(pages, tree, level, number);
        if (!is_within(page, low, *high))
            bad_page(pages, number, "has keys out of order");
        if (page->flags == PAGE_LEAF)
            return number;
        size_t position = find_item(page, key);
        if (position > 0)
            low = key_at(page, position);
        if (position + 1 < item_count(page))
            *high = key_at(page, position + 1);
        number = page_below(page, position);
    }
}

void pages_check_leaf(struct pages *pages, struct slice key, uint64_t offset)
{
    size_t number = page_at(pages, offset);
    if (!pages->reached)
        pages->reached = page_bits(pages);
    if (number <= pages->root->last_page && has_page(pages->reached, number))
        return;
    if (descend(pages, key, &(struct slice){0}) != number)
        bad_page(pages, number, "is out of place");
    add_page(pages->reached, number);
}

void pages_check_step(struct pages *pages, struct slice key, uint64_t from, uint64_t to)
{
    if (page_at(pages, from) == page_at(pages, to))
        return;
    struct slice high;
    descend(pages, key, &high);
    if ((high.data ? descend(pages, high, &(struct slice){0}) : 0) != page_at(pages, to))
        bad_page(pages, page_at(pages, from), "is not followed by the next");
}

static struct slice tighter_bound(struct slice bound, struct slice key)
{
    return bound.data && slice_order(bound, key) < 0 ? bound : key;
}

static void copy_key(struct buffer *copy, struct slice key)
{
    copy->size = 0;
    buffer_append(copy, key.data, key.size);
}

static bool is_on_last_route(const struct pages *pages, struct slice key)
{
    const struct route *route = &pages->route;
    return route->known && slice_order(key, buffer_slice(&route->low)) > 0 &&
           (route->high.size == 0 || slice_order(key, buffer_slice(&route->high)) < 0);
}

void pages_check_route(struct pages *pages, struct slice key, bool deleting)
{
    if (!deleting && is_on_last_route(pages, key))
        return;
    const struct lmdb_tree *tree = &pages->root->trees[TREE_RECORDS];
    const struct lmdb_page *page = need_page(pages, tree, 0, tree->top);
    struct slice high = {0};
    for (size_t level = 1; page->flags == PAGE_BRANCH; level++) {
        size_t position = find_item(page, key);
        size_t number = page_below(page, position);
        if (position + 1 < item_count(page))
            high = tighter_bound(high, key_at(page, position + 1));
        if (deleting && level < TREE_DEPTH_MOST && pages->merging[level] != number) {
            if (position > 0)
                need_page(pages, tree, level, page_below(page, position - 1));
            if (position + 1 < item_count(page))
                need_page(pages, tree, level, page_below(page, position + 1));
            pages->merging[level] = number;
        }
        page = need_page(pages, tree, level, number);
    }
    size_t position = find_item(page, key);
    struct lmdb_item item = item_at(page, position);
    /* A later key of the leaf may have a large value, whose pages need a check of their own. */
    size_t next = position + (slice_order(item_key(&item), key) <= 0);
    if (next < item_count(page))
        high = tighter_bound(high, key_at(page, next));
    pages->route.known = !deleting && (!high.data || high.size);
    copy_key(&pages->route.low, key);
    copy_key(&pages->route.high, high);
    if (item.flags == ITEM_OVERFLOWS && slice_equal(item_key(&item), key))
        overflow_of(pages, &item);
}

void pages_free(struct pages *pages)
{
    for (size_t level = 0; level < TREE_DEPTH_MOST; level++)
        free(pages->levels[level]);
    buffer_free(&pages->value);
    buffer_free(&pages->route.low);
    buffer_free(&pages->route.high);
    free(pages->claimed);
    forget_snapshot(pages);
    *pages = (struct pages){.guard = pages->guard, .fd = -1};
}
