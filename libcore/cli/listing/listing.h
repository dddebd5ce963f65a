/* rm-list: its options, and the parts of its output that have files of their own. */
#ifndef CLI_LISTING_LISTING_H
#define CLI_LISTING_LISTING_H

#include "cli/program.h"

struct listing_options {
    struct strings files;        /* these go with `kinds` */
    struct load_options cluster; /* if it has files, they stand in for the state */
    struct list_terms terms;     /* without `selector` and `by` */
    const char *selector;
    struct strings by;      /* each is labels apart by commas */
    struct strings columns; /* the same */
    const char *sort_by;
};

/* Prints the resources to ask kubectl for, as one word. */
bool listing_kinds(struct cli *cli, const struct strings *files, struct error *error);
bool listing_run(struct cli *cli, const struct listing_options *options, struct error *error);

/* The labels of `by` and `columns` get columns, where the rows have labels. */
const struct table_form *const *listing_tables(enum listing listing, const struct strings *by,
                                               const struct strings *columns, struct arena *arena);

/* Sorts JSON lines by a field, which `path` names as kubectl's --sort-by does; after a `-`, in
 * reverse. Equal ones keep their order. It fails if there are records and none has the field. */
bool records_sort(struct buffer *records, const char *path, struct error *error);

/* Fails if two of the node labels would get one name in Prometheus. */
bool metrics_check_labels(const struct strings *by, struct arena *arena, struct error *error);
/* Appends Prometheus's text exposition format. */
void metrics_write(struct buffer *out, const struct metrics *metrics);

#endif
