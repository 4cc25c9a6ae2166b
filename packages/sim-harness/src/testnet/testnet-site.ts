import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client, endpointOf } from '@intertie/api';
import { daemonPid, processInfo, UserError } from '@intertie/common';
import { sendSignal } from '../util/signal.ts';
import { until } from '../util/until.ts';

const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 15_000;

export class TestnetSite {
  readonly dir: string;
  readonly client = new Client(() => endpointOf(this.dir));

  constructor(
    testnetDir: string,
    readonly name: string,
    readonly cpus: number,
  ) {
    this.dir = join(testnetDir, name);
  }

  get pid(): number | undefined {
    return daemonPid(this.dir);
  }

  get state(): 'running' | 'paused' | 'stopped' {
    const { pid } = this;
    if (pid === undefined) return 'stopped';
    return processInfo(pid)?.isPaused ? 'paused' : 'running';
  }

  /** `intertie` is the command line that runs Intertie. Resolves once the daemon answers, and leaves none if it rejects. */
  async start([program = '', ...words]: readonly string[], signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    const logPath = join(this.dir, 'daemon.log');
    const log = openSync(logPath, 'a');
    const child = spawn(program, [...words, 'daemon', '--dir', this.dir], {
      detached: true,
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    child.unref();
    const hasEnded = (): boolean => child.exitCode !== null || child.signalCode !== null;
    const answers = (): Promise<boolean> =>
      this.client.site().then(
        ({ pid }) => pid === child.pid,
        () => false,
      );
    const isUp = await until(() => signal?.aborted || hasEnded() || answers(), START_TIMEOUT_MS);
    if (isUp && !hasEnded() && !signal?.aborted) return;
    // A daemon that is still starting has no pid file, so `stop` would not find it.
    child.kill('SIGKILL');
    await until(hasEnded, STOP_TIMEOUT_MS);
    signal?.throwIfAborted();
    const lastLine = readFileSync(logPath, 'utf8')
      .trim()
      .split('\n')
      .at(-1)
      ?.replace(/^intertie: /, '');
    throw new UserError(`Site ${this.name} did not start. ${lastLine} See ${logPath}.`);
  }

  /** Resolves once the process has gone. */
  async stop(how: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    const { pid } = this;
    if (pid === undefined) return;
    const hasGone = (): boolean => processInfo(pid) === undefined;
    sendSignal(pid, how);
    sendSignal(pid, 'SIGCONT');
    if (await until(hasGone, STOP_TIMEOUT_MS)) return;
    sendSignal(pid, 'SIGKILL');
    await until(hasGone, STOP_TIMEOUT_MS);
  }

  /** Freezes the daemon, with its sockets open. Its tasks go on. */
  async pause(): Promise<void> {
    sendSignal(this.#livePid(), 'SIGSTOP');
    await until(() => this.state !== 'running', STOP_TIMEOUT_MS);
  }

  resume(): void {
    sendSignal(this.#livePid(), 'SIGCONT');
  }

  #livePid(): number {
    const { pid } = this;
    if (pid !== undefined) return pid;
    throw new UserError(
      `Site ${this.name} is stopped. Start it with: intertie testnet restart ${this.name} --dir ${dirname(this.dir)}`,
    );
  }
}
