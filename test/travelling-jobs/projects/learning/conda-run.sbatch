#!/bin/bash
#SBATCH -c 2
~/miniforge3/bin/conda run -n analysis python train.py --rate 0.005 --out runs/conda-run
