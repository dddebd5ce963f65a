#include "store/loan.h"

#include "store/sorted.h"

const void *loan_item(const struct loan *loan, struct slice key)
{
    const void *item = NULL;
    if (loan->encode)
        memcpy((void *)&item, (const char *)key.data + key.size, sizeof item);
    return item;
}

struct slice loan_value(const struct loan *loan, struct slice key, struct buffer *room)
{
    room->size = 0;
    if (loan->encode)
        loan->encode(loan_item(loan, key), room);
    return buffer_slice(room);
}

void loan_look_ahead(const struct loan *loan, size_t row)
{
    enum { NEAR = 4, FAR = 8, ITEM_BYTES = 256 };
    if (!loan->warm || row + FAR >= loan->count)
        return;
    memory_prefetch(loan_item(loan, loan_key(loan, row + FAR)), ITEM_BYTES);
    loan->warm(loan_item(loan, loan_key(loan, row + NEAR)));
}

size_t loan_seek(const struct loan *loan, struct slice key, bool after, size_t hint)
{
    if (hint < loan->count && slice_equal(loan_key(loan, hint), key))
        return hint + after;
    size_t low = 0;
    for (size_t high = loan->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (slice_order(loan_key(loan, middle), key) < after)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
