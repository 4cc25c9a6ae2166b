// Each script runs under a real sbatch and at a partner, and must print and write the same.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { SlurmCluster } from '../scripts/support/slurm-cluster.ts';
import { scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const NAMES = `JOB_NAME NTASKS NPROCS NTASKS_PER_NODE CPUS_PER_TASK CPUS_ON_NODE MEM_PER_NODE MEM_PER_CPU NNODES
  JOB_NUM_NODES NODEID PROCID LOCALID GTIDS STEP_ID STEP_NUM_TASKS JOB_PARTITION JOB_ACCOUNT ARRAY_TASK_ID`;
const SHOW = `echo ${NAMES.replace(/(\w+)\s*/g, '$1=$${SLURM_$1-unset} ')}`;
const VARIABLES = `${SHOW}\nsrun sh -c '${SHOW}'`;

const SCRIPTS = {
  'variables with no request': ['', VARIABLES],
  'variables of tasks': ['-n 2 -c 2 --mem-per-cpu=100 -A lab -J fit', VARIABLES],
  'variables of nodes': ['-N 2 --ntasks-per-node=2 --mem=300', VARIABLES],
  'the number of copies': [
    '-N 2 -c 2',
    'try srun echo a; try srun -c1 echo b; try srun -N1 echo c; try srun -ln1 echo d; try srun -n5 echo e; try srun -On5 echo f',
  ],
  stdin: [
    '-n 2',
    'seq 2 >in; try srun -l cat <in; seq 3 4 | try srun -l -i1 cat; try srun -i none cat <in; try srun -li in cat',
  ],
  'output files': [
    '-n 2',
    `both='echo out $SLURM_PROCID; echo err >&2'
echo old | tee one two >three
srun -o '%x-%s-%2t-%%' sh -c "$both"; srun -lo one -e two sh -c "$both"; srun --open-mode=append -o three printf 'x\\n'
try srun -o 1 sh -c "$both"; try srun -o missing/file true # intertie: ok`,
  ],
  'the environment': [
    '--export=ALL',
    `export A=1 B=2; count() { echo counted; }; export -f count
for list in NONE A,C=3 ALL,A=5,C=3; do srun --export=$list /bin/sh -c 'echo $0: $A $B $C' $list; done
srun bash -c count`,
  ],
  "sbatch's --export": ['--export=A=1', `export B=2; srun /bin/sh -c 'echo A=$A B=$B'`],
  'programs and exit codes': [
    '-n 2',
    `mkdir sub; printf '#!/bin/sh\\necho mine\\n' >sub/mine; chmod +x sub/mine
try srun -D sub mine; try srun absent; try srun sh -c 'exit $((SLURM_PROCID + 3))'; rm -r sub`,
  ],
  '--kill-on-bad-exit': [
    '-n 2',
    `srun -K sh -c '[ $SLURM_PROCID = 1 ] && exit 3; exec sleep 600' 2>/dev/null || echo failed`,
  ],
  'steps that wait for CPUs': [
    '-n 2',
    `for i in 1 2 3; do srun -Q -n1 sh -c 'mkdir alone && sleep 0.2 && rmdir alone && echo alone' & done; wait`,
  ],
};

/** The real srun says this whenever the step before it is slow to give its CPUs back. */
const STEP_WAITED = /^srun: (Job \d+ step creation .*retrying.*|Step created for job \d+)\n/gm;

describe.skipIf(!inject('slurm'))('beside a real Slurm', () => {
  const net = new Federation();
  let cluster: SlurmCluster;
  beforeAll(async () => {
    await net.up([1, 4]);
    cluster = await new SlurmCluster(join(net.root, 'slurm')).up('c', [4, 4]);
  });
  afterAll(async () => {
    await cluster?.down();
    await net.down();
  });

  /** Copies run side by side, so the order of lines says nothing. */
  const linesOf = (path) => readFileSync(path, 'utf8').replace(STEP_WAITED, '').split('\n').sort();
  const filesIn = (dir) =>
    Object.fromEntries(readdirSync(dir).map((name) => [name, linesOf(join(dir, name))]));

  test.each(Object.entries(SCRIPTS))('%s', async (_, [options, body]) => {
    const script = `#!/bin/bash\n#SBATCH -o log -p main ${options}\ntry() { "$@" 2>/dev/null; echo "$* gave $?"; }\n${body}\n`;
    const [home, away] = [scratch({ 'job.sh': script }), scratch({ 'job.sh': script })];
    await Promise.all([
      cluster.command('sbatch', `--chdir=${home}`, join(home, 'job.sh')),
      net.ok(['run', '-n', '--sites', 'b', 'job.sh'], away),
    ]);
    await expect.poll(() => cluster.command('squeue', '-h')).toBe('');
    expect(filesIn(home).log.length).toBeGreaterThan(1);
    expect(filesIn(away)).toEqual(filesIn(home));
  });
});
