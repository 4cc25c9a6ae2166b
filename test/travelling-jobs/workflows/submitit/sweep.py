import numpy as np
import submitit


def norm(size):
    print("size", size)
    return float(np.linalg.norm(np.full(size * size, 2.0)))


executor = submitit.AutoExecutor(folder="logs/%j")
executor.update_parameters(timeout_min=240, cpus_per_task=2)
jobs = [executor.submit(norm, 1), *executor.map_array(norm, [2, 3])]
print("norms", *[job.result() for job in jobs])
