#!/bin/bash
#SBATCH --array=0-3%2
#SBATCH --time=08:00:00
#SBATCH -o logs/sweep_%A_%a.out
#SBATCH -e logs/sweep_%A_%a.err

eval "$(/home/ada/miniforge3/bin/conda shell.bash hook)"
conda activate analysis
RATES=(0.001 0.003 0.01 0.02)
RATE=${RATES[$SLURM_ARRAY_TASK_ID]}
srun python train.py --rate $RATE --out /scratch/$USER/runs/sweep/rate-$RATE
