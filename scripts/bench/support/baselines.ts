// What forwarding is compared with: the bare sandbox, and a tuned Slurm.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { allProcesses, readProc } from '@intertie/common';
import { execa } from 'execa';
import { withCleanup } from '../../support/cleanup.ts';
import { SlurmCluster } from '../../support/slurm-cluster.ts';
import { until } from '../../support/until.ts';
import { median, medianOf, seconds } from './measure.ts';

const SLURM = { starts: 5, tasks: 200, singles: 5 };

/** Tasks a second under xargs, in a copy of the sandbox of a task that is running at the site. */
export async function bareSandboxRate(siteDir: string, tasks: number, slots: number): Promise<number> {
  const findSandbox = (): string[] =>
    allProcesses()
      .map(({ pid }) => readProc(pid, 'cmdline').split('\0'))
      .find((words) => words[0] === 'bwrap' && words.some((word) => word.startsWith(siteDir))) ?? [];
  await until(() => findSandbox().length > 0, { what: 'a task runs' });
  const words = findSandbox();
  const sandbox = words.slice(0, words.lastIndexOf('/bin/sh'));
  // Each bubblewrap would need a descriptor of its own for the system-call filter, so these go without.
  sandbox.splice(sandbox.indexOf('--seccomp'), 2);
  const xargs = [`-P${slots}`, '-n1', ...sandbox, '/bin/true'];
  return tasks / (await seconds(() => execa('xargs', xargs, { input: '1\n'.repeat(tasks) })));
}

/** Slurm's speed varies between starts, so each figure is the median of several. */
export async function tunedSlurm(slots: number): Promise<{ rate: number; latencyMs: number }> {
  const rates: number[] = [];
  const latencies: number[] = [];
  while (rates.length < SLURM.starts) {
    const cluster = new SlurmCluster(mkdtempSync(join(tmpdir(), 'intertie-')));
    const starting = cluster.up('bench', [slots]);
    await withCleanup(
      async () => {
        await starting;
        latencies.push(1000 * (await medianOf(SLURM.singles, () => arraySeconds(cluster, 1))));
        rates.push(SLURM.tasks / (await arraySeconds(cluster, SLURM.tasks)));
      },
      async () => {
        // A start that fails has taken its daemons down.
        await (await starting.catch(() => undefined))?.down();
        rmSync(cluster.dir, { recursive: true, force: true });
      },
    );
  }
  return { rate: median(rates), latencyMs: median(latencies) };
}

function arraySeconds(cluster: SlurmCluster, tasks: number): Promise<number> {
  const before = cluster.completions().length;
  return seconds(async () => {
    await cluster.command('sbatch', `--array=1-${tasks}`, '--output=/dev/null', '--wrap=/bin/true');
    await until(() => cluster.completions().length >= before + tasks, { everyMs: 5, timeoutMs: 600_000 });
  });
}
