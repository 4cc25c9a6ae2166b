// What forwarding is held against: the bare sandbox, and a tuned Slurm.
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { SlurmCluster } from '../slurm-cluster.mjs';
import { median, readProc, seconds } from './measure.mjs';

const SLURM = { starts: 5, tasks: 200, singles: 5 };

/** Tasks a second under xargs, in the very sandbox of a task that `run` keeps going at `site`. */
export async function bareSandboxRate(site, tasks, slots) {
  const isSandbox = (words) => words[0] === 'bwrap' && words.some((word) => word.startsWith(site.dir));
  let words;
  for (; !words; await sleep(50))
    words = readdirSync('/proc')
      .map((pid) => readProc(pid, 'cmdline').split('\0'))
      .find(isSandbox);
  const sandbox = words.slice(0, words.lastIndexOf('/bin/sh'));
  // Each bubblewrap would need a descriptor of its own for the system-call filter, so these go without.
  sandbox.splice(sandbox.indexOf('--seccomp'), 2);
  const script = `seq ${tasks} | xargs -P${slots} -n1 "$@" /bin/true`;
  return tasks / (await seconds(() => promisify(execFile)('sh', ['-c', script, 'sh', ...sandbox])));
}

/** Its speed varies between starts, so each figure is the median of several. */
export async function tunedSlurm(slots) {
  const [rates, latencies] = [[], []];
  for (let start = 0; start < SLURM.starts; start++) {
    const dir = mkdtempSync(join(tmpdir(), 'intertie-'));
    const cluster = await new SlurmCluster(dir).up('bench', [slots]);
    const completions = join(dir, 'log/completions');
    const run = (count) =>
      seconds(async () => {
        const ended = () => readFileSync(completions, 'utf8').split('\n').length;
        const before = ended();
        await cluster.command('sbatch', `--array=1-${count}`, '--output=/dev/null', '--wrap=/bin/true');
        while (ended() < before + count) await sleep(5);
      });
    try {
      const singles = [];
      for (let single = 0; single < SLURM.singles; single++) singles.push(await run(1));
      latencies.push(1000 * median(singles));
      rates.push(SLURM.tasks / (await run(SLURM.tasks)));
    } finally {
      await cluster.down();
      rmSync(dir, { recursive: true, force: true });
    }
  }
  return { rate: median(rates), latencyMs: median(latencies) };
}
