import collections
import configparser
import glob
import json
import os
import sys

import numpy as np

settings = configparser.ConfigParser()
settings.read(sys.argv[1])
counts = collections.Counter()
for path in glob.glob(os.path.expanduser(settings["corpus"]["pattern"])):
    counts.update(open(path).read().split())
ranked = sorted(counts.values(), reverse=True)
slope, _ = np.polyfit(np.log(np.arange(1, len(ranked) + 1)), np.log(ranked), 1)

report = settings["corpus"]["report"]
with open(report + ".tmp", "w") as partial:
    json.dump({"words": len(ranked), "slope": round(slope, 6)}, partial)
os.replace(report + ".tmp", report)
print("fitted", len(ranked), "words", file=sys.stderr)
