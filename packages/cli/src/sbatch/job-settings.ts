import { parseDuration } from '@intertie/common';
import { InvalidArgumentError } from 'commander';
import type { JobOptions } from '../arguments/job-options.ts';
import { jobIds, jobName, parseArray, variable } from '../arguments/job-values.ts';
import { duration } from '../arguments/values.ts';
import type { Directives } from './directives.ts';
import type { Notify } from './script-error.ts';

const NO_ENVIRONMENT =
  'Your environment does not travel. Name each variable that the job needs, as in #INTERTIE --env A.';

/** Converts the directives that correspond to options of `submit`. */
export function settingsOf(directives: Directives, notify: Notify): JobOptions {
  const userEnv = directives.get('get-user-env');
  if (userEnv) notify(userEnv.line, NO_ENVIRONMENT);
  return {
    array: directives.read('array', (text) => parseArray(text.replace(/^\[(.*)\]/, '$1').replace(/%0$/, ''))),
    timeLimitMs: directives.read('time', timeLimit),
    name: directives.read('job-name', jobName),
    env: directives.read('export', (text, line) => exported(text, (notice) => notify(line, notice))),
    atMostOnce: directives.get('requeue')?.option.name === 'no-requeue' || undefined,
    ...directives.read('dependency', dependencies),
  };
}

function timeLimit(text: string): number | undefined {
  return /^(unlimited|infinite|-1)$/i.test(text) || parseDuration(text) === 0 ? undefined : duration(text);
}

function exported(list: string, notify: (text: string) => void): string[] {
  // Commas inside quotes belong to the value.
  return (list.match(/(?:"[^"]*"|'[^']*'|[^,])+/g) ?? []).flatMap((item) => {
    if (/^all$/i.test(item)) notify(NO_ENVIRONMENT);
    if (/^(all|none|nil)$/i.test(item)) return [];
    if (!/^\w+$/.test(item) || Object.hasOwn(process.env, item))
      return variable(item.replace(/^(\w+=)(["'])(.*)\2$/s, '$1$3'));
    notify(`${item} is not set here, so it is not exported.`);
    return [];
  });
}

function dependencies(list: string): Pick<JobOptions, 'after' | 'afterAny'> {
  if (list.includes('?'))
    throw new InvalidArgumentError('"?" is not supported: a job waits for all that it names.');
  const after: string[] = [];
  const afterAny: string[] = [];
  for (const item of list.split(',')) {
    // In Slurm an id alone means afterany.
    const [, kind = 'afterany', ids = ''] = /^(?:([a-z]+):?)?(.*)$/s.exec(item.toLowerCase()) ?? [];
    if (kind !== 'afterok' && kind !== 'afterany')
      throw new InvalidArgumentError(`${kind} is not supported. Use afterok or afterany.`);
    (kind === 'afterok' ? after : afterAny).push(...jobIds(ids));
  }
  return { after, afterAny };
}
