import argparse
import sys

import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--window", type=int)
window = parser.parse_args().window
bases = np.array(list("".join(line.strip() for line in sys.stdin if line[0] != ">")))
for at, share in enumerate(np.isin(bases, ["G", "C"]).reshape(-1, window).mean(axis=1)):
    print(at * window, f"{share:.4f}", sep="\t")
