/* Exclusive topologies: the affinity that the webhooks of JobSet and LeaderWorkerSet add.
 *
 * Their labels are SHA-1 digests. Held room must have the very value that its pods will have, or it
 * would repel them.
 */
#include "format/kube/kinds/roles.h"

#include <sha1.h>

const char *exclusive_key(struct arena *arena, const char *first, const char *second)
{
    const char *text = qualified(arena, first, second);
    return SHA1Data((const uint8_t *)text, strlen(text),
                    arena_alloc(arena, SHA1_DIGEST_STRING_LENGTH, 1));
}

void template_make_exclusive(struct arena *arena, struct template *template, const char *topology,
                             const char *label, bool everywhere)
{
    static const struct selector every_namespace = {0};
    struct requirement own =
        filter_label_is(arena, label, labels_get(&template->traits.labels, label)).requirement;
    struct peer_term near = {topology, .namespace_selector = everywhere ? &every_namespace : NULL};
    if (!everywhere)
        *LIST_PUSH(arena, &near.namespaces) = template->traits.namespace;
    struct peer_term apart = near;
    *LIST_PUSH(arena, &near.selector) = own;
    own.relation = RELATION_NOT_IN;
    *LIST_PUSH(arena, &apart.selector) = (struct requirement){label, .relation = RELATION_EXISTS};
    *LIST_PUSH(arena, &apart.selector) = own;
    *LIST_PUSH(arena, &template->role.attracts) = near;
    *LIST_PUSH(arena, &template->traits.repels) = apart;
}

bool template_lacks_label(const struct template *template, const char *prefix)
{
    LIST_EACH(entry, &template->unchecked)
        if (text_starts(*entry, "label ") && text_starts(*entry + strlen("label "), prefix))
            return true;
    return false;
}
