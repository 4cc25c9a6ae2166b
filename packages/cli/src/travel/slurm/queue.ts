// Lists the user's jobs with one call of squeue.

import { randomBytes } from 'node:crypto';
import { parseDuration } from '@intertie/common';
import type { IndexRange, QueueEntry } from '@intertie/core';
import { chunk, zipObject } from 'es-toolkit';
import { runSlurm, SlurmError } from './run-slurm.ts';

/** What a user may change in a waiting job, and a copy would not have. Splitting an array changes none of it. */
const REQUEST_FIELDS = [
  'Name',
  'NumCPUs',
  'NumTasks',
  'MinMemory',
  'TimeLimit',
  'tres-per-node',
  'Partition',
  'Account',
  'QOS',
  'Feature',
  'ReqNodes',
  'Licenses',
  'Reservation',
  'WorkDir',
  'RestartCnt',
] as const;

const FIELDS = [
  'ArrayJobID',
  'ArrayTaskID',
  'State',
  'Reason',
  'Dependency',
  'PriorityLong',
  'StartTime',
  'EligibleTime',
  'TimeUsed',
  ...REQUEST_FIELDS,
] as const;
type Row = Record<(typeof FIELDS)[number], string>;

const CLOCK_SLACK_MS = 5_000;
const ENDED =
  /^(COMPLETED|FAILED|CANCELLED|TIMEOUT|DEADLINE|OUT_OF_MEMORY|PREEMPTED|NODE_FAIL|BOOT_FAIL|REVOKED)$/;
/** Any other reason is a rule that the job must obey wherever it runs, such as a limit of its account. */
const LACKS_RESOURCES = /^(None|Resources|Priority|Nodes required for job|ReqNodeNotAvail|NodeDown)/;

/** Includes the jobs that ended in the last few minutes. */
export async function listQueue(): Promise<QueueEntry[]> {
  // No name or path can hold this.
  const separator = `|${randomBytes(8).toString('hex')}|`;
  const format = FIELDS.map((field) => `${field}:${separator}`).join(',');
  const options = [`--user=${process.getuid?.()}`, '--all', '--states=all', '--noheader'];
  return readQueue(await runSlurm('squeue', [...options, `--Format=${format}`]), separator);
}

function readQueue(text: string, separator: string): QueueEntry[] {
  const values = text.split(separator).slice(0, -1);
  const rows = chunk(values, FIELDS.length).map((row) => zipObject([...FIELDS], row));
  // The agent takes a job that is not listed to have ended, so it must not guess.
  if (values.length % FIELDS.length !== 0 || (rows.length === 0 && /^\d/m.test(text)))
    throw new SlurmError('squeue listed the jobs in an unknown form');
  return rows.map(entryOf);
}

function entryOf(row: Row): QueueEntry {
  const [indices = '', throttle] = row.ArrayTaskID.split('%');
  return {
    // Before it come the end of the last line, and whatever a site's own wrapper prints.
    slurmId: row.ArrayJobID.replace(/.*\n/s, ''),
    tasks: indices === 'N/A' ? undefined : indices.split(',').map(rangeOf),
    throttle: Number(throttle) || undefined,
    name: row.Name,
    workDir: row.WorkDir,
    state: row.State,
    phase: phaseOf(row),
    reason: row.Reason,
    restartCount: Number(row.RestartCnt),
    cpus: Number.parseInt(row.NumCPUs, 10),
    timeLimitMs: durationOf(row.TimeLimit),
    ranMs: durationOf(row.TimeUsed) ?? 0,
    startsAt: timeOf(row.StartTime),
    eligibleAt: timeOf(row.EligibleTime),
    request: JSON.stringify(REQUEST_FIELDS.map((field) => row[field])),
  };
}

function phaseOf({ State, Reason, Dependency, PriorityLong, EligibleTime }: Row): QueueEntry['phase'] {
  if (ENDED.test(State)) return 'ended';
  if (State !== 'PENDING') return /HOLD|SPECIAL_EXIT|REQUEUED/.test(State) ? 'blocked' : 'running';
  if (PriorityLong === '0' || !/^(\(null\))?$/.test(Dependency)) return 'blocked';
  if (Reason === 'BeginTime') return 'deferred';
  // Slurm keeps this reason after the limit has ceased to apply, so the agent counts an array's tasks itself.
  if (Reason === 'JobArrayTaskLimit') return 'waiting';
  if (!LACKS_RESOURCES.test(Reason)) return 'blocked';
  const eligibleAt = timeOf(EligibleTime);
  if (eligibleAt === undefined) return 'unexamined';
  // After a change of the start time, the old reason stays until Slurm's next pass. A slow clock here only delays a copy.
  return eligibleAt > Date.now() + CLOCK_SLACK_MS ? 'deferred' : 'waiting';
}

/** Parses "3", "1-9" or "1-9:2". */
function rangeOf(text: string): IndexRange {
  const [first = 0, last = first, step = 1] = text.split(/[-:]/).map(Number);
  return [first, last, step];
}

function timeOf(text: string): number | undefined {
  return /^\d+$/.test(text) ? 1000 * Number(text) : undefined;
}

function durationOf(text: string): number | undefined {
  return /^[\d:-]+$/.test(text) ? parseDuration(text) : undefined;
}
