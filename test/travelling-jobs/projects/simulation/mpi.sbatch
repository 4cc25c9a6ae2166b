#!/bin/bash
#SBATCH -N 1
#SBATCH -n 2
#SBATCH -t 04:00:00
#SBATCH -o logs/mpi.out
module load gcc
mpicc.mpich -o ranks src/ranks.c
mpirun.mpich -np $SLURM_NTASKS ./ranks
