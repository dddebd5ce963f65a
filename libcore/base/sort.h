/* Sorting rows of numbers by radix and in place, for the many rows that qsort() would be slow on.
 */
#ifndef BASE_SORT_H
#define BASE_SORT_H

#include <stddef.h>

/* A row is `size` bytes, a multiple of 8, and begins with `keys` of uint64_t, the first of which
 * counts most. Equal rows come in no certain order. */
void sort_rows(void *rows, size_t count, size_t size, size_t keys);

#endif
