import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import type { Logger } from 'pino';
import { TASK_PATH } from '../scripts/command.ts';
import type { StopReason } from '../spool/attempt-dir.ts';
import type { FromRunner, RunSpec, ToRunner } from './runner/messages.ts';

const RESPAWN_MS = 500;

interface Run {
  spec: RunSpec;
  stop?: StopReason;
  onStarted?(): void;
  onOver(): void;
}

/** The daemon's end of the runner. If the runner dies, a new one adopts its tasks. */
export class RunnerClient {
  readonly #runs = new Map<string, Run>();
  #child: ChildProcess | undefined;
  #closed = false;

  constructor(
    private readonly runnerPath: string,
    private readonly runnerArguments: string[],
    private readonly log: Logger,
  ) {
    this.#spawn();
  }

  /** Resolves once none of the attempt's processes is left. With `stop`, the runner stops the task at once. */
  run(root: string, spec: RunSpec, stop?: StopReason, onStarted?: () => void): Promise<void> {
    return new Promise((onOver) => {
      this.#runs.set(root, { spec, stop, onStarted, onOver });
      this.#send({ kind: 'run', root, spec, stop });
    });
  }

  stop(root: string, reason: StopReason): void {
    const run = this.#runs.get(root);
    if (!run) return;
    run.stop ??= reason;
    this.#send({ kind: 'stop', root, stop: run.stop });
  }

  close(): void {
    this.#closed = true;
    if (this.#child?.connected) this.#child.disconnect();
    this.#child?.unref();
  }

  #spawn(): void {
    if (this.#closed) return;
    // Tasks inherit this environment, so it holds only what finds bubblewrap and the shell's tools.
    const env = { PATH: `${process.env.PATH}:${TASK_PATH}` };
    const nodeArguments = ['--max-semi-space-size=1', this.runnerPath, ...this.runnerArguments];
    const stdio: StdioOptions = ['ignore', 'ignore', 'ignore', 'ipc'];
    const child = spawn(process.execPath, nodeArguments, { detached: true, cwd: '/', env, stdio });
    this.#child = child;
    const restart = (reason: unknown): void => {
      if (this.#closed || this.#child !== child) return;
      this.#child = undefined;
      this.log.error({ reason: String(reason) }, 'the runner ended, and is being started again');
      setTimeout(() => this.#spawn(), RESPAWN_MS).unref();
    };
    child.on('error', restart).on('exit', (code, signal) => restart(signal ?? code));
    child.on('message', ({ kind, root }: FromRunner) => {
      const run = this.#runs.get(root);
      if (kind === 'over') this.#runs.delete(root);
      run?.[kind === 'over' ? 'onOver' : 'onStarted']?.();
    });
    for (const [root, { spec, stop }] of this.#runs) this.#send({ kind: 'run', root, spec, stop });
  }

  #send(message: ToRunner): void {
    if (this.#child?.connected) this.#child.send(message, () => undefined);
  }
}
