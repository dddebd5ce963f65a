/* What controllers make in the place of pods that go. */
#include "format/format.h"
#include "ops/admit/moves/moves.h"
#include "ops/policy/policy.h"

static void free_arena(void *arena)
{
    arena_free(arena);
    free(arena);
}

struct mover mover_open(struct session *session)
{
    struct arena *arena = memory_zeroed(1, sizeof *arena);
    store_on_end(ledger_store(session->ledger), free_arena, arena);
    return (struct mover){session, .arena = arena};
}

void mover_close(struct mover *mover)
{
    arena_free(mover->arena);
}

const char *pod_full_name(const struct pod *pod, struct arena *arena)
{
    size_t length = strlen(pod->workload.namespace);
    char *name = arena_take(arena, length + strlen(pod->name) + 2);
    stpcpy(stpcpy(stpcpy(name, pod->workload.namespace), "/"), pod->name);
    return name;
}

bool pod_needs_no_move(const struct pod *pod)
{
    return pod->traits->permanent || pod->traits->terminating;
}

/* An earlier release did not note a controller of an unknown kind. */
bool pod_is_made_again(const struct pod *pod)
{
    return !pod->irreplaceable &&
           (!workload_is_bare_pod(&pod->workload) || pod->controlled || !pod->traits->constraints);
}

static bool takes_storage(const struct traits *traits)
{
    LIST_EACH(mount, &traits->mounts)
        if (mount->draw || mount->attaches)
            return true;
    return false;
}

struct pod pod_made_again(const struct pod *pod, const struct role *role, uint32_t node,
                          struct arena *arena)
{
    struct pod again = *pod;
    again.node = node;
    again.group = 0;
    again.amounts = role->resources;
    /* The devices that its claims have now are on its old node, and its volumes need space and
     * attachments. */
    bool stores = takes_storage(role->traits) || takes_storage(pod->traits);
    if (pod->traits->device_claims.count > 0 || stores) {
        struct traits *traits = arena_copy(arena, pod->traits, sizeof *traits);
        traits->device_claims = role->traits->device_claims;
        if (stores)
            traits->mounts = role->traits->mounts;
        traits_seal(traits);
        again.traits = traits;
    }
    return again;
}

struct request replacement_request(const struct replacement *replacement, const struct pod *pod,
                                   struct arena *arena)
{
    struct request request = replacement->request;
    struct role *role = request.roles.items = arena_copy(arena, request.roles.items, sizeof *role);
    role->resources = amounts_larger(&pod->amounts, &role->resources, arena);
    role->charge = pod->charge ? pod->charge : role->charge;
    return request;
}

uint64_t replacement_key(const struct replacement *replacement, const struct pod *pod)
{
    uint64_t key = (uintptr_t)replacement;
    LIST_EACH(amount, &pod->amounts)
        key = hash_string(amount->name, hash_number(key + (uint64_t)amount->value));
    return key;
}

/* A pod gives back its quota as it goes, which is enough unless the quota has been lowered. */
static struct refusal quota_refusal(struct mover *mover, const struct pod *pod,
                                    const struct replacement *replacement)
{
    struct session *session = mover->session;
    struct refusal refusal = {0};
    struct pod stored;
    if (ledger_quotas(session->ledger, FACT_RESOURCE_QUOTA, pod->workload.namespace)->count == 0 ||
        !ledger_pod(session->ledger, pod, session->scratch, &stored))
        return refusal;
    struct session lasting = *session;
    lasting.scratch = mover->arena;
    struct whatif whatif = whatif_begin(&lasting);
    struct request request = replacement_request(replacement, pod, mover->arena);
    struct group group = group_of(&request, session->now);
    struct attempt attempt;
    struct error error;
    group.request.debits = (struct debits){0};
    whatif_lift_pod(&whatif, &stored);
    if (attempt_begin(&attempt, &lasting, &group, NULL, &error) &&
        quotas_gate(&attempt, VERDICT_STARTS) != VERDICT_STARTS)
        refusal = attempt.refusal;
    LIST_EACH(reason, &refusal.reasons)
        reason->key = arena_string(mover->arena, reason->key);
    whatif_undo(&whatif);
    return refusal;
}

/* Its message is about no role, since a plan names the pod. */
static struct refusal admission_refusal(const struct request *request)
{
    struct refusal refusal = *request->notes.refused;
    struct reason *reason = refusal.reasons.items;
    refusal.message += strlen(reason->role) + strlen(": ");
    reason->role = NULL;
    return refusal;
}

uint64_t pod_likeness(const struct pod *pod, uint64_t traits)
{
    uint64_t key = hash_number(traits);
    LIST_EACH(amount, &pod->amounts)
        key = hash_string(amount->name, hash_number(key + (uint64_t)amount->value));
    return pod->charge ? hash_number(key) ^ codec_hash(&schema_charge, pod->charge) : key;
}

static struct pod *lasting_copy(struct mover *mover, const struct pod *pod)
{
    struct pod *copy = codec_copy(&schema_pod, pod, mover->arena);
    copy->traits = pod->traits;
    return copy;
}

/* What admission makes of a pod depends on its amounts. */
static const struct replacement *admitted(struct mover *mover, const struct pod *pod,
                                          const struct replacement *plain)
{
    uint64_t key = pod_likeness(pod, (uintptr_t)plain);
    struct replacement *replacement = map_find(&mover->replacements, key);
    if (replacement)
        return replacement;
    struct fact_source facts = ledger_fact_source(mover->session->ledger);
    struct pod *like = lasting_copy(mover, pod);
    replacement = arena_copy(mover->arena, plain, sizeof *plain);
    replacement->request = replacement_request(plain, like, mover->arena);
    kube_readmit_pod(like, &facts, &replacement->request, mover->arena);
    replacement->refusal = replacement->request.notes.refused
                               ? admission_refusal(&replacement->request)
                               : quota_refusal(mover, pod, replacement);
    *map_slot(&mover->replacements, mover->arena, key) = replacement;
    return replacement;
}

static struct replacement *replacement_new(struct mover *mover, const struct pod *pod)
{
    struct fact_source facts = ledger_fact_source(mover->session->ledger);
    struct pod *like = lasting_copy(mover, pod);
    like->amounts = (struct amounts){0};
    struct replacement *replacement = ARENA_NEW(mover->arena, struct replacement, 1);
    replacement->request = kube_remake_pod(like, &facts, mover->arena);
    replacement->margins = margins_of(mover, pod->traits, mover->arena);
    if (pod->pinned)
        replacement->refusal =
            refusal_of(mover->arena, (struct reason){REASON_SELECTOR, .key = "nodeName"},
                       "its template names the node");
    else
        replacement->meets_rules = kube_pod_meets_rules(like, &facts, mover->arena);
    return replacement;
}

const struct replacement *replacement_of(struct mover *mover, const struct pod *pod)
{
    uint64_t key = pod->traits->hash + pod->pinned;
    struct replacement *replacement = map_find(&mover->replacements, key);
    if (!replacement) {
        replacement = replacement_new(mover, pod);
        *map_slot(&mover->replacements, mover->arena, key) = replacement;
    }
    return replacement->meets_rules ? admitted(mover, pod, replacement) : replacement;
}

void evacuees_add_pod(struct mover *mover, struct evacuees *evacuees, const struct pod *pod)
{
    struct arena *arena = mover->session->scratch;
    struct evacuee evacuee = {pod_full_name(pod, arena), *pod, replacement_of(mover, pod), true};
    *LIST_PUSH(arena, evacuees) = evacuee;
}

struct pod_move pod_move_kept(const struct pod_move *move, struct arena *arena)
{
    struct pod_move kept = *move;
    kept.pod = arena_string(arena, move->pod);
    kept.evacuee = NULL;
    return kept;
}

void moves_record(struct whatif *whatif, const struct pod_moves *moves)
{
    LIST_EACH(move, moves) {
        const struct evacuee *evacuee = move->evacuee;
        struct arena *arena = whatif->session->scratch;
        struct request request = replacement_request(evacuee->replacement, &evacuee->pod, arena);
        struct pod again = pod_made_again(&evacuee->pod, request.roles.items, move->to, arena);
        if (evacuee->is_counted)
            whatif_lift_pod(whatif, &evacuee->pod);
        whatif_put_pod(whatif, &again);
    }
}
