// What conda has recorded in an environment: the machines that its packages need, and the variables that it sets.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { THIS_PLATFORM, UserError } from '@intertie/common';
import { type Abi, compareVersions } from '@intertie/protocol';
import { attempt, partition, pick } from 'es-toolkit';
import * as z from 'zod';
import { holdsSecret } from '../files/credentials.ts';
import { remembered } from '../files/user-cache.ts';
import type { Environment } from './environment.ts';
import { namesIn } from './local-files.ts';

const SUBDIRS: Record<string, string> = {
  'linux-x64': 'linux-64',
  'linux-arm64': 'linux-aarch64',
  'linux-ppc64': 'linux-ppc64le',
};
/** `conda env config vars unset` leaves this value behind. */
const UNSET = '***unset***';

const packageRecord = z.object({
  name: z.string(),
  subdir: z.string().nullish(),
  depends: z.array(z.string()).nullish(),
});
const variables = z.record(z.string(), z.coerce.string());
const state = z.object({ env_vars: variables.default({}) });

/** The highest C library and CPU level that a package asks for. Throws if a package is for another platform. */
export function abiOfPackages({ label, prefix }: Environment): Abi {
  // A record lists all of its package's files, so those of a large environment are slow to read.
  const paths = jsonFilesIn(join(prefix, 'conda-meta'));
  const versions = paths.map((path) => ({ path, ...pick(statSync(path), ['size', 'ctimeMs']) }));
  const records = remembered(`conda records 1 ${JSON.stringify(versions)}`, () =>
    paths.map((path) => readRecord(path, packageRecord)),
  );
  const foreign = records.find(
    ({ subdir }) => subdir && subdir !== 'noarch' && subdir !== SUBDIRS[THIS_PLATFORM],
  );
  if (foreign) {
    const cause = `its package ${foreign.name} is for ${foreign.subdir}, and tasks from here run on ${THIS_PLATFORM}`;
    throw new UserError(`${label}: ${cause}. Make the environment on Linux, and submit from that machine.`);
  }
  const depends = records.flatMap(({ depends }) => depends ?? []);
  const highest = (pattern: RegExp): string | undefined =>
    depends
      .flatMap((spec) => pattern.exec(spec)?.[1] ?? [])
      .sort(compareVersions)
      .at(-1);
  const glibc = highest(/^__glibc\s*>=\s*(\d+\.\d+)/);
  const level = highest(/^(?:__archspec .*x86_64_v|_x86_64-microarch-level\s*>=\s*)([2-4])\b/);
  return { libc: glibc && `glibc-${glibc}`, cpuLevel: level && `x86-64-v${level}` };
}

type Variable = [name: string, value: string];

/** Those of packages come first, so that the user's own, from `conda env config vars`, win. */
export function condaVariables(prefix: string): { open: Variable[]; secretNames: string[] } {
  const ofPackages = jsonFilesIn(join(prefix, 'etc/conda/env_vars.d')).map((path) =>
    readRecord(path, variables),
  );
  const meta = join(prefix, 'conda-meta');
  const own = namesIn(meta).includes('state') ? readRecord(join(meta, 'state'), state).env_vars : {};
  const all: Record<string, string> = Object.assign({}, ...ofPackages, own);
  const isSet = ([name, value]: Variable): boolean => /^[A-Za-z_]\w*$/.test(name) && value !== UNSET;
  const [secret, open] = partition(Object.entries(all).filter(isSet), (variable) =>
    holdsSecret(variable.join('=')),
  );
  return { open, secretNames: secret.map(([name]) => name) };
}

function jsonFilesIn(directory: string): string[] {
  return namesIn(directory).flatMap((name) => (/^[^.].*\.json$/.test(name) ? join(directory, name) : []));
}

function readRecord<Value>(path: string, schema: z.ZodType<Value>): Value {
  const text = readFileSync(path, 'utf8');
  const [, record] = attempt(() => schema.parse(JSON.parse(text)));
  if (record) return record;
  throw new UserError(`${path} is damaged. Mend it, or make the environment again.`);
}
