import { formatSize, sizeOf } from '@intertie/common';
import { bareOutcome, type Launch } from '@intertie/core';
import type { BlobStore } from '@intertie/files';
import { collectOutputs } from '@intertie/files';
import { LIMITS, type Outcome } from '@intertie/protocol';
import type { Inputs } from '../inputs/inputs.ts';
import type { AttemptDir } from '../spool/attempt-dir.ts';

/** After these, what lies in the directory is of no use to anyone. */
const NOTHING_TO_COLLECT: Outcome['cause'][] = ['disk-limit', 'evicted', 'setup-failed', 'vanished'];

export interface Finished {
  launch: Launch;
  /** How the command ended. Its outputs have yet to be judged. */
  ending: Outcome;
  dir: AttemptDir;
  /** Its working directory, as the task knew it. */
  taskDir: string;
  inputs: Inputs;
  isIsolated: boolean;
  maxBytes: number;
}

/** Puts a finished attempt's logs and outputs on `shelf`, and says how it ended. Safe to repeat. */
export async function collectResults(
  { launch, ending, dir, taskDir, inputs, isIsolated, maxBytes }: Finished,
  blobStore: BlobStore,
): Promise<Outcome> {
  const [stdoutBytes, stderrBytes] = [await sizeOf(dir.path('stdout')), await sizeOf(dir.path('stderr'))];
  if (ending.exitCode !== undefined && (stdoutBytes === undefined || stderrBytes === undefined)) {
    return bareOutcome('bad-result', "the site could not write the task's log");
  }
  const logBytes = (stdoutBytes ?? 0) + (stderrBytes ?? 0);
  if (logBytes > maxBytes)
    return bareOutcome('disk-limit', `the limit is ${formatSize(maxBytes)}, logs included`);
  const outcome = {
    ...ending,
    stdout: stdoutBytes ? await blobStore.importFile(dir.path('stdout')) : undefined,
    stderr: stderrBytes ? await blobStore.importFile(dir.path('stderr')) : undefined,
  };

  if (!NOTHING_TO_COLLECT.includes(outcome.cause)) {
    const harvest = {
      workDir: dir.path('work'),
      patterns: launch.outputs,
      taskDir,
      exact: launch.exactOutputs === true,
      before: await inputs.before(dir, isIsolated),
      maxBytes: maxBytes - logBytes,
    };
    const { outputs, problem, skipped } = await collectOutputs(harvest, blobStore);
    outcome.outputs = outputs;
    if (outcome.cause === 'completed') {
      if (skipped.length > 0) {
        const remark = `left behind, as special files or links that cannot travel: ${JSON.stringify(skipped.slice(0, 10))}`;
        outcome.detail = [outcome.detail, remark].filter(Boolean).join('; ');
      }
      Object.assign(outcome, problem);
      outcome.detail = outcome.detail.slice(0, LIMITS.detailChars);
    }
  }
  if (outcome.outputs || outcome.stdout || outcome.stderr) await blobStore.sync();
  return outcome;
}
