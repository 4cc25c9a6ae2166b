#!/bin/bash
#SBATCH -J anova
#SBATCH -n 1
#SBATCH -t 0-05:00
module load R
mkdir -p anova && cd anova
echo 'anova(lm(height ~ group, read.csv("../../../../../scratch/ada/tables/growth.csv")))' >anova.R
R CMD BATCH --no-timing --quiet anova.R
