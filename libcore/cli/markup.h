/* Users' text in XML and HTML. */
#ifndef CLI_MARKUP_H
#define CLI_MARKUP_H

#include "base/base.h"

/* The text, safe as an element's content and as a quoted attribute. */
const char *markup_escaped(const char *text, struct arena *arena);

#endif
