#!/bin/bash
#SBATCH --job-name=fit
#SBATCH --time=02:00:00
#SBATCH --mem-per-cpu=500M
module load R
Rscript fit.R
