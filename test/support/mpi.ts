import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { scratch } from './command.ts';

export const MPI_TAG = '[tags.mpich]\nlauncher = "mpiexec.mpich -n"\n';

/** Builds the example, runs it at `site`, and checks what every rank says. */
export async function expectMpiToRun(federation, site, ranks) {
  const cwd = scratch();
  execFileSync(
    'mpicc.mpich',
    ['-o', 'sum', fileURLToPath(new URL('../../examples/mpi/sum.c', import.meta.url))],
    { cwd },
  );
  const printed = await federation.ok(
    `run --sites ${site} --tasks ${ranks} --needs mpich --in sum -- ./sum`.split(' '),
    cwd,
  );
  const sum = (ranks * (ranks - 1)) / 2;
  expect(printed.trim().split('\n').sort()).toEqual(
    Array.from({ length: ranks }, (_, rank) => `rank ${rank} of ${ranks}: the sum is ${sum}`),
  );
}
