import { realpathSync } from 'node:fs';
import { userInfo } from 'node:os';
import type { JobRequest } from '@intertie/api';
import { parseDuration } from '@intertie/common';
import {
  accountIn,
  allocationOf,
  COPY_DIR,
  type CopyLogs,
  type HomeReason,
  type SlurmSubmission,
  type SlurmTask,
  type TravelRules,
  tagsOf,
  undisturbedMs,
  type WaitingJob,
} from '@intertie/core';
import type { TracedRun } from '@intertie/protocol';
import { attempt } from 'es-toolkit';
import type { TreeSource } from '../../trees/tree-source.ts';
import type { TravelState } from '../state/travel-state.ts';
import { largestNode, slurmConfig } from './cluster-facts.ts';
import { environmentOf } from './environment.ts';
import { logsOf } from './logs.ts';
import { STEP_NAME, stepScript } from './srun.ts';
import { SCRIPT_NAME, startScript } from './start-script.ts';
import { ownTree, srunTrees } from './trees.ts';

const START_NAME = 'start';
const MAX_NAME_CHARS = 200;

export interface CopyOrder {
  state: TravelState;
  submission: SlurmSubmission;
  /** As it was before any shrinking. */
  task: SlurmTask;
  rules: TravelRules;
}

/** All of a copy but the user's files. */
export interface CopyPlan {
  request: Pick<
    JobRequest,
    'name' | 'command' | 'cpus' | 'gpus' | 'memoryBytes' | 'timeLimitMs' | 'tags' | 'umask' | 'traced'
  >;
  /** Read-only. */
  trees: TreeSource[];
  /** The real paths at which those trees put the stand-in for srun. */
  standIns: string[];
  workDir: string;
  logs: CopyLogs;
  /** Only variables that may leave. */
  env: Record<string, string>;
  script: string;
  arguments: string[];
}

/** Throws SlurmError if Slurm does not answer. */
export async function describeCopy({
  state,
  submission,
  task,
  rules,
}: CopyOrder): Promise<CopyPlan | HomeReason> {
  if (submission.keptHome) return submission.keptHome;
  const { script, ...inputs } = state.readInputs(submission.id);
  const job: WaitingJob = {
    inputs,
    task,
    config: await slurmConfig(),
    largestNode: await largestNode(task.fields.Partition?.split(',')[0] ?? ''),
  };
  const text = Buffer.from(script).toString();

  const allocation = allocationOf(job);
  if ('kind' in allocation) return allocation;
  const tags = tagsOf(job, rules);
  if ('kind' in tags) return tags;
  const logs = logsOf(job);
  if ('kind' in logs) return logs;
  const [, workDir] = attempt(() => realpathSync.native(task.fields.WorkDir ?? ''));
  if (!workDir) return { kind: 'cannot-mount', subject: task.fields.WorkDir };
  const slurmLimitMs = parseDuration(task.fields.TimeLimit ?? '');
  const timeLimitMs = slurmLimitMs && undisturbedMs(slurmLimitMs, inputs.options.signal);
  if (timeLimitMs !== undefined && timeLimitMs <= 0) return { kind: 'early-signal' };
  const variables = await environmentOf(job, allocation, text, rules);
  if ('kind' in variables) return variables;

  const { env } = variables;
  const { cpus, gpus, memoryMib } = allocation;
  const own = ownTree({
    [START_NAME]: startScript({ job, env, workDir, logs, hasGpus: gpus > 0, timeLimitMs: slurmLimitMs }),
    [SCRIPT_NAME]: script,
    [STEP_NAME]: stepScript(allocation, job.config),
  });
  const sruns = srunTrees(env.PATH);
  const request = {
    name: submission.name.slice(0, MAX_NAME_CHARS) || task.id,
    command: ['/bin/sh', `${COPY_DIR}/${START_NAME}`],
    cpus,
    gpus,
    memoryBytes: memoryMib * 2 ** 20 || undefined,
    timeLimitMs,
    tags,
    umask: inputs.umask,
    traced: accountOf(task, submission),
  };
  const standIns = sruns.map(({ path }) => path);
  return {
    request,
    trees: [own, ...sruns],
    standIns,
    workDir,
    logs,
    env,
    script: text,
    arguments: inputs.arguments,
  };
}

function accountOf({ fields }: SlurmTask, { scriptKey }: SlurmSubmission): TracedRun {
  const [user, group] = [accountIn(fields.UserId), accountIn(fields.GroupId)];
  const { homedir, shell } = userInfo();
  return {
    user: user.name,
    uid: user.id,
    group: group.name,
    gid: group.id,
    home: homedir,
    shell: shell || '/bin/sh',
    scriptKey,
  };
}
