#!/bin/bash
#SBATCH -c 2 -t 3:00:00
set -e
module load gcc
RUN=/scratch/$USER/runs/walk_$SLURM_JOB_ID
mkdir -p $RUN
cp -r $SLURM_SUBMIT_DIR/src $RUN
cd $RUN
gcc -O3 -march=native -o walk src/main.c src/walk.c -lm
for steps in 100 200 400; do ./walk $steps; done >distances.dat
rm -r src
