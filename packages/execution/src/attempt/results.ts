import { formatSize, sizeOf } from '@intertie/common';
import { bareOutcome, type Launch } from '@intertie/core';
import { type BlobStore, collectOutputs } from '@intertie/files';
import { LIMITS, type Outcome } from '@intertie/protocol';
import type { Inputs } from '../inputs/inputs.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { AttemptDir } from '../spool/attempt-dir.ts';
import type { GivenTree } from '../tracing/given-files.ts';
import { loggedIncompatibility } from './logged-incompatibility.ts';
import { collectTrace } from './traced-copy.ts';

/** A task that ended for one of these causes has left no useful outputs. */
const NOTHING_TO_COLLECT: Outcome['cause'][] = ['disk-limit', 'evicted', 'setup-failed', 'vanished'];

interface EndedTask {
  launch: Launch;
  dir: AttemptDir;
  runtime: Runtime;
  /** How the command ended. A missing or oversized output may still turn a success into a failure. */
  ending: Outcome;
  inputs: Inputs;
  /** Only a traced task has these. */
  trees: GivenTree[] | undefined;
}

/** Puts an ended task's logs and outputs in `blobStore`, and returns its outcome. It is safe to repeat. */
export async function collectResults(
  task: EndedTask,
  maxBytes: number,
  blobStore: BlobStore,
): Promise<Outcome> {
  const { launch, dir, runtime, ending, inputs, trees } = task;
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
  Object.assign(outcome, loggedIncompatibility(launch, dir, outcome));

  if (!NOTHING_TO_COLLECT.includes(outcome.cause)) {
    const request = {
      workDir: dir.path('work'),
      patterns: launch.outputs,
      taskDir: runtime.workDirOf(dir),
      exact: launch.exactOutputs === true,
      before: await inputs.initialFiles(dir),
      maxBytes: maxBytes - logBytes,
    };
    const { outputs, problem, skipped } = trees
      ? await collectTrace({ dir, ending, trees, maxBytes: request.maxBytes }, blobStore)
      : await collectOutputs(request, blobStore);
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
