/* The plain structs that every layer shares, and the tables of their stored fields.
 *
 *     format/ reads a snapshot (snapshot.h, cluster.h) and requests (request.h)
 *     match/  gives a request holds (group.h), or a refusal (refusal.h)
 *     ledger/ stores nodes, pods and groups by their schemas (schema.h)
 *
 * A struct owns nothing: all that it points at lives in its maker's arena.
 */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "model/amounts.h"
#include "model/cluster.h"
#include "model/config.h"
#include "model/devices.h"
#include "model/group.h"
#include "model/labels.h"
#include "model/layout.h"
#include "model/quota.h"
#include "model/refusal.h"
#include "model/request.h"
#include "model/schema.h"
#include "model/shape.h"
#include "model/snapshot.h"
#include "model/update.h"

#endif
