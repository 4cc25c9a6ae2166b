#!/home/ada/miniforge3/envs/analysis/bin/python
#SBATCH --cpus-per-task=2
#SBATCH --output=logs/interpreter.out
import multiprocessing
import os

import numpy as np


def largest_eigenvalue(seed):
    matrix = np.random.default_rng(seed).normal(size=(40, 40))
    return round(float(np.linalg.eigvalsh(matrix + matrix.T)[-1]), 6)


with multiprocessing.Pool(int(os.environ["SLURM_CPUS_PER_TASK"])) as pool:
    print(pool.map(largest_eigenvalue, range(6)))
