// test/sbatch-against-slurm.test.ts compares the rest with a real srun.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { srunCall } from './options.ts';
import { srunScript } from './script.ts';

const LAUNCHER = `sh -c 'for at in $(seq 0 $(($0 - 1))); do PMI_RANK=$at "$@"; done'`;

/** The options with which a process runs in a job of two tasks. */
function job(allocation = {}, env = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'intertie-test-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'srun'), srunScript({ cpus: 2, nodes: 1, ...allocation }), { mode: 0o755 });
  const variables = {
    PATH: `${cwd}:/usr/bin:/bin`,
    INTERTIE_STEPS: `${cwd}/steps`,
    SLURM_NTASKS: '2',
    SLURM_PROCID: '0',
  };
  return { cwd, env: { ...variables, ...env }, encoding: 'utf8' };
}

const run = (script, options = job()) => spawnSync('/bin/bash', ['--norc', '-c', script], options);
const sorted = (text) => text.trim().split('\n').sort();

test.each([
  ['its own copies', false, '', 2],
  ["a tag's launcher", false, LAUNCHER, 2],
  ['ranks', true, '', 1],
])(
  "with %s, it passes on the user's variables and stdin as they were",
  (_, hasRanks, INTERTIE_LAUNCHER, copies) => {
    const names = 'count value option per_node rank nodes step pid pids worst code'.split(' ');
    const env = { ...Object.fromEntries(names.map((name) => [name, name])), INTERTIE_LAUNCHER };
    const { stdout } = run(
      `echo in | srun -n 2 --mpi=none sh -c 'echo $${names.join(' $')} $(cat)'`,
      job({ hasRanks }, env),
    );
    expect(stdout).toBe(`${names.join(' ')} in\n`.repeat(copies));
  },
);

test('steps wait for CPUs', () => {
  const step = 'touch running.$$; sleep 0.1; ls running.* | wc -l; rm running.$$';
  const { stdout } = run(`for i in $(seq 6); do srun -n1 --exclusive sh -c '${step}' & done; wait`);
  expect(stdout).toMatch(/^([12]\n){6}$/);
});

test.each(['--exact', '--overlap'])('steps with %s run side by side', (option) => {
  expect(
    run(`mkfifo pipe; srun -n1 ${option} cat pipe & srun -n1 ${option} sh -c 'echo met >pipe'; wait`).stdout,
  ).toBe('met\n');
});

test('it ends while its stdin stays open', async () => {
  expect(await once(spawn('srun', ['true'], job()), 'close')).toEqual([0, null]);
});

test('each copy gets its share of the GPUs and of the threads', () => {
  const options = job(
    { cpus: 4, dividesThreads: true },
    { CUDA_VISIBLE_DEVICES: '4,5,6,7', OMP_NUM_THREADS: '4' },
  );
  const { stdout } = run(
    `srun --gpus-per-task=2 sh -c 'echo $CUDA_VISIBLE_DEVICES $OMP_NUM_THREADS'`,
    options,
  );
  expect(sorted(stdout)).toEqual(['4,5 2', '6,7 2']);
});

test.each([
  ['srun', 1],
  ['the whole task', -1],
])('SIGTERM to %s reaches each copy, whose final output is kept', async (_, sign) => {
  const copy = `trap 'echo saved; exit 3' TERM; echo up; while :; do sleep 0.1; done 2>/dev/null`;
  const srun = spawn('srun', ['-l', 'sh', '-c', copy], { ...job(), detached: true });
  onTestFinished(() => srun.exitCode === null && process.kill(-srun.pid, 'SIGKILL'));
  let said = '';
  srun.stdout.on('data', (text) => {
    said += text;
  });
  await expect.poll(() => sorted(said)).toEqual(['0: up', '1: up']);
  process.kill(sign * srun.pid, 'SIGTERM');
  expect(await once(srun, 'close')).toEqual([3, null]);
  expect(sorted(said)).toEqual(['0: saved', '0: up', '1: saved', '1: up']);
});

test.each(['--multi-prog', '--multi', '--task-prolog=x', '-lV', '-Y', '--ntask=1'])(
  'it refuses %s as the checker said',
  (option) => {
    const { status, stderr } = run(`srun ${option} true`);
    const { problem } = srunCall([option, 'true'], () => true);
    expect([status, stderr]).toEqual([255, `${problem.replace('srun', 'srun:')}\n`]);
  },
);
