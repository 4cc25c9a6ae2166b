// Reads and changes one Slurm job, or one task of an array, through scontrol.

import type { SlurmTask } from '@intertie/core';
import { runSlurm, SlurmError } from './run-slurm.ts';

/** Slurm takes a start time in the past as its own present, whatever this machine's clock says. */
const PAST = Date.UTC(2001, 0);
const UNKNOWN_JOB = /Invalid job id|not found/;
/** A job's name is the user's text, and ends where the last lines of this form begin. */
const FIRST_LINE = /^(JobId=.*?) JobName=(.*)\n( {3}UserId=[^\n]*\n {3}Priority=.*)$/s;
/** Each of these has a line to itself, and a value that may hold spaces, "=" and line ends. */
const TEXT_FIELD = /^(Command|WorkDir|\w*Comment|Std(Err|In|Out)|Extra|SubmitLine)=/;

/** `id` is such as "123" or "123_4", and never that of a whole array. Undefined if Slurm has forgotten it. */
export async function showTask(id: string): Promise<SlurmTask | undefined> {
  try {
    const fields = readFields(await runSlurm('scontrol', ['--all', 'show', 'job', id]));
    return { id, restartCount: Number(fields.Restarts), fields };
  } catch (error) {
    if (error instanceof SlurmError && UNKNOWN_JOB.test(error.message)) return undefined;
    throw error;
  }
}

/** Slurm applies the fields in their order. Throws SlurmError if it refuses one. */
export async function updateTask(id: string, fields: Record<string, string | number>): Promise<void> {
  const settings = Object.entries(fields).map(([name, value]) => `${name}=${value}`);
  await runSlurm('scontrol', ['update', `JobId=${id}`, ...settings]);
}

/** Like `showTask`, but first gives a task of an array a job id of its own, which waiting tasks lack. */
export async function splitOff(id: string): Promise<SlurmTask | undefined> {
  const task = await showTask(id);
  if (task?.fields.JobState !== 'PENDING' || task.fields.JobId !== task.fields.ArrayJobId) return task;
  // Any update splits it off, and this one changes nothing else.
  await updateTask(id, { Requeue: task.fields.Requeue ?? 1 });
  return showTask(id);
}

/** With no `until`, the tasks may start at once. */
export function setStartTime(ids: string[], until = PAST): Promise<void> {
  return updateTask(ids.join(','), { StartTime: new Date(until).toISOString().slice(0, 19) });
}

/** Parses what `scontrol show job` prints for one job. */
export function readFields(text: string): Record<string, string> {
  const [, ids, name = '', rest] = FIRST_LINE.exec(text.replace(/\n\s*$/, '')) ?? [];
  if (!ids || !rest) throw new SlurmError('scontrol described a job in an unknown form');
  const fields: Record<string, string> = { ...pairsIn(ids), JobName: name };
  for (const line of rest.trimStart().split(/\n {3}(?=[A-Z][\w/:]*=)/)) {
    const [, field] = TEXT_FIELD.exec(line) ?? [];
    // The real paths come after any line of a comment that looks like one, and the real numbers before.
    if (field) fields[field] = line.slice(field.length + 1);
    else for (const [key, value] of Object.entries(pairsIn(line))) fields[key] ??= value;
  }
  return fields;
}

function pairsIn(line: string): Record<string, string> {
  const pairs = line.trimEnd().split(/ (?=[A-Z][\w/:]*=)/);
  return Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
}
