/* The blocks and summaries of each plane, which share PLANE_IDLE's until they differ. */
#include "index/bytes.h"

enum { SHARE_STEPS = 1 << 20, OCCUPANT_STEPS = 1 << 10 };

static uint64_t idle_twin(enum chunk_kind kind, uint64_t number)
{
    return kind == CHUNK_SUMMARY ? PLANE_IDLE : block_number(PLANE_IDLE, (uint32_t)number);
}

static struct slice read_or_idle(struct index *index, enum chunk_kind kind, uint64_t number)
{
    struct slice own = chunks_read(index->chunks, kind, number);
    return own.data ? own : chunks_read(index->chunks, kind, idle_twin(kind, number));
}

static void *edit(struct index *index, enum chunk_kind kind, uint64_t number)
{
    struct slice own = chunks_read(index->chunks, kind, number);
    if (own.data)
        return chunks_write(index->chunks, kind, number, own.size);
    struct slice idle = chunks_read(index->chunks, kind, idle_twin(kind, number));
    return memcpy(chunks_write(index->chunks, kind, number, idle.size), idle.data, idle.size);
}

const struct block *plane_block(struct index *index, enum plane plane, uint32_t block)
{
    return read_or_idle(index, CHUNK_BLOCK, block_number(plane, block)).data;
}

uint64_t plane_block_stamp(struct index *index, enum plane plane, uint32_t block)
{
    bool has_own = chunks_read(index->chunks, CHUNK_BLOCK, block_number(plane, block)).data;
    return chunks_stamp(index->chunks, CHUNK_BLOCK,
                        block_number(has_own ? plane : PLANE_IDLE, block));
}

const void *plane_summaries(struct index *index, enum plane plane)
{
    return read_or_idle(index, CHUNK_SUMMARY, plane).data;
}

struct block *plane_edit_block(struct index *index, enum plane plane, uint32_t block)
{
    return edit(index, CHUNK_BLOCK, block_number(plane, block));
}

struct summary *plane_edit_summary(struct index *index, enum plane plane, uint32_t block)
{
    return summary_at(&index->survey, edit(index, CHUNK_SUMMARY, plane), block);
}

bool index_implies(struct index *index, enum chunk_kind kind, uint64_t number, struct slice bytes)
{
    if (!bytes.data)
        return true;
    if ((kind != CHUNK_BLOCK && kind != CHUNK_SUMMARY) || idle_twin(kind, number) == number)
        return false;
    struct slice idle = chunks_read(index->chunks, kind, idle_twin(kind, number));
    return idle.size == bytes.size && memcmp(idle.data, bytes.data, bytes.size) == 0;
}

uint32_t plane_load(struct index *index, uint32_t position, const int64_t *free, size_t stride,
                    int64_t occupants)
{
    double shares = 0;
    uint32_t counted = 0;
    LIST_EACH(column, &index->load_columns) {
        int64_t capacity = index_capacity(index, position, *column);
        if (capacity <= 0)
            continue;
        int64_t left = number_min(number_max(free[*column * stride], 0), capacity);
        shares += (double)(capacity - left) / (double)capacity;
        counted++;
    }
    uint32_t share = counted ? (uint32_t)(shares / counted * SHARE_STEPS) : 0;
    return share * OCCUPANT_STEPS + (uint32_t)number_min(occupants, OCCUPANT_STEPS - 1);
}
