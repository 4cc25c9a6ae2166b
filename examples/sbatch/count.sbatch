#!/bin/bash
#SBATCH --job-name=motifs
#SBATCH --partition=short --account=genomics
#SBATCH --array=1-4
#SBATCH -c 1 --mem=200M -t 10
#SBATCH --output=logs/%x-%a.out

set -e
module load grep

MOTIFS=ref/motifs.txt
SAMPLE=samples/${SLURM_ARRAY_TASK_ID}.txt

echo "Searching $SAMPLE"
srun grep -c -f "$MOTIFS" "$SAMPLE" > "results/${SLURM_ARRAY_TASK_ID}.count"
