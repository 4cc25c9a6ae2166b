#!/bin/bash
#SBATCH -c 2
#SBATCH --chdir=/home/ada/projects/learning/configs
#SBATCH -o ../logs/from-bashrc.out
source ~/.bashrc
conda activate analysis
python ../train.py --config base.json --out ../runs/from-bashrc
