/* Slurm: the texts of scontrol as a cluster, and batch scripts as requests. */
#ifndef FORMAT_SLURM_SLURM_H
#define FORMAT_SLURM_SLURM_H

#include "format/slurm/notation.h"

#endif
