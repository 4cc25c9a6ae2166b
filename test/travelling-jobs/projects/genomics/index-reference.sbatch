#!/bin/bash -l
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --time=1-00:00:00

module load bwa
WORK=/scratch/$USER/runs/index
mkdir -p $WORK && cd $WORK
ln -sf ../../ref/genome.fa ref.fa
bwa index ref.fa
ls
