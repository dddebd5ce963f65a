/* The digest of a pod template, which is the same before and after the API server's defaults.
 *
 * A member that has its default value counts as absent, in a manifest and in a live object alike.
 * A default that is not listed here makes the two differ, which is the safe side.
 */
#include "format/kube/updates/updates.h"

#include <stdio.h>

/* What the members of an object are. */
enum members_kind { MEMBERS_FIELDS, MEMBERS_TEXTS, MEMBERS_QUANTITIES };

/* `within` is the key of the enclosing object or list, or NULL for any. */
static const struct {
    const char *key;
    const char *within;
    const char *value;
} default_texts[] = {
    {"terminationMessagePath", NULL, "/dev/termination-log"},
    {"terminationMessagePolicy", NULL, "File"},
    {"protocol", "ports", "TCP"},
    {"dnsPolicy", "spec", "ClusterFirst"},
    {"restartPolicy", "spec", "Always"},
    {"schedulerName", "spec", "default-scheduler"},
    {"volumeMode", "spec", "Filesystem"},
    {"scheme", "httpGet", "HTTP"},
    {"path", "httpGet", "/"},
    {"apiVersion", "fieldRef", "v1"},
    {"iscsiInterface", "iscsi", "default"},
    {"pool", "rbd", "rbd"},
    {"user", "rbd", "admin"},
    {"keyring", "rbd", "/etc/ceph/keyring"},
    {"cachingMode", "azureDisk", "ReadWrite"},
    {"fsType", "azureDisk", "ext4"},
    {"kind", "azureDisk", "Shared"},
};

/* With `or_zero`, the server takes 0 for the default too. */
static const struct {
    const char *key;
    int64_t value;
    bool or_zero;
} default_numbers[] = {
    {"timeoutSeconds", 1, true},      {"periodSeconds", 10, true},
    {"successThreshold", 1, true},    {"failureThreshold", 3, true},
    {"initialDelaySeconds", 0, true}, {"hostPort", 0, true},
    {"defaultMode", 0644, false},     {"expirationSeconds", 3600, false},
};

enum { DEFAULT_GRACE_SECONDS = 30 };

/* The server keeps an empty value only where it can tell one from none. */
static const char *const dropped_if_false[] = {"readOnly", "hostNetwork", "hostPID", "hostIPC",
                                               "stdin",    "stdinOnce",   "tty",     NULL};
static const char *const dropped_if_empty[] = {
    "resources",   "limits",       "requests", "metadata",         "labels",
    "annotations", "nodeSelector", "options",  "volumeAttributes", "overhead",
    "emptyDir",    "matchLabels",  NULL};
static const char *const kept_if_blank[] = {"storageClassName", "volumeAttributesClassName",
                                            "runtimeClassName", "value", NULL};

static const char *const maps_of_texts[] = {
    "labels", "annotations", "nodeSelector", "options", "volumeAttributes", "matchLabels", NULL};
static const char *const maps_of_quantities[] = {"requests", "limits", "overhead", NULL};

/* The first letters differ for nearly every pair, which spares the call. */
static inline bool is(const char *key, const char *name)
{
    return key[0] == name[0] && strcmp(key, name) == 0;
}

static bool is_any(const char *key, const char *const *names)
{
    for (; *names; names++)
        if (is(key, *names))
            return true;
    return false;
}

static const char *text_of(const struct tree *object, const char *key)
{
    return tree_string(tree_get(object, key));
}

/* Always for the tag `latest`, which is also that of an image with neither a tag nor a digest. */
static const char *default_pull_policy(const char *image)
{
    size_t end = strcspn(image, "@");
    size_t tag = end;
    while (tag > 0 && image[tag - 1] != ':' && image[tag - 1] != '/')
        tag--;
    bool tagged = tag > 0 && image[tag - 1] == ':';
    bool latest = tagged ? end - tag == strlen("latest") && text_starts(image + tag, "latest")
                         : end > 0 && !image[end];
    return latest ? "Always" : "IfNotPresent";
}

static bool is_default_text(const struct tree *object, const char *within, const char *key,
                            const char *text)
{
    if (!*text)
        return !is_any(key, kept_if_blank) || (is(key, "value") && !is(within, "options"));
    if (is(key, "imagePullPolicy") || (is(key, "pullPolicy") && is(within, "image"))) {
        const char *image = text_of(object, is(within, "image") ? "reference" : "image");
        return is(text, default_pull_policy(text_or(image, "")));
    }
    for (size_t i = 0; i < COUNT_OF(default_texts); i++)
        if (is(key, default_texts[i].key) &&
            (!default_texts[i].within || is(within, default_texts[i].within)))
            return is(text, default_texts[i].value);
    return false;
}

static bool is_default_number(const char *within, const char *key, int64_t number)
{
    if (is(key, "terminationGracePeriodSeconds"))
        return is(within, "spec") && number == DEFAULT_GRACE_SECONDS;
    for (size_t i = 0; i < COUNT_OF(default_numbers); i++)
        if (is(key, default_numbers[i].key))
            return number == default_numbers[i].value ||
                   (number == 0 && default_numbers[i].or_zero);
    return false;
}

/* 0.5, "0.5" and "500m" are one quantity. False for what is none, or too large to tell apart. */
static bool read_quantity(const struct tree *value, int64_t *thousandths)
{
    char digits[32];
    const char *text = tree_is_string(value) ? tree_string(value) : digits;
    if (tree_is_number(value))
        snprintf(digits, sizeof digits, "%.15g", tree_real(value));
    else if (!tree_is_string(value))
        return false;
    return quantity_read(text, true, thousandths) && *thousandths != INT64_MAX;
}

static uint64_t hash_value(const struct tree *value, const char *key);

static uint64_t hash_quantity(const struct tree *value)
{
    int64_t thousandths;
    return read_quantity(value, &thousandths) ? hash_number((uint64_t)thousandths + TREE_REAL)
                                              : hash_value(value, "");
}

static bool is_default(const struct tree *object, const char *within, const char *key,
                       const struct tree *value)
{
    int64_t divisor;
    if (is(key, "divisor"))
        return tree_is_null(value) || (read_quantity(value, &divisor) && divisor == 0);
    switch (value->type) {
    case TREE_NULL:
        return true;
    case TREE_FALSE:
        return is_any(key, dropped_if_false);
    case TREE_STRING:
        return is_default_text(object, within, key, tree_string(value));
    case TREE_INTEGER:
        return is_default_number(within, key, tree_integer(value));
    case TREE_ARRAY:
        return tree_length(value) == 0;
    default:
        return false;
    }
}

/* 0 if the member counts as absent. */
static uint64_t hash_field(const struct tree *object, const char *within, const char *key,
                           const struct tree *value)
{
    if (is_default(object, within, key, value))
        return 0;
    /* The server copies the account's name to its older spelling, and back. */
    if (is(key, "serviceAccount")) {
        if (*text_or(text_of(object, "serviceAccountName"), ""))
            return 0;
        key = "serviceAccountName";
    }
    bool is_quantity = is(key, "sizeLimit") || is(key, "divisor");
    uint64_t hash = is_quantity ? hash_quantity(value) : hash_value(value, key);
    if (tree_is_object(value) && hash == 0 &&
        (is_any(key, dropped_if_empty) || (is(key, "securityContext") && is(within, "spec"))))
        return 0;
    return hash_string(key, hash);
}

/* A sum, since the order of members means nothing. 0 for an object with none that counts. */
static uint64_t hash_object(const struct tree *object, const char *within)
{
    enum members_kind kind = is_any(within, maps_of_texts)        ? MEMBERS_TEXTS
                             : is_any(within, maps_of_quantities) ? MEMBERS_QUANTITIES
                                                                  : MEMBERS_FIELDS;
    uint64_t sum = 0;
    KEY_EACH(key, object) {
        const struct tree *value = VALUE_OF(key);
        if (kind == MEMBERS_FIELDS)
            sum += hash_field(object, within, key, value);
        else if (kind == MEMBERS_QUANTITIES)
            sum += hash_string(key, hash_quantity(value));
        else
            sum += hash_string(key, hash_value(value, ""));
    }
    return sum;
}

static uint64_t hash_value(const struct tree *value, const char *key)
{
    uint64_t hash = value->type;
    double real = tree_real(value);
    switch (value->type) {
    case TREE_OBJECT:
        return hash_object(value, key);
    case TREE_ARRAY:
        VALUE_EACH(element, value)
            hash = hash_number(hash_number(hash + 1) + hash_value(element, key));
        return hash;
    case TREE_STRING:
        return hash_bytes(tree_string(value), tree_string_size(value), hash);
    case TREE_INTEGER:
        return hash_number(hash_number((uint64_t)tree_integer(value)) + hash);
    case TREE_REAL:
        return hash_bytes(&real, sizeof real, hash);
    default:
        return hash_number(hash);
    }
}

uint64_t template_digest(const struct tree *template)
{
    return hash_object(template, "template") | 1;
}
