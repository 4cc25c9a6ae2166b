// What the real sbatch would have inherited from the caller, where Node.js has changed it or cannot hold it.
import { isUtf8 } from 'node:buffer';
import { spawnSync } from 'node:child_process';
import { fstatSync, readFileSync } from 'node:fs';
import { attempt } from 'es-toolkit';

/** The limits that can change what a job does, by their names in prlimit(1) and in /proc. */
const LIMIT_LABELS = {
  as: 'address space',
  cpu: 'cpu time',
  data: 'data size',
  fsize: 'file size',
  nofile: 'open files',
  stack: 'stack size',
};

export function softLimitsOf(pid: number): Record<string, string> {
  const text = attempt(() => readFileSync(`/proc/${pid}/limits`, 'utf8'))[1] ?? '';
  return Object.fromEntries(
    Object.entries(LIMIT_LABELS).flatMap(([name, label]) => {
      const [, soft] = new RegExp(`^Max ${label} +(\\w+)`, 'm').exec(text) ?? [];
      return soft ? [[name, soft]] : [];
    }),
  );
}

/** Node.js raises its limit on open files as it starts, and sbatch would pass that on to the job. */
export function restoreFileLimit(): void {
  const { nofile } = softLimitsOf(process.ppid);
  if (nofile && nofile !== softLimitsOf(process.pid).nofile)
    spawnSync('prlimit', [`--pid=${process.pid}`, `--nofile=${nofile}:`], { stdio: 'ignore' });
}

/** Node.js replaces any bytes of its arguments and variables that are not UTF-8. */
export function isCallUtf8(): boolean {
  return ['cmdline', 'environ'].every(
    (file) => attempt(() => isUtf8(readFileSync(`/proc/self/${file}`)))[1] ?? true,
  );
}

/** A shell sets "_" to the program that it starts. */
export function environmentFor(sbatch: string): Record<string, string> {
  return { ...process.env, ...('_' in process.env && { _: sbatch }) } as Record<string, string>;
}

/** The descriptors that the words name, as in `sbatch <(make-script)` or --export-file=3. */
export function namedDescriptors(words: string[]): number[] {
  const named = /(?:\/dev\/fd\/|\/proc\/self\/fd\/|--export-file[= ])(\d{1,3})\b/g;
  const numbers = [...words.join(' ').matchAll(named)].map(([, number]) => Number(number));
  return numbers.filter((number) => number > 2 && attempt(() => fstatSync(number))[0] === null);
}
