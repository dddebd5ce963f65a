/* A yes with anything unchecked is undecided, unless the operator assumes its class.
 *
 * The class of an entry is its first word: `volume` in "volume shop/data: not bound".
 */
#ifndef OPS_ADMIT_ASSUME_H
#define OPS_ADMIT_ASSUME_H

#include "ops/admit/admit.h"

/* Whether the terms and the configuration let every entry pass. */
bool assume_covers(struct session *session, const struct admit_terms *terms,
                   const struct strings *unchecked);
#endif
