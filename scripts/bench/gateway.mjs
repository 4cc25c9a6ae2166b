// One running gateway, as the benchmarks of size watch it.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { INTERTIE } from '../testnet.mjs';
import { until } from '../until.mjs';
import { clientOf } from './api.mjs';
import { peakMb, readProc, residentMb, seconds } from './measure.mjs';

/** The unit of the times in /proc, on every Linux. */
const TICKS_PER_SECOND = 100;

export class WatchedGateway {
  constructor({ dir }) {
    this.dir = dir;
    this.client = clientOf({ dir });
  }

  get peakMb() {
    return peakMb(this.#pid);
  }

  get residentMb() {
    return residentMb(this.#pid);
  }

  /** The runner is the daemon's oldest child. */
  get runnerMb() {
    return residentMb(Number.parseInt(readProc(this.#pid, `task/${this.#pid}/children`), 10));
  }

  get cpuSeconds() {
    const [user, system] = readProc(this.#pid, 'stat').split(') ').at(-1).split(' ').slice(11, 13);
    return (Number(user) + Number(system)) / TICKS_PER_SECOND;
  }

  async openTasks() {
    const { now } = JSON.parse(await this.#get('/v1/load'));
    return now.waitingTasks + now.runningTasks;
  }

  /** Resolves to the seconds from its new start to its first answer. */
  async restart() {
    const pid = this.#pid;
    process.kill(pid);
    await until(() => readProc(pid, 'cmdline') === '');
    return seconds(async () => {
      const words = [INTERTIE, 'daemon', '--dir', this.dir];
      const daemon = spawn(process.execPath, words, { detached: true, stdio: 'ignore' });
      daemon.unref();
      await until(() => daemon.exitCode !== null || existsSync(join(this.dir, 'api.url')), { everyMs: 10 });
      this.client = clientOf(this);
      await this.client.peers();
    });
  }

  get #pid() {
    return Number(this.#read('daemon.pid'));
  }

  #read(name) {
    return readFileSync(join(this.dir, name), 'utf8').trim();
  }

  async #get(path) {
    const headers = { authorization: `Bearer ${this.#read('admin.token')}` };
    const reply = await fetch(this.#read('api.url') + path, { headers });
    if (!reply.ok) throw new Error(`${path} was answered with ${reply.status}`);
    return reply.text();
  }
}

/** A benchmark's size, unless the environment gives another. */
export function sizeFrom(variable, usual) {
  const size = Number(process.env[variable] ?? usual);
  if (Number.isInteger(size) && size >= 1_000) return size;
  throw new Error(`${variable} must be a whole number, and at least 1000.`);
}
