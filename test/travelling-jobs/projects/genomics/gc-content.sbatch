#!/bin/bash
#SBATCH --job-name=gc
#SBATCH --cpus-per-task=2
#SBATCH --output=logs/gc.%j.txt

module load samtools
source ~/miniforge3/etc/profile.d/conda.sh
conda activate analysis

samtools faidx /scratch/ada/ref/genome.fa chr1:1-20000 | python scripts/gc.py --window 5000 >gc.tsv
