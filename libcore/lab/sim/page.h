/* The report of a simulation: one HTML page that needs no script and loads nothing. */
#ifndef LAB_SIM_PAGE_H
#define LAB_SIM_PAGE_H

#include "base/buffer.h"
#include "lab/sim/simulate.h"

void page_write(struct buffer *out, const struct simulation_result *result);

#endif
