import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Client, endpointOf, loadInfo } from '@intertie/api';
import { daemonPid, processInfo, SITE_FILES } from '@intertie/common';
import { withCleanup } from '../../support/cleanup.ts';
import { processorMs } from '../../support/processor-time.ts';
import { INTERTIE } from '../../support/testnet.ts';
import { until } from '../../support/until.ts';
import { clientOf } from './client.ts';
import { childrenOf, peakMb, residentMb } from './measure.ts';

/** One running gateway, and what it uses of the machine. */
export class WatchedGateway {
  client: Client;
  #pid: number;

  constructor(readonly dir: string) {
    this.client = clientOf(this);
    this.#pid = daemonPid(dir) as number;
  }

  get peakMb(): number {
    return peakMb(this.#pid);
  }

  get residentMb(): number {
    return residentMb(this.#pid);
  }

  /** The runner is the daemon's oldest child. */
  get runnerMb(): number {
    return residentMb(childrenOf(this.#pid)[0] as number);
  }

  get cpuSeconds(): number {
    return processorMs(this.#pid) / 1000;
  }

  async openTasks(): Promise<number> {
    const { url, token } = endpointOf(this.dir);
    const reply = await fetch(`${url}/v1/load`, { headers: { authorization: `Bearer ${token}` } });
    const { now } = loadInfo.parse(await reply.json());
    return now.waitingTasks + now.runningTasks;
  }

  async stop(): Promise<void> {
    process.kill(this.#pid);
    await until(() => processInfo(this.#pid) === undefined);
  }

  /** Resolves at the daemon's first answer. */
  async start(): Promise<void> {
    const daemon = spawn(process.execPath, [INTERTIE, 'daemon', '--dir', this.dir], { stdio: 'ignore' });
    daemon.unref();
    this.#pid = daemon.pid as number;
    const isUp = (): boolean => existsSync(join(this.dir, SITE_FILES.url));
    // `testnet down` might not find a daemon that is still starting, so an interruption kills it here.
    await withCleanup(
      () => until(() => daemon.exitCode !== null || isUp(), { everyMs: 10 }),
      () => isUp() || daemon.kill('SIGKILL'),
    );
    this.client = clientOf(this);
    await this.client.peers();
  }
}
