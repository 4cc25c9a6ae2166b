import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, daemonPid, endpointOf, UserError } from '@intertie/api';

const POLL_MS = 25;
const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 15_000;

/** False if `timeoutMs` passed first. */
export async function until(
  condition: () => boolean | Promise<boolean>,
  timeoutMs: number,
): Promise<boolean> {
  for (const endMs = performance.now() + timeoutMs; performance.now() < endMs; await sleep(POLL_MS)) {
    if (await condition()) return true;
  }
  return false;
}

/** One site of a testnet, and its daemon's process. */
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

  /** `intertie` is the command line that runs Intertie. Resolves once the daemon answers. */
  async start([program = '', ...words]: readonly string[]): Promise<void> {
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
    if ((await until(async () => hasEnded() || answers(), START_TIMEOUT_MS)) && !hasEnded()) return;
    child.kill('SIGKILL');
    const lastWords = readFileSync(logPath, 'utf8')
      .trim()
      .split('\n')
      .at(-1)
      ?.replace(/^intertie: /, '');
    throw new UserError(`Site ${this.name} did not start. ${lastWords} See ${logPath}.`);
  }

  /** Resolves once the process has gone. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    const { pid } = this;
    if (pid === undefined) return;
    process.kill(pid, signal);
    if (await until(() => !isRunning(pid), STOP_TIMEOUT_MS)) return;
    process.kill(pid, 'SIGKILL');
    await until(() => !isRunning(pid), STOP_TIMEOUT_MS);
  }
}

/** One that nobody has reaped yet holds no lock and no port, once its threads have gone too. */
function isRunning(pid: number): boolean {
  try {
    const status = readFileSync(`/proc/${pid}/status`, 'utf8');
    return !/^State:\s+Z/m.test(status) || !/^Threads:\s+1$/m.test(status);
  } catch {
    return false;
  }
}
