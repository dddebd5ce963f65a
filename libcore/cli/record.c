/* The records that the commands print. share/schema/record.json describes them. */
#include "cli/record.h"

#include "cli/console.h"

void record_texts(struct buffer *out, const char *key, const struct strings *texts)
{
    if (texts->count > 0)
        jsonout_strings(out, key, texts);
}

void record_diagnostic(struct buffer *out, const char *key, const char *text)
{
    struct buffer shown = {0};
    console_printable(&shown, text);
    jsonout_string(out, key, buffer_text(&shown));
    buffer_free(&shown);
}

static void write_amount(struct buffer *out, const char *key, const char *resource, int64_t value)
{
    if (text_equal(resource, RESOURCE_CPU))
        jsonout_thousandths(out, key, value);
    else
        jsonout_integer(out, key, value);
}

void record_amounts(struct buffer *out, const char *key, const struct amounts *amounts)
{
    jsonout_open(out, key, '{');
    LIST_EACH(amount, amounts)
        write_amount(out, amount->name, amount->name, amount->value);
    jsonout_close(out, '}');
}

static void write_cause(struct buffer *out, const struct miss_cause *cause)
{
    jsonout_open(out, NULL, '{');
    jsonout_string(out, "code", reason_name(cause->code));
    record_text(out, "key", cause->key);
    if (cause->want > 0) {
        write_amount(out, "want", cause->key, cause->want);
        write_amount(out, "free", cause->key, cause->free);
    }
    jsonout_close(out, '}');
}

void record_explain(struct buffer *out, const struct misses *misses)
{
    if (misses->count == 0)
        return;
    jsonout_open(out, "explain", '[');
    LIST_EACH(miss, misses) {
        jsonout_open(out, NULL, '{');
        record_text(out, "node", miss->node);
        record_text(out, "role", miss->role);
        jsonout_open(out, "reasons", '[');
        LIST_EACH(cause, miss)
            write_cause(out, cause);
        jsonout_close(out, ']');
        jsonout_close(out, '}');
    }
    jsonout_close(out, ']');
}

static void write_reason(struct buffer *out, const struct reason *reason)
{
    jsonout_open(out, NULL, '{');
    jsonout_string(out, "code", reason_name(reason->code));
    record_text(out, "role", reason->role);
    record_text(out, "key", reason->key);
    record_text(out, "queue", reason->queue);
    record_count(out, "nodes", reason->nodes);
    record_count(out, "limit", reason->limit);
    if (reason->limit != 0 || reason->count != 0)
        jsonout_integer(out, "count", reason->count);
    record_texts(out, "groups", &reason->groups);
    jsonout_close(out, '}');
}

void record_refusal(struct buffer *out, const struct refusal *refusal)
{
    record_text(out, "message", refusal->message);
    if (!refusal->message && refusal->reasons.count == 0)
        return;
    jsonout_open(out, "reasons", '[');
    LIST_EACH(reason, &refusal->reasons)
        write_reason(out, reason);
    jsonout_close(out, ']');
}

void record_workloads(struct buffer *out, const struct workload_refs *workloads)
{
    if (workloads->count == 0)
        return;
    jsonout_open(out, "workloads", '[');
    LIST_EACH(workload, workloads) {
        jsonout_open(out, NULL, '{');
        record_text(out, "namespace", workload->namespace);
        record_text(out, "kind", workload->kind);
        record_text(out, "name", workload->name);
        record_text(out, "uid", workload->uid);
        jsonout_close(out, '}');
    }
    jsonout_close(out, ']');
}

/* Children are declared in the native form alone, so each rule is a label and its values. */
static void write_selector(struct buffer *out, const struct node_rules *rules)
{
    if (rules->count == 0)
        return;
    jsonout_open(out, "selector", '{');
    LIST_EACH(rule, rules) {
        const struct strings *values = &rule->filter.requirement.values;
        if (values->count == 1)
            jsonout_string(out, rule->key, values->items[0]);
        else
            jsonout_strings(out, rule->key, values);
    }
    jsonout_close(out, '}');
}

static void write_tolerations(struct buffer *out, const struct tolerations *tolerations)
{
    if (tolerations->count == 0)
        return;
    jsonout_open(out, "tolerations", '[');
    LIST_EACH(toleration, tolerations) {
        jsonout_open(out, NULL, '{');
        record_text(out, "key", toleration->key);
        jsonout_string(out, "operator", toleration->value ? "Equal" : "Exists");
        record_text(out, "value", toleration->value);
        record_text(out, "effect", toleration->effect);
        jsonout_close(out, '}');
    }
    jsonout_close(out, ']');
}

static void write_declared_role(struct buffer *out, const struct role *role)
{
    jsonout_open(out, NULL, '{');
    record_text(out, "name", role->name);
    jsonout_integer(out, "count", role->count);
    if (role->min != role->count)
        jsonout_integer(out, "min", role->min);
    record_amounts(out, "resources", &role->resources);
    jsonout_bool(out, "exclusive", role->exclusive);
    write_selector(out, &role->rules);
    write_tolerations(out, &role->tolerations);
    jsonout_close(out, '}');
}

static void write_declared_level(struct buffer *out, const struct request *level)
{
    jsonout_open(out, "roles", '[');
    LIST_EACH(role, &level->roles)
        write_declared_role(out, role);
    jsonout_close(out, ']');
    record_text(out, "queue", level->queue);
    record_text(out, "within", level->within);
    record_count(out, "duration", level->duration);
}

/* What a manager declared, in the native form. A tree's counts share the object. */
static void write_children(struct buffer *out, const struct request *declared,
                           const struct brood *brood)
{
    int depth = 0;
    if (!declared && !brood)
        return;
    jsonout_open(out, "children", '{');
    if (brood) {
        jsonout_integer(out, "pending", brood->pending);
        jsonout_integer(out, "running", brood->running);
        jsonout_integer(out, "completed", brood->completed);
        jsonout_integer(out, "failed", brood->failed);
        jsonout_integer(out, "cancelled", brood->cancelled);
    }
    for (const struct request *level = declared; level; level = level->children) {
        write_declared_level(out, level);
        if (level->children) {
            jsonout_open(out, "children", '{');
            depth++;
        }
    }
    for (; depth >= 0; depth--)
        jsonout_close(out, '}');
}

static void write_request(struct buffer *out, const struct request *request)
{
    record_text(out, "user", request->user);
    record_text(out, "queue", request->queue);
    jsonout_integer(out, "priority", request->priority);
    record_text(out, "parent", request->parent);
    record_texts(out, "after", &request->after);
    record_count(out, "begin", request->begin == TIME_NEVER ? 0 : request->begin);
    record_flag(out, "held", request->begin == TIME_NEVER);
    record_text(out, "window", request->window);
    record_flag(out, "manager", request->children != NULL);
    record_text(out, "gang", request->gang);
    record_workloads(out, &request->workloads);
}

static void write_timing(struct buffer *out, const struct group *group, int64_t now)
{
    const struct request *request = &group->request;
    if (group->id != 0)
        record_time(out, "submitted", group->submitted);
    if (request->duration != 0) {
        jsonout_integer(out, "duration", request->duration);
        record_text(out, "duration_from", request->duration_from);
    }
    record_count(out, "startup", request->startup);
    record_count(out, "suggested_deadline", group_suggested_deadline(group));
    if (group->ready != TIME_NONE) {
        record_time(out, "ready", group->ready);
        record_time(out, "waited", group_waited(group));
    }
    record_flag(out, "overrun", group_is_overrun(group, now));
}

/* All that follows the name and the status, but for `children` and `unchecked`. */
static void write_group(struct buffer *out, struct ledger *ledger, const struct group *group,
                        int64_t now, struct arena *scratch)
{
    record_count(out, "id", (int64_t)group->id);
    record_time(out, "start", group->start);
    record_time(out, "end", group->end);
    placement_write(out, ledger, group, scratch);
    write_timing(out, group, now);
    write_request(out, &group->request);
    if (group->status != GROUP_ALLOCATED && config_weighs_priority(ledger_config(ledger)))
        jsonout_thousandths(out, "weighted_priority", ledger_weighted_priority(ledger, group));
    record_flag(out, "adopted", group->adopted);
    record_flag(out, "degraded", group->degraded);
}

void record_group(struct buffer *out, struct ledger *ledger, const struct group *group,
                  const struct tree_place *branch, int64_t now, struct arena *scratch)
{
    static const enum status statuses[] = {
        [GROUP_ALLOCATED] = STATUS_ALLOCATED,
        [GROUP_RESERVED] = STATUS_RESERVED,
        [GROUP_PENDING] = STATUS_PENDING,
    };
    jsonout_string(out, "group", group->name);
    jsonout_string(out, "status", status_name(statuses[group->status]));
    write_group(out, ledger, group, now, scratch);
    record_texts(out, "unchecked", &group->request.unchecked);
    if (branch)
        jsonout_integer(out, "depth", branch->depth);
    write_children(out, group->request.children, branch ? branch->children : NULL);
}

static void write_candidates(struct buffer *out, const struct candidates *candidates)
{
    jsonout_open(out, "candidates", '{');
    LIST_EACH(role, candidates)
        jsonout_strings(out, text_or(role->role, ""), &role->nodes);
    jsonout_close(out, '}');
}

void record_stranded(struct buffer *out, const struct stranded_pods *pods)
{
    jsonout_open(out, "stranded", '[');
    LIST_EACH(stranded, pods) {
        jsonout_open(out, NULL, '{');
        jsonout_string(out, "pod", stranded->pod);
        record_refusal(out, &stranded->refusal);
        jsonout_close(out, '}');
    }
    jsonout_close(out, ']');
}

static void write_warnings(struct buffer *out, const struct strings *warnings)
{
    if (warnings->count == 0)
        return;
    jsonout_open(out, "warnings", '[');
    LIST_EACH(warning, warnings)
        record_diagnostic(out, NULL, *warning);
    jsonout_close(out, ']');
}

const char *answer_error(const struct answer *answer)
{
    return text_or(answer->request->notes.error, text_or(answer->refusal.message, "invalid"));
}

void record_answer(struct buffer *out, struct ledger *ledger, const struct answer *answer,
                   int64_t now, struct arena *scratch)
{
    jsonout_string(out, "group", answer->name);
    jsonout_string(out, "status", status_name(answer->status));
    if (answer->group)
        write_group(out, ledger, answer->group, now, scratch);
    else if (answer->start != TIME_NONE && status_verdict(answer->status, true) == EXIT_YES)
        record_time(out, "start", answer->start);
    if (answer->status == STATUS_INVALID)
        record_diagnostic(out, "error", answer_error(answer));
    else
        record_refusal(out, &answer->refusal);
    record_flag(out, "existing", answer->existing);
    record_text(out, "replaces", answer->replaces);
    if (answer->stranded.count)
        record_stranded(out, &answer->stranded);
    record_texts(out, "preempts", &answer->preempts);
    record_texts(out, "unchecked", &answer->unchecked);
    if (answer->group)
        write_children(out, answer->group->request.children, NULL);
    if (answer->candidates)
        write_candidates(out, answer->candidates);
    record_explain(out, &answer->explain);
    if (answer->copies >= 0)
        jsonout_integer(out, "copies", answer->copies);
    write_warnings(out, &answer->request->notes.warnings);
}

void record_event(struct buffer *out, const struct event *event)
{
    jsonout_string(out, "event", event->name);
    record_text(out, "group", event->group);
    record_count(out, "id", (int64_t)event->id);
    record_text(out, "node", event->node);
    record_text(out, "window", event->window);
    record_text(out, "kind", event->kind);
    record_count(out, "count", event->count);
    record_text(out, "reason", event->reason);
    record_text(out, "cause", event->cause);
    record_text(out, "outcome", event->outcome);
    if (text_equal(event->name, "cancelled"))
        jsonout_integer(out, "still_running", event->still_running);
    record_texts(out, "nodes", &event->nodes);
    record_texts(out, "resources", &event->resources);
    record_texts(out, "groups", &event->groups);
    record_texts(out, "cancel", &event->cancel);
    record_refusal(out, &event->refusal);
}
