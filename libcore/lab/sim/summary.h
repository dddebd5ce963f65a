/* What rm-sim prints once all its runs are over. */
#ifndef LAB_SIM_SUMMARY_H
#define LAB_SIM_SUMMARY_H

#include "cli/cli.h"
#include "lab/sim/simulate.h"

/* A record for each run. In a table, several runs are a row each, of this form. */
void summaries_write(struct output *output, const struct simulation_results *results);
extern const struct table_form TABLE_OF_RUNS;

#endif
