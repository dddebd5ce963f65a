/* Reading the rows of a loan. */
#ifndef STORE_LOAN_H
#define STORE_LOAN_H

#include "store/store.h"

static inline struct slice loan_key(const struct loan *loan, size_t row)
{
    size_t size = loan->key_size + (loan->encode ? sizeof(void *) : 0);
    return (struct slice){(const char *)loan->rows + row * size, loan->key_size};
}

/* `key` is from loan_key(). NULL if the loan has no items. */
const void *loan_item(const struct loan *loan, struct slice key);
/* It lies in `room`, until that is next used. */
struct slice loan_value(const struct loan *loan, struct slice key, struct buffer *room);
/* For a walk that has come to `row`: prefetches the items that it will soon need. */
void loan_look_ahead(const struct loan *loan, size_t row);
/* The first row at or `after` the key, or the count. It is quick for the key of the row `hint`. */
size_t loan_seek(const struct loan *loan, struct slice key, bool after, size_t hint);

#endif
