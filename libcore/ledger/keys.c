#include "ledger/keys.h"

size_t rows_to_keys(void *rows, size_t count, size_t size, size_t numbers)
{
    sort_rows(rows, count, size, numbers);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        char *row = (char *)rows + i * size;
        if (i + 1 < count && memcmp(row, row + size, numbers * sizeof(uint64_t)) == 0)
            continue;
        uint64_t *key = (uint64_t *)(void *)row;
        for (size_t number = 0; number < numbers; number++)
            key[number] = htobe64(key[number]);
        if (kept++ < i)
            memcpy((char *)rows + (kept - 1) * size, row, size);
    }
    return kept;
}
