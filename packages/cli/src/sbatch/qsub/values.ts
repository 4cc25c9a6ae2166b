// Values that PBS and Grid Engine write alike, in the form that sbatch takes.
import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { InvalidArgumentError } from 'commander';
import type { QsubOptions } from './dialect.ts';

/** qsub reads a bare number as seconds and Slurm reads it as minutes, so this returns MINUTES:SECONDS. */
export function timeLimit(text: string): string {
  if (/^infinity$/i.test(text)) return '0';
  if (!/^(\d{0,9}:){0,3}\d{0,9}(\.\d+)?$/.test(text) || !/\d/.test(text))
    throw new InvalidArgumentError('Give hours, minutes and seconds, as in 12:30:00.');
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = text.split(':').map(Number).reverse();
  const total = Math.ceil(((days * 24 + hours) * 60 + minutes) * 60 + seconds);
  return `${Math.floor(total / 60)}:${String(total % 60).padStart(2, '0')}`;
}

/** qsub reads a bare number as bytes, unlike Slurm, which reads mebibytes. The unit "w" is a word of 8 bytes. */
export function bytesOf(text: string): number {
  const [, amount, prefix = '', unit = ''] = /^(\d{1,15}(?:\.\d+)?)([kmgt]?)([bw]?)$/i.exec(text) ?? [];
  if (amount === undefined) throw new InvalidArgumentError('Give a size, such as 4gb or 500M.');
  const power = prefix ? 'kmgt'.indexOf(prefix.toLowerCase()) + 1 : 0;
  return Number(amount) * 1024 ** power * (/w/i.test(unit) ? 8 : 1);
}

export function mebibytes(bytes: number): string {
  return `${Math.ceil(bytes / 2 ** 20)}M`;
}

/** The value of -r, which says whether the job may be run again. */
export function requeueDirective(text: string): Record<string, string> {
  if (/^(y|yes|n|no)$/i.test(text)) return { [/^y/i.test(text) ? 'requeue' : 'no-requeue']: '' };
  throw new InvalidArgumentError('Give y or n.');
}

export function refuseOtherDirectory(path: string): undefined {
  if (posix.resolve(path) !== process.cwd())
    throw new InvalidArgumentError('Remove it, and submit from that directory.');
}

export function translateVariables(options: QsubOptions): void {
  const lists: string[] = [];
  options.each(['-v', '-V'], (list) => {
    lists.push(list.replace(/,\s+/g, ',') || 'ALL');
    return undefined;
  });
  const all = lists.join(',');
  options.each(['-v', '-V'], () => ({ export: all }));
}

export interface LogNaming {
  /** The stream that gets both stdout and stderr, if they are joined. */
  joined: 'o' | 'e' | undefined;
  /** The dialect's placeholders, as sbatch writes them. */
  placeholders: Record<string, string>;
  /** What follows the job's id in the name of a log that the script does not name. */
  suffix: string;
}

export function translateLogs(options: QsubOptions, { joined, placeholders, suffix }: LogNaming): void {
  const patternOf = (stream: 'o' | 'e'): string => {
    const unnamed = `%x.${stream}%A${suffix}`;
    const path = options.last(`-${stream}`)?.replace(/^[\w.-]*:/, '');
    if (!path) return unnamed;
    const pattern = path
      .replaceAll('%', '%%')
      .replace(/\$\{(\w+)\}|\$(\w+)|\^\w+\^/g, (whole, braced, plain) => {
        const name = braced ?? plain ?? whole;
        return Object.hasOwn(placeholders, name) ? (placeholders[name] ?? whole) : whole;
      });
    return path.endsWith('/') || existsSync(`${path}/`) ? posix.join(pattern, unnamed) : pattern;
  };
  const logs: Record<string, string> = joined
    ? { output: patternOf(joined) }
    : { output: patternOf('o'), error: patternOf('e') };
  options.each(['-o', '-e'], () => logs);
}
