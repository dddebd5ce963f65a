/* Bytes to documents: files, pipes, folders and archives; JSON and YAML.
 *
 * Fill a `struct input_handler` and call input_read(), which hands it each
 * document in turn. In the handler, make a `struct fields` over the document,
 * take values with the field_*() functions, and look at `failed` once.
 *
 * The content decides the format. Lists and graphs are never held whole: their
 * elements arrive one by one, and then the envelope, with those arrays empty.
 *
 * A document's values are read-only and live in an arena.
 */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "input/documents.h"
#include "input/embedded.h"
#include "input/fields.h"
#include "input/reads.h"
#include "input/trees.h"

#endif
