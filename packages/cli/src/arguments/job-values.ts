// Parsers for the values of job options that #SBATCH lines and job files have too.
import type { IndexRange } from '@intertie/core';
import { InvalidArgumentError } from 'commander';

export interface TaskArray {
  indices: IndexRange[];
  concurrency?: number;
}

export function parseArray(text: string): TaskArray {
  const malformed = new InvalidArgumentError('Give indices as in 1-100, 0-90:10, 1,5,7-9 or 1-1000%50.');
  const [, list, limit] = /^([^%]+)(?:%([1-9]\d{0,8}))?$/.exec(text.replace(/\s+/g, '')) ?? [];
  if (!list) throw malformed;
  const indices = list.split(',').map((part): IndexRange => {
    const [, first, last = first, step = '1'] = /^(\d+)(?:-(\d+)(?::([1-9]\d{0,8}))?)?$/.exec(part) ?? [];
    if (!Number.isFinite(Number(last)) || Number(last) < Number(first)) throw malformed;
    return [Number(first), Number(last), Number(step)];
  });
  return { indices, concurrency: limit ? Number(limit) : undefined };
}

/** Parses NAME=VALUE. A name alone takes its value from the user's environment. */
export function variable(text: string, earlier: string[] = []): string[] {
  const [name = ''] = text.split('=');
  if (!/^[A-Za-z_]\w*$/.test(name))
    throw new InvalidArgumentError('Give NAME=VALUE, with a name of letters, digits and "_".');
  if (name !== text) return [...earlier, text];
  if (!Object.hasOwn(process.env, name))
    throw new InvalidArgumentError(`${name} is not set here. Give ${name}=VALUE.`);
  return [...earlier, `${name}=${process.env[name]}`];
}

export function jobIds(text: string, earlier: string[] = []): string[] {
  const ids = text.split(/[,:]/).map((id) => id.trim());
  if (ids.every((id) => /^\d{1,12}$/.test(id))) return [...earlier, ...ids];
  throw new InvalidArgumentError('Give the id that `intertie submit` printed, such as 12.');
}

export function jobName(text: string): string {
  if (text.length > 0 && text.length <= 200) return text;
  throw new InvalidArgumentError('Give a name of 1 to 200 characters.');
}
