import { randomBytes } from 'node:crypto';
import { mkdirSync, rmdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { microsecondsOf } from '@intertie/common';

/** The time by the clock that dates files in this directory, which on a cluster is the file server's. */
export function fileSystemTimeUs(dir: string): number {
  const probe = join(dir, `clock-${randomBytes(6).toString('hex')}`);
  mkdirSync(probe);
  const { mtimeNs } = statSync(probe, { bigint: true });
  rmdirSync(probe);
  return microsecondsOf(mtimeNs);
}
