/* Requests that are answered together although nobody asked for --together: the gangs of one gang
 * group, which start all or none; and in a check the groups of one object, which all need room.
 *
 *     partners_find()      once for a batch
 *     partners_answer()    for each request, in order
 */
#ifndef OPS_ADMIT_PARTNERS_H
#define OPS_ADMIT_PARTNERS_H

#include "ops/admit/admit.h"

struct partners {
    struct partner_set **sets; /* for each request, or NULL; NULL itself if none has partners */
};

/* `answered` may be NULL. The result lives in the session's scratch arena. */
struct partners partners_find(struct session *session, const struct requests *requests,
                              const struct admit_options *options, const bool *answered);
/* False if the request stands alone. The first of a set has all of them answered and reported. */
bool partners_answer(const struct partners *partners, struct session *session, uint32_t request,
                     const struct admit_options *options);
/* The request, as incomplete if one of its partners is neither in the input nor running. */
struct request partners_awaited(struct session *session, const struct request *request);

#endif
