#!/bin/bash
#SBATCH --time=5:00:00
module purge
export PATH=$HOME/miniforge3/bin:$PATH
source activate analysis
export PYTHONPATH=$HOME/projects/learning:$PYTHONPATH
cd /scratch/ada/runs
python -c "
from model import data
x, y = data.load('../tables/growth.csv')
print(len(x), round(float(y.mean()), 6))"
