/* Bytes to documents: files, pipes, folders and archives; JSON and YAML.
 *
 * Fill a `struct input_handler` and call input_read(), which hands it each
 * document in turn. In the handler, make a `struct fields` over the document,
 * take values with the field_*() functions, and look at `failed` once.
 *
 * The content decides the format. Lists and graphs are never held whole: their
 * elements arrive one by one, and then the envelope, with those arrays empty.
 *
 * A document's values are read-only and live in an arena. Each true, false and
 * null is a value of its own, so json_equal() does not work on them. jansson is
 * otherwise as usual, in a callback too: what json_loads() or json_dumps() makes
 * is the caller's to release. Its allocations never fail (see base/memory.h).
 */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "input/documents.h"
#include "input/fields.h"
#include "input/reads.h"
#include "input/trees.h"

#endif
