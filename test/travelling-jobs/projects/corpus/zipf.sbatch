#!/bin/bash
#SBATCH --job-name=zipf
#SBATCH --time=06:00:00
#SBATCH --output=logs/%x_%j.out
#SBATCH --error=logs/%x_%j.err
. $HOME/miniforge3/etc/profile.d/conda.sh
conda activate $HOME/miniforge3/envs/analysis
python zipf.py corpus.ini
conda deactivate
