/* Locking and searching a file whose tree cannot be trusted. */
#include "store/replaced.h"

#include <errno.h>
#include <unistd.h>

/* A multiple of every page size, so that no item lies across two pieces. */
enum { PIECE_BYTES = 8 * PAGE_MOST };

/* Trouble lands here and not at the transaction, unless another run would cure it. */
static bool try_lock(struct state_file *file)
{
    struct guard *guard = file->guard;
    sigjmp_buf outer;
    memcpy(outer, guard->landing, sizeof outer);
    volatile bool again = false;
    switch (sigsetjmp(guard->landing, 0)) {
    case UNWIND_NONE:
        file_begin(file, true);
        break;
    case UNWIND_AGAIN:
        again = true;
        break;
    default:
        *guard->error = (struct error){0};
    }
    memcpy(guard->landing, outer, sizeof outer);
    return !again;
}

void replaced_hold(struct state_file *file)
{
    if (!try_lock(file))
        guard_again(file->guard, "keeps being replaced");
    /* An opening that failed is still in the gate, which the holder of the draft must pass. */
    if (file->disk.lock >= 0)
        disk_gate(&file->disk, false);
    if (file->disk.data < 0)
        disk_open(&file->disk);
}

static void search_piece(struct slice piece, struct slice key,
                         void (*visit)(void *context, struct slice value), void *context)
{
    const char *start = piece.data;
    const char *end = start + piece.size;
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), key.data, key.size)); at++) {
        struct lmdb_item item;
        if (at - start < ITEM_HEAD)
            continue;
        memcpy(&item.size, at - ITEM_HEAD, sizeof item.size);
        struct record record = {key, {at + key.size, item.size}};
        if (item.size <= (size_t)(end - at) - key.size && record_is_whole(&record))
            visit(context, (struct slice){record.sealed.data, item.size - SEAL_BYTES});
    }
}

void replaced_search(struct state_file *file, enum table table, struct slice key,
                     void (*visit)(void *context, struct slice value), void *context)
{
    struct stat status;
    if (file->disk.data < 0)
        return;
    if (fstat(file->disk.data, &status) != 0)
        guard_failed(file->guard, "read", errno);
    unsigned char full[1 + KEY_BYTES_MOST] = {(unsigned char)table};
    memcpy(full + 1, key.data, key.size);
    struct arena arena = {0};
    char *piece = arena_alloc(&arena, PIECE_BYTES, 1);
    for (off_t offset = 0; offset < status.st_size; offset += PIECE_BYTES) {
        /* A piece that the disk cannot read is one more kind of damage. */
        ssize_t size = pread(file->disk.data, piece, PIECE_BYTES, offset);
        if (size > 0)
            search_piece((struct slice){piece, (size_t)size}, (struct slice){full, 1 + key.size},
                         visit, context);
    }
    arena_free(&arena);
}
