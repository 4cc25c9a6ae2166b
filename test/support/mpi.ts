import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { scratch } from './command.ts';

export const MPI_TAG = '[tags.mpich]\nlauncher = "mpiexec.mpich -n"\n';

/** Builds the example and submits it to `site`. Returns the job's id once every rank has the right sum. */
export async function runMpiExample(federation, site, ranks, { isCarried = false } = {}) {
  const cwd = scratch();
  execFileSync(
    'mpicc.mpich',
    ['-o', 'sum', fileURLToPath(new URL('../../examples/mpi/sum.c', import.meta.url))],
    { cwd },
  );
  const [files, program] = isCarried ? [`--carry ${cwd}`, `${cwd}/sum`] : ['--in sum', './sum'];
  const id = await federation.submit(`--sites ${site} --tasks ${ranks} --needs mpich ${files}`, program, cwd);
  const sum = (ranks * (ranks - 1)) / 2;
  await expect
    .poll(async () => (await federation.log(id, 0)).trim().split('\n').sort())
    .toEqual(Array.from({ length: ranks }, (_, rank) => `rank ${rank} of ${ranks}: the sum is ${sum}`));
  return id;
}
