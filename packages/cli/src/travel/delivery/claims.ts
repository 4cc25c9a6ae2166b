import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from 'es-toolkit';
import type { TravelState } from '../state/travel-state.ts';
import { CLAIMED_BY_JOB, claimsDir } from './layout.ts';

export interface Claim {
  taskId: string;
  restartCount: number;
  holder: 'job' | 'agent';
  /** When it was taken, by the file system's clock. For the job, that is when it started. */
  at: number;
}

/** A missing directory is empty. */
export function namesIn(dir: string): string[] {
  return attempt(() => readdirSync(dir))[1] ?? [];
}

/** With `taskIds`, only those tasks' claims are read, since an array may have thousands. */
export function readClaims(state: TravelState, submissionId: string, taskIds?: ReadonlySet<string>): Claim[] {
  const dir = claimsDir(state, submissionId);
  const names = namesIn(dir).filter((name) => taskIds?.has(name.replace(/\..*/, '')) ?? true);
  return names.flatMap((name) => attempt(() => readClaim(dir, name))[1] ?? []);
}

function readClaim(dir: string, name: string): Claim {
  const [taskId = '', restartCount] = name.split('.');
  const holder = readlinkSync(join(dir, name)) === CLAIMED_BY_JOB ? 'job' : 'agent';
  return { taskId, restartCount: Number(restartCount), holder, at: lstatSync(join(dir, name)).mtimeMs };
}
