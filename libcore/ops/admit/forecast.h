/* When a request would start if it joined its queue now.
 *
 * The queue is played forward in a what-if: each job ends at its limit, a dispatch follows, and
 * nothing else arrives. So the answer has in it whatever a dispatch heeds: the policy, priorities,
 * limits, dependencies and windows. Where counts alone tell what those dispatches would do, only
 * the first is real.
 */
#ifndef OPS_ADMIT_FORECAST_H
#define OPS_ADMIT_FORECAST_H

#include "ops/admit/admission.h"

/* Sets the `start` of a busy answer, and adds the reason `queued` if those that wait make it
 * later. There is none where a job with no limit is in the way, or too many are. With
 * `may_share`, no request of the session changes the ledger for the next. */
void forecast_start(struct admission *admission, enum decision decision, bool may_share);

#endif
