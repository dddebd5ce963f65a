/* What helm says on stdout above a chart's manifests, in the words of helm 3 and 4. */
#include "input/layers.h"

#include <fnmatch.h>

/* No line that tells of a failure is here, so that one is still refused. */
static const char *const anywhere[] = {
    "Pulled: ?*",
    "Digest: sha[0-9]*:*",
    "Warning: chart media type * is deprecated",
    "WARNING: Verification not found for *",
    "Login Succeeded",
    "Signed by: *",
    "Using Key With Fingerprint: *",
    "Chart Hash Verified: *",
    /* --dependency-update */
    "Getting updates for unmanaged Helm repositories...",
    "Hang tight while we grab the latest from your chart repositories...",
    "...Successfully got an update from the *",
    "...Unable to get an update from the *",
    "Update Complete. *",
    "Repository from local path: *",
    "Saving * charts",
    "Dependency * did not declare a repository. *",
    "Archiving * from repo *",
    "Downloading * from repo *",
    "Already downloaded * from repo *",
    "Deleting outdated charts",
    /* upgrade --dry-run */
    "Release \"*\" does not exist. Installing it now.",
    "Release \"*\" has been upgraded. Happy Helming!",
    NULL,
};

/* These could be YAML, and count only directly below one of helm's lines. */
static const char *const below[] = {
    "",
    "\t[!\t {[\"#]*", /* why a repository gave no update */
    "[! \t#{[]* contains an underscore.",
    "OCI artifact references (e.g. tags) *",
    "storing semantic versions, *",
    "an underscore (_) in chart version tags *",
    "a plus (+) when pulling from a registry.",
    "LAST DEPLOYED: *",
    "NAMESPACE: *",
    "STATUS: *",
    "REVISION: *",
    "DESCRIPTION: *",
    "TEST SUITE: *",
    "HOOKS:",
    "MANIFEST:",
    NULL,
};

enum { LINE_MOST = 1024 };

static bool matches(const char *const *patterns, const char *line)
{
    while (*patterns && fnmatch(*patterns, line, FNM_NOESCAPE) != 0)
        patterns++;
    return *patterns != NULL;
}

/* Copies the line that starts `from` bytes ahead, and gives the start of the next; 0 if it has no
 * end. */
static size_t peek_line(struct stream *stream, size_t from, char line[LINE_MOST])
{
    size_t end = from + stream_copy_line(stream, from, line, LINE_MOST);
    end += stream_peek(stream, end) == '\r';
    return stream_peek(stream, end) == '\n' ? end + 1 : 0;
}

/* A dry run's heading, unlike a key NAME of someone's YAML. */
static bool opens_release(struct stream *stream, const char *line, size_t next)
{
    char second[LINE_MOST];
    return text_starts(line, "NAME: ") && peek_line(stream, next, second) &&
           text_starts(second, "LAST DEPLOYED: ");
}

bool helm_skip(struct input_file *file, struct stream *stream)
{
    bool skipped = false;
    for (size_t crossed = 0; crossed <= LIMIT_OBJECT_BYTES; skipped = true) {
        /* A request in JSON is answered without waiting for the end of its line. */
        int first = stream_peek(stream, 0);
        if (skipped ? first == '{' || first == '[' : !helm_may_start(first))
            break;
        char line[LINE_MOST];
        size_t next = peek_line(stream, 0, line);
        bool release = next && opens_release(stream, line, next);
        if (!next || !(release || matches(anywhere, line) || (skipped && matches(below, line))))
            break;
        file->dry_run |= release;
        stream->at += next;
        crossed += next;
    }
    return skipped;
}

bool helm_refuse_notes(struct input_file *file, struct stream *stream)
{
    if (!file->dry_run || !stream_starts(stream, "NOTES:"))
        return true;
    return file_fail(file, stream_line(stream, stream->at),
                     "a chart's notes are free text, with no end that can be told; give helm "
                     "--hide-notes, or use helm template");
}
