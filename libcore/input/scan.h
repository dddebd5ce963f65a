/* The scan for JSON structure: where each token starts, found 64 bytes at a time.
 *
 * A token is one of {}[]:, or the first byte of a string, a number or a word. The scan also
 * checks the inside of strings, so that nothing need look at one that is skipped.
 */
#ifndef INPUT_SCAN_H
#define INPUT_SCAN_H

#include "base/base.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a scan may load past the end of its text, and store past its last token. */
enum { SCAN_BLOCK = 64 };

/* What one piece of text hands on to the next. Zeroed, it stands before a value. */
struct json_scan {
    uint64_t in_string; /* all ones or all zeros */
    uint64_t escaping;  /* 1 after a backslash that escapes */
    uint64_t in_word;   /* 1 after a byte of a number or a word */
    unsigned hex_owed;  /* digits that a \u escape still lacks */
    /* A control character or a bad escape in a string, at which the scan has stopped. */
    bool faulty;
    uint32_t fault;
};

/* Stores the offsets of the tokens in [from, to) of `text`, and returns their count.
 * The text may be cut into pieces anywhere. */
typedef size_t scan_function(struct json_scan *scan, const char *text, uint32_t from, uint32_t to,
                             uint32_t *offsets);

/* For a level that this processor has. All give the same results. */
scan_function *scan_for(enum cpu_level level);

#endif
