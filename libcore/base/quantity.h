/* Kubernetes quantities: 500m, 1.5, 16Gi, 129e6. */
#ifndef BASE_QUANTITY_H
#define BASE_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

/* The value in thousandths or in ones, rounded up. False if it is malformed, negative or above
 * LIMIT_AMOUNT. */
bool quantity_parse(const char *text, bool thousandths, int64_t *value);
/* The same for one of any sign and size, which stops at the ends of 64 bits. */
bool quantity_read(const char *text, bool thousandths, int64_t *value);

struct buffer;

/* To four figures, as in 1.5Gi. */
void bytes_spell(struct buffer *out, double size);

#endif
