#!/bin/bash
#SBATCH -J align-all
#SBATCH -c 2
#SBATCH -t 2:00:00
#SBATCH --array=1-3
#SBATCH -o logs/align_%A_%a.log
set -euo pipefail

source config.sh
module load bwa samtools

SAMPLE=$(sed -n "${SLURM_ARRAY_TASK_ID}p" samples.txt)
echo "Aligning $SAMPLE on $(hostname) at $(date)"
mkdir -p results/aligned
bwa mem -R "@RG\tID:$SAMPLE\tSM:$SAMPLE" "$REF" "$READS/${SAMPLE}_1.fq.gz" "$READS/${SAMPLE}_2.fq.gz" >results/aligned/$SAMPLE.sam
samtools sort -o results/aligned/$SAMPLE.bam results/aligned/$SAMPLE.sam
rm results/aligned/$SAMPLE.sam
