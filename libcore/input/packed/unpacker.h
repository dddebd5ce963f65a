/* libarchive over one layer of a stream.
 *
 * libarchive passes over what it does not recognise, between entries and after
 * the last. So it is fed copies, and the stream keeps every byte that it has not
 * consumed, for the caller to look at after unpacker_catch_up().
 */
#ifndef INPUT_PACKED_UNPACKER_H
#define INPUT_PACKED_UNPACKER_H

#include "input/packed/libraries.h"
#include "input/packed/private.h"

struct unpacker {
    struct input_file *file;
    struct stream *packed;
    struct archive *archive;
    struct buffer piece;
    size_t given; /* bytes of the stream that libarchive has had */
    /* Of the current entry, or NULL if that is no regular file. */
    const char *path;
    /* Its name whatever it is, and its target if it is a symbolic link. */
    const char *name;
    const char *target;
};

/* `formats` ends with NULL, and `filter` may be NULL. unpacker_end() follows whatever this returns,
 * and `unpacker` must not move until then. */
bool unpacker_begin(struct unpacker *unpacker, struct input_file *file, struct stream *stream,
                    const char *filter, const char *const *formats);
void unpacker_end(struct unpacker *unpacker);

/* False, with no error set, if the data is in none of the formats or cannot be read. */
bool unpacker_open(struct unpacker *unpacker);
/* 1 at an entry, 0 at the end, or -1 with the error set. */
int unpacker_next(struct unpacker *unpacker);
/* The current entry's data, as a stream's `read`. */
ssize_t unpacker_read(void *source, char *into, size_t room, struct error *error);
/* Moves the stream's `at` to the first byte that libarchive has not consumed. Gives its offset. */
size_t unpacker_catch_up(struct unpacker *unpacker);
/* With libarchive's last message. Returns false. */
bool unpacker_fail(struct unpacker *unpacker);

#endif
