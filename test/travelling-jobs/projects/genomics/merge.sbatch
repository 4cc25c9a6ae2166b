#!/bin/bash
#SBATCH --nodes=1 --ntasks=1 --cpus-per-task=2 --time=03:00:00
module load samtools
TMP=$(mktemp -d)
trap 'rm -rf $TMP' EXIT
cp /scratch/ada/bam/*.bam $TMP
cd $TMP
srun samtools merge -p --no-PG merged.bam kidney.bam liver.bam lung.bam
srun samtools view -c merged.bam
cp merged.bam ~/projects/genomics/
