#!/bin/bash
#SBATCH --array=1-3
#SBATCH --time=10:00:00
#SBATCH --output=logs/bootstrap-%a.out
module load R/4.2
Rscript --vanilla bootstrap.R $SLURM_ARRAY_TASK_ID
