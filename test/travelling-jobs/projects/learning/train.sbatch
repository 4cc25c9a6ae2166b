#!/bin/bash
#SBATCH --job-name=train
#SBATCH --cpus-per-task=2
#SBATCH --mem=2G
#SBATCH --time=12:00:00
#SBATCH --output=logs/train_%j.log

source ~/miniforge3/etc/profile.d/conda.sh
conda activate analysis

echo "Job $SLURM_JOB_ID started on $(hostname) at $(date)"
python -u train.py --config configs/base.json --out runs/base
