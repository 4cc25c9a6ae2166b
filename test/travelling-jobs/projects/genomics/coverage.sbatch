#!/bin/bash
#SBATCH -c 2
#SBATCH -o logs/coverage.out
source /opt/apps/lmod.sh
ml samtools
cd $SLURM_SUBMIT_DIR
. ./config.sh
for bam in $BAMS/*.bam; do
  echo "$(basename $bam .bam) $($SAMTOOLS_HOME/bin/samtools depth -b regions.bed $bam | awk '{ sum += $3 } END { print sum / NR }')"
done | tee coverage.txt
