#!/bin/bash
#SBATCH -c 2
#SBATCH -o logs/chain.out
module load samtools
samtools view -c /scratch/ada/bam/lung.bam >lung.count
sbatch --quiet -t 5 -o logs/chained.out --wrap 'cat lung.count'
