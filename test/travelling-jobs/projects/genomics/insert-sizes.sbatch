#!/bin/bash
#SBATCH --array=0-2
#SBATCH --cpus-per-task=2
#SBATCH --output=logs/inserts-%a.out
set -e
module load samtools
source /home/ada/miniforge3/bin/activate analysis
mapfile -t SAMPLES <samples.txt
SAMPLE=${SAMPLES[$SLURM_ARRAY_TASK_ID]}
mkdir -p results/inserts
samtools view -f 66 /scratch/ada/bam/$SAMPLE.bam | cut -f9 |
  python -c 'import sys, numpy; print(numpy.median(abs(numpy.loadtxt(sys.stdin))))' >results/inserts/$SAMPLE.txt
