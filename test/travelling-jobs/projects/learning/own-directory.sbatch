#!/bin/bash
#SBATCH -c 2
#SBATCH -o logs/own-directory.out
HERE=$(dirname "$(scontrol show job "$SLURM_JOB_ID" | awk -F= '/Command=/ { print $2 }')")
source ~/miniforge3/bin/activate analysis
python "$HERE/train.py" --out "$HERE/runs/own-directory"
