import { writeFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { abiIn } from '@intertie/common';
import type { EndRecords, JobHandle, Submission, SubmitAnswer } from '@intertie/core';
import { bareOutcome, inputsOfLaunch, totalBytes } from '@intertie/core';
import type { Cause, FileSet, Outcome } from '@intertie/protocol';
import { noop } from 'es-toolkit';
import type { Logger } from 'pino';
import type { Attempt } from '../attempt/attempt.ts';
import { endingOf, hadSucceededAtStop } from '../attempt/ending.ts';
import type { GuestDiskMonitor } from '../attempt/guest-disk-monitor.ts';
import type { AttemptDir } from '../spool/attempt-dir.ts';
import type { BatchSystem } from './batch-system.ts';
import { type ClusterClient, callBack } from './cluster-client.ts';
import { batchScript, nodeScripts } from './job-scripts.ts';

/** Reads and writes the directory of an attempt that runs as a batch job, and submits that job. */
export class BatchAttempt implements JobHandle {
  constructor(
    private readonly attempt: Attempt,
    private readonly owner: string,
    private readonly notifyPath: string,
    private readonly system: BatchSystem,
    private readonly cluster: Pick<ClusterClient, 'onNodeProbed'>,
    private readonly disk: GuestDiskMonitor,
    private readonly log: Logger,
  ) {}

  get dir(): AttemptDir {
    return this.attempt.dir;
  }

  forbidStart = (): boolean => this.attempt.forbidStart();
  unbuiltTrees = (): FileSet[] => this.attempt.unbuiltTrees();
  faultOutcome = (cause: Cause, error: unknown): Outcome => this.attempt.faultOutcome(cause, error);
  /** The node's clock is not ours, so the time is left out and the runtime comes from the listing. */
  markStopped = (cause: Cause, detail: string): void => this.dir.markStopped(cause, detail, 0);

  readEnding(): EndRecords {
    const { launch, dir } = this.attempt;
    const nodeList = dir.read('node').trim();
    this.cluster.onNodeProbed(nodeList, abiIn(dir.read('abi')), dir.read('system'));
    return {
      hasExited: dir.exit() !== undefined,
      recorded: endingOf(launch, dir),
      wasStopped: dir.stopped() !== undefined,
      hadSucceededAtStop: hadSucceededAtStop(dir),
      heldMs: dir.heldMs(),
      nodeList,
    };
  }

  createDir(done: (error?: unknown) => void): void {
    const error = mkdir(this.dir.root, { recursive: true }).then(noop, (error) => error);
    callBack(error, done, this.log);
  }

  prepare(spansNodes: boolean, done: (error?: unknown) => void): void {
    const error = this.#prepare(spansNodes).catch((error) => error);
    callBack(error, done, this.log);
  }

  submit(submission: Submission, done: (answer: SubmitAnswer) => void): void {
    const answer = this.#submit(submission).catch((error): SubmitAnswer => ({ kind: 'failed', error }));
    callBack(answer, done, this.log);
  }

  watch(mayBeRecovered: boolean, stop: (cause: Cause, detail: string) => void): void {
    const { launch, dir } = this.attempt;
    const guest = launch.guest ? { inputBytes: totalBytes(inputsOfLaunch(launch).sets) } : undefined;
    this.attempt.markRunning();
    this.disk.add({ dir, guest, stop, mayBeRecovered });
  }

  collect(ending: Outcome, done: (outcome: Outcome) => void): void {
    // A task that was cut short by a full disk ends for that reason.
    const checked = this.disk
      .finish(this.dir)
      .then((stop) =>
        stop ? { ...bareOutcome(stop.cause, stop.detail), runtimeMs: ending.runtimeMs } : ending,
      );
    callBack(this.attempt.collect(checked), done, this.log);
  }

  end(): void {
    this.disk.forget(this.dir);
    this.attempt.end();
  }

  async #prepare(spansNodes: boolean): Promise<void> {
    const { attempt, system } = this;
    if (attempt.dir.has('go')) return;
    await attempt.prepare({
      gpus: { listedBy: system.gpuList },
      spansNodes,
      files: (launcher) => nodeScripts(attempt, this.notifyPath, system, launcher, spansNodes),
    });
    // The file `go` is written last, because a placeholder starts the task as soon as that file appears.
    await writeFile(attempt.dir.path('go'), '');
  }

  async #submit(submission: Submission): Promise<SubmitAnswer> {
    const { launch, dir } = this.attempt;
    const script = batchScript(this.attempt, this.notifyPath, submission.holdMs);
    // Whatever happens next, this attempt is not submitted again after a restart.
    writeFileSync(dir.path('submitted'), '');
    return this.system.submit({ ...submission, launch, owner: this.owner, dir: dir.root, script });
  }
}
