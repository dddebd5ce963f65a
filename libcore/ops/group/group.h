/* Groups in a transaction: the one owner of a group's life, on which the rest of ops/ builds.
 *
 *     command_transact(command, access, work, ...)    session.h: gives `work` a session
 *         life_begin(), life_change(), end_group()    life.h, end.h: the only writers of groups
 *         whatif_begin() ... whatif_undo()            whatif.h: changes that can be taken back
 *         report_answer(), report_event()             report.h: shown after the commit
 */
#ifndef OPS_GROUP_GROUP_H
#define OPS_GROUP_GROUP_H

#include "ops/group/backlogs.h"
#include "ops/group/bindings.h"
#include "ops/group/cancel.h"
#include "ops/group/end.h"
#include "ops/group/first.h"
#include "ops/group/life.h"
#include "ops/group/members.h"
#include "ops/group/nominees.h"
#include "ops/group/overcommit.h"
#include "ops/group/unbound.h"
#include "ops/group/whatif.h"

#endif
