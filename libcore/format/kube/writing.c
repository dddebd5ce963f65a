/* The objects that a scheduler sends to the API server, one on each line. */
#include "format/kube/volumes/volumes.h"

#include <ctype.h>
#include <inttypes.h>

/* An object's name has at most 253 bytes, and the server cuts no message. */
enum { EVENT_NAME_BYTES = 230, EVENT_MESSAGE_BYTES = 1024 };

static void write_type(struct buffer *out, const char *kind)
{
    jsonout_string(out, "apiVersion", "v1");
    jsonout_string(out, "kind", kind);
}

/* With the uid, the server refuses to touch a newer object of the same name. */
static void write_ref(struct buffer *out, const struct object_ref *ref)
{
    jsonout_string(out, "name", ref->name);
    if (ref->namespace)
        jsonout_string(out, "namespace", ref->namespace);
    if (ref->uid)
        jsonout_string(out, "uid", ref->uid);
    if (ref->version)
        jsonout_string(out, "resourceVersion", ref->version);
}

/* Leaves the object and its metadata open. */
static void begin_object(struct buffer *out, const char *kind, const struct object_ref *ref)
{
    jsonout_open(out, NULL, '{');
    write_type(out, kind);
    jsonout_open(out, "metadata", '{');
    write_ref(out, ref);
}

static void end_object(struct buffer *out)
{
    jsonout_close(out, '}');
    buffer_byte(out, '\n');
}

static void write_reference(struct buffer *out, const char *key, const char *kind,
                            struct object_ref ref)
{
    ref.version = NULL;
    jsonout_open(out, key, '{');
    write_type(out, kind);
    write_ref(out, &ref);
    jsonout_close(out, '}');
}

static struct object_ref pod_ref(const struct member *member)
{
    return (struct object_ref){member->namespace, member->name, member->uid, NULL};
}

void kube_write_binding(struct buffer *out, const struct member *member, const char *node)
{
    struct object_ref pod = pod_ref(member);
    begin_object(out, "Binding", &pod);
    jsonout_close(out, '}');
    write_reference(out, "target", "Node", (struct object_ref){.name = node});
    end_object(out);
}

void kube_write_choice(struct buffer *out, const struct volume_choice *choice)
{
    const struct object_ref *claim = &choice->claim->ref;
    if (choice->volume)
        begin_object(out, "PersistentVolume", &choice->volume->ref);
    else
        begin_object(out, "PersistentVolumeClaim", claim);
    jsonout_open(out, "annotations", '{');
    /* The first lets the controller free the volume again, should the claim bind to another. */
    if (choice->volume)
        jsonout_string(out, "pv.kubernetes.io/bound-by-controller", "yes");
    else
        jsonout_string(out, ANNOTATION_SELECTED_NODE, choice->node);
    jsonout_close(out, '}');
    jsonout_close(out, '}');
    if (choice->volume) {
        jsonout_open(out, "spec", '{');
        write_reference(out, "claimRef", "PersistentVolumeClaim", *claim);
        jsonout_close(out, '}');
    }
    end_object(out);
}

/* The same in every run, so that each pod has one Event. */
static const char *event_name(const struct member *member, struct arena *arena)
{
    int length = (int)strnlen(member->name, EVENT_NAME_BYTES);
    while (length > 0 && !isalnum((unsigned char)member->name[length - 1]))
        length--;
    return arena_format(arena, "%.*s.%016" PRIx64, length, member->name,
                        hash_string(member->uid, hash_string(member->name, 0)));
}

static const char *shortened(const char *message, struct arena *arena)
{
    size_t length = strnlen(message, EVENT_MESSAGE_BYTES);
    while (length > 0 && ((unsigned char)message[length] & 0xc0) == 0x80)
        length--;
    return arena_substring(arena, message, length);
}

void kube_write_event(struct buffer *out, const struct member *member,
                      const struct kube_event *event, struct arena *arena)
{
    struct buffer time = {0};
    time_format(&time, event->time);
    begin_object(out, "Event",
                 &(struct object_ref){member->namespace, .name = event_name(member, arena)});
    jsonout_close(out, '}');
    write_reference(out, "involvedObject", "Pod", pod_ref(member));
    jsonout_string(out, "type", event->refused ? "Warning" : "Normal");
    const char *waiting = event->for_devices ? "WaitingForDevices" : "WaitingForVolume";
    jsonout_string(out, "reason", event->refused ? "FailedScheduling" : waiting);
    jsonout_string(out, "message", shortened(event->message, arena));
    jsonout_open(out, "source", '{');
    jsonout_string(out, "component", event->scheduler);
    jsonout_close(out, '}');
    jsonout_string(out, "firstTimestamp", buffer_text(&time));
    jsonout_string(out, "lastTimestamp", buffer_text(&time));
    jsonout_integer(out, "count", 1);
    end_object(out);
    buffer_free(&time);
}
