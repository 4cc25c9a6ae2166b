import numpy as np


def load(path):
    table = np.loadtxt(path, delimiter=",", skiprows=1, usecols=(0, 2))
    return table[:, 0], table[:, 1]
