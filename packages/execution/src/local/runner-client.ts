import { type ChildProcess, spawn } from 'node:child_process';
import type { Logger } from 'pino';
import { TASK_PATH } from '../scripts/command.ts';
import type { FromRunner, Stop, TaskLimits, ToRunner } from './runner/messages.ts';

const RESPAWN_MS = 500;

interface Run {
  limits: TaskLimits;
  stop?: Stop;
  onStarted(): void;
  onOver(): void;
}

/** The daemon's end of the runner. If the runner dies, a new one adopts its tasks. */
export class RunnerClient {
  readonly #runs = new Map<string, Run>();
  #child: ChildProcess | undefined;
  #closed = false;

  constructor(
    private readonly runnerPath: string,
    private readonly log: Logger,
    private readonly runnerArguments: string[] = [],
  ) {
    this.#spawn();
  }

  /** Resolves once none of the attempt's processes is left. */
  run(root: string, limits: TaskLimits, onStarted: () => void): Promise<void> {
    return new Promise((onOver) => {
      this.#runs.set(root, { limits, onStarted, onOver });
      this.#send({ kind: 'run', root, limits });
    });
  }

  stop(root: string, stop: Stop): void {
    const run = this.#runs.get(root);
    if (!run) return;
    run.stop ??= stop;
    this.#send({ kind: 'stop', root, stop });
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
    const child = spawn(
      process.execPath,
      ['--max-semi-space-size=1', this.runnerPath, ...this.runnerArguments],
      {
        detached: true,
        cwd: '/',
        env,
        stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      },
    );
    this.#child = child;
    const replace = (reason: unknown): void => {
      if (this.#closed || this.#child !== child) return;
      this.#child = undefined;
      this.log.error({ reason: String(reason) }, 'the runner ended, and is being started again');
      setTimeout(() => this.#spawn(), RESPAWN_MS).unref();
    };
    child.on('error', replace).on('exit', (code, signal) => replace(signal ?? code));
    child.on('message', ({ kind, root }: FromRunner) => {
      const run = this.#runs.get(root);
      if (kind === 'over') this.#runs.delete(root);
      run?.[kind === 'over' ? 'onOver' : 'onStarted']();
    });
    for (const [root, { limits, stop }] of this.#runs) {
      this.#send({ kind: 'run', root, limits });
      if (stop) this.#send({ kind: 'stop', root, stop });
    }
  }

  #send(message: ToRunner): void {
    if (this.#child?.connected) this.#child.send(message, () => undefined);
  }
}
