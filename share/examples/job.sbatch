#!/bin/sh
#SBATCH --job-name=wide --nodes=2 --ntasks-per-node=8 --mem=4G --time=1:00:00
srun app
