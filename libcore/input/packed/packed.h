/* Compressed streams and archives, read in one pass and never written to disk.
 *
 * Each layer is a stream of its own, and is read to its last byte even where
 * nothing in it is wanted: checksums and directories come last, and damage can
 * make objects look like prose. So what was delivered from inside is sound only
 * once packed_read() has returned true for the outermost layer.
 */
#ifndef INPUT_PACKED_PACKED_H
#define INPUT_PACKED_PACKED_H

#include "input/reading.h"
#include "input/stream.h"

/* Takes any binary data, from a stream that nothing has been read from. */
bool packed_read(struct input_file *file, struct stream *stream);

#endif
