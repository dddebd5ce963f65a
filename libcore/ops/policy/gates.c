#include "ops/policy/gates.h"

#include "ops/policy/family.h"
#include "ops/policy/limits.h"
#include "ops/policy/peers.h"
#include "ops/policy/quotas.h"
#include "ops/policy/sizes.h"
#include "ops/policy/slots.h"
#include "ops/policy/times.h"

static const struct gate {
    enum gate_stage stage;
    enum verdict (*ask)(struct attempt *attempt, enum verdict so_far);
} gates[] = {
    {.stage = GATE_ARRIVAL, .ask = limits_gate_queue},
    {.stage = GATE_ARRIVAL, .ask = limits_gate_duration},
    {.stage = GATE_ARRIVAL, .ask = sizes_gate},
    {.stage = GATE_ARRIVAL, .ask = times_gate_window},
    {.stage = GATE_BEFORE_PLACING, .ask = times_gate_start},
    {.stage = GATE_BEFORE_PLACING, .ask = limits_gate_user},
    {.stage = GATE_BEFORE_PLACING, .ask = slots_gate},
    {.stage = GATE_BEFORE_PLACING, .ask = quotas_gate},
    {.stage = GATE_AFTER_PLACING, .ask = family_gate_safety},
    {.stage = GATE_AFTER_PLACING, .ask = peers_gate},
    {.stage = GATE_AFTER_PLACING, .ask = quotas_gate_holds},
    {.stage = GATE_PLAN, .ask = times_gate_start},
    {.stage = GATE_PLAN, .ask = quotas_gate_plan},
    {.stage = GATE_PLAN, .ask = slots_gate},
    {.stage = GATE_PLAN, .ask = family_gate_plan},
    {.stage = GATE_PLAN, .ask = peers_gate},
    {.stage = GATE_OPEN_PLAN, .ask = times_gate_open},
    {.stage = GATE_OPEN_PLAN, .ask = slots_gate_open},
    {.stage = GATE_OPEN_PLAN, .ask = quotas_gate},
    {.stage = GATE_IDLE, .ask = times_gate_ever},
    {.stage = GATE_IDLE, .ask = family_gate_child},
};

enum verdict gates_ask(enum gate_stage stage, struct attempt *attempt, enum verdict so_far)
{
    for (const struct gate *gate = gates; gate < gates + COUNT_OF(gates); gate++)
        if (gate->stage == stage && (so_far == VERDICT_STARTS || so_far == VERDICT_NO_ROOM))
            so_far = gate->ask(attempt, so_far);
    return so_far;
}
