// The run's jobs: what their tasks do, and what each must therefore produce.
import { createHash } from 'node:crypto';
import type { BlobInfo, FileEntry, JobRequest } from '@intertie/api';
import { type JobPlan, LEASE_MS } from './plan.ts';

/** The tag that makes the task log visible inside a sandbox. */
export const TASK_LOG_TAG = 'task-log';
const SHARED_INPUT_BYTES = 100_000;
/** In each job that has a task of this index, that task outlasts a lease. */
const LONG_TASK_INDEX = 20;
/** A command that meets a full disk fails, and a site cannot tell that from a bug. */
const RETRIES = 3;

/**
 * The script reads its attempt's key from the name of its directory, which a sandbox shows only among the mounts. The output
 * depends on both inputs, and on a number that no other run has.
 */
const SCRIPT = `log=$1 task=$2 seconds=$3
[ "$INTERTIE_TASK_INDEX" = ${LONG_TASK_INDEX} ] && seconds=${(1.5 * LEASE_MS) / 1000}
place=$PWD
[ "$place" = /task ] && place=$(grep ' /task ' /proc/self/mountinfo)
place=\${place%/work*}
attempt=\${place##*/}
read -r nonce </proc/sys/kernel/random/uuid
echo "started $attempt $task $INTERTIE_SITE" >"$log"
sleep "$seconds"
if echo "$nonce" >out && sha256sum shared own >>out; then
  echo "succeeded $attempt $task $nonce" >"$log"
else
  echo "failed $attempt $task" >"$log"
  exit 1
fi`;

export function blobOf(content: Buffer): BlobInfo {
  return { hash: createHash('sha256').update(content).digest('hex'), bytes: content.length };
}

export function taskNameOf({ name }: JobPlan, index: number | '{index}'): string {
  return `${name}/${index}`;
}

export function tasksOf(job: JobPlan): string[] {
  return Array.from({ length: job.tasks }, (_, index) => taskNameOf(job, index));
}

function sharedInputOf(jobName: string): Buffer {
  return Buffer.alloc(SHARED_INPUT_BYTES, `${jobName}\n`);
}

function ownInputOf(task: string): Buffer {
  return Buffer.from(`${task}\n`);
}

export function inputsOf(job: JobPlan): Buffer[] {
  return [sharedInputOf(job.name), ...tasksOf(job).map(ownInputOf)];
}

/** The hash of the right output, worked out with no help from the task but its nonce. */
export function rightOutputOf(task: string, nonce: string): string {
  const [shared, own] = [sharedInputOf(task.slice(0, task.indexOf('/'))), ownInputOf(task)].map(blobOf);
  return blobOf(Buffer.from(`${nonce}\n${shared?.hash}  shared\n${own?.hash}  own\n`)).hash;
}

function fileOf(path: string, content: Buffer): FileEntry {
  return { path, content: blobOf(content), executable: false };
}

export function requestOf(job: JobPlan, taskLogPath: string): JobRequest {
  return {
    name: job.name,
    command: ['sh', '-c', SCRIPT, 'task', taskLogPath, taskNameOf(job, '{index}'), String(job.taskMs / 1000)],
    indices: [[0, job.tasks - 1, 1]],
    tags: [TASK_LOG_TAG],
    atMostOnce: job.atMostOnce,
    retries: job.atMostOnce ? 0 : RETRIES,
    inputs: [fileOf('shared', sharedInputOf(job.name))],
    taskInputs: tasksOf(job).map((task) => ({ files: [fileOf('own', ownInputOf(task))] })),
    outputs: ['out'],
  };
}
