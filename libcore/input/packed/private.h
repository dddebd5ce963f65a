/* The readers of each kind of layer, and what they share. */
#ifndef INPUT_PACKED_PRIVATE_H
#define INPUT_PACKED_PRIVATE_H

#include "input/packed/packed.h"

bool gzip_read(struct input_file *file, struct stream *stream);
/* `filter` is libarchive's name of the compression. */
bool compressed_read(struct input_file *file, struct stream *stream, const char *filter);
bool zip_read(struct input_file *file, struct stream *stream);
/* tar and cpio. Any other data is refused, or passed over. */
bool tar_read(struct input_file *file, struct stream *stream);

/* Both read `inner` to its end: the contents of a compressed file, with that many layers taken
 * off; and those of an archive's member, which has no `path` if it is not a regular file. */
bool packed_read_contents(struct input_file *file, int layers, struct stream *inner);
bool packed_read_member(struct input_file *archive, const char *path, struct stream *inner);

/* Whether only zeros are left, as tapes and blocked writers add them. */
bool packed_expect_end(struct input_file *file, struct stream *stream);
/* Returns false. An error of the stream itself is left standing. `detail` may be NULL. */
bool packed_fail(struct input_file *file, const struct stream *stream, const char *detail);
bool packed_fail_layers(struct input_file *file);

#endif
