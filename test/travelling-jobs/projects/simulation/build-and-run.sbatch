#!/bin/bash
#SBATCH --job-name=walk
#SBATCH --nodes=1
#SBATCH --cpus-per-task=2
#SBATCH --time=24:00:00
#SBATCH --output=logs/%x.%j.out
module load gcc/12
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
make && time ./build/walk 5000 >walk.txt
