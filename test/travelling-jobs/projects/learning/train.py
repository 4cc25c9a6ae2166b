import argparse
import json
import logging
from pathlib import Path

import numpy as np

from model import data, descent

parser = argparse.ArgumentParser()
parser.add_argument("--config", default=Path(__file__).parent / "configs" / "base.json")
parser.add_argument("--rate", type=float, default=0.01)
parser.add_argument("--out", type=Path)
args = parser.parse_args()
config = json.loads(Path(args.config).read_text())

args.out.mkdir(parents=True, exist_ok=True)
logging.basicConfig(filename=args.out / "train.log", level=logging.INFO, format="%(message)s")
weights = descent.fit(*data.load(config["data"]), args.rate, config["epochs"])
logging.info("slope %.6f, offset %.6f", *weights)
np.save(args.out / "weights.npy", weights)
print("saved to", args.out)
