/* Records for people to read: as aligned tables, or as test results. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "base/base.h"

#include <jansson.h>

/* A cell is made only where the record has the column's key. A column with no cell is left out. */
struct table_column {
    const char *title;
    const char *key; /* `a.b` reaches into an object; NULL gives the whole record */
    void (*cell)(struct buffer *out, const json_t *value);
    bool right; /* aligned to the right */
};

struct table_form {
    const char *key;                    /* it shows the records that have this key */
    const struct table_column *columns; /* the last has no title */
    bool tree;                          /* the first column nests by each record's `depth` */
    bool is_prose;                      /* on a terminal, each cell is a line, and has no title */
    const char *omits;                  /* the key of details that it leaves out, or NULL */
};

/* Appends `records`, which are JSON lines, as tables. Each takes the first of `forms`, which end
 * with NULL, that suits it, and neighbours of one form share a table. A record that none suits is
 * shown as a line for each field. */
void table_render(struct buffer *out, struct slice records, const struct table_form *const *forms);

/* The same tables in Markdown, under a heading that gives `verdict` unless that is NULL. A command
 * needs only to name `markdown` among its formats. */
void markdown_render(struct buffer *out, struct slice records,
                     const struct table_form *const *forms, const char *verdict);

/* Appends them as a whole JUnit report, with a test case for each. */
void junit_render(struct buffer *out, struct slice records, bool eventually);

/* Parses the first of the lines, and steps past it; NULL at the end. The caller releases it. */
json_t *records_next(struct slice *records);

/* Any value: text as it is, the elements of an array apart by commas, `-` for null. */
void cell_plain(struct buffer *out, const json_t *value);
void cell_time(struct buffer *out, const json_t *value);
void cell_duration(struct buffer *out, const json_t *value);
void cell_bytes(struct buffer *out, const json_t *value);
void cell_amount(struct buffer *out, const char *resource, const json_t *value);
/* An array of names. */
void cell_hostlist(struct buffer *out, const json_t *value);
/* An array of reasons, with their amounts or their counts of nodes. */
void cell_reasons(struct buffer *out, const json_t *reasons);
/* A whole record: its placement, error or message, and what else is worth a remark. */
void cell_remarks(struct buffer *out, const json_t *record);
/* A whole plan: "lose zone=a". */
void cell_plan_title(struct buffer *out, const json_t *plan);
/* One of the options of `room`. */
void cell_option(struct buffer *out, const json_t *option);

extern const struct table_form TABLE_OF_ANSWERS, TABLE_OF_EVENTS;
/* Each shows the list that any record has under its `key`, as a table below that record. The last
 * has no key. */
extern const struct table_form TABLES_OF_DETAILS[];

#endif
