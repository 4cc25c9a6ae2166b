// A private Slurm cluster, in a network namespace that has only loopback. Its daemons listen on every
// address, so the namespace is what keeps them to this machine. DIR/bin holds commands that enter it.
import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { slurmConfiguration } from './slurm-configuration.ts';
import { until } from './until.ts';

const PATH = `${process.env.PATH}:/usr/sbin:/sbin`;
const COMMANDS = ['sbatch', 'scancel', 'scontrol', 'sinfo', 'squeue', 'srun'];
const PROGRAMS = [...COMMANDS, 'slurmctld', 'slurmd', 'munged', 'unshare', 'nsenter', 'ip'];
const STOP_TIMEOUT_MS = 60_000;
const IS_ROOT = process.getuid?.() === 0;
const UNSHARE = ['--net', ...(IS_ROOT ? [] : ['--user', '--map-current-user', '--keep-caps'])];
// With only 127.0.0.1, the system reports no usable IPv4 address, and Slurm's look-ups fail.
export const LOOPBACK_UP = 'ip link set lo up && ip address add 127.0.0.2/8 dev lo';

const run = (program: string, words: string[]): Promise<{ stdout: string }> =>
  promisify(execFile)(program, words, { env: { PATH } });
const find = (program: string): string | undefined =>
  PATH.split(':')
    .map((dir) => join(dir, program))
    .find(existsSync);

/** Why no cluster can be started on this machine, or undefined if one can. */
export async function slurmProblem(): Promise<string | undefined> {
  const missing = PROGRAMS.find((program) => !find(program));
  if (missing)
    return `${missing} is not installed (apt install slurmctld slurmd slurm-client munge iproute2)`;
  return run('unshare', [...UNSHARE, 'sh', '-c', LOOPBACK_UP]).then(
    () => undefined,
    ({ stderr }) => `no network namespace can be made (${stderr.trim()})`,
  );
}

export class SlurmCluster {
  readonly dir: string;
  readonly bin: string;

  constructor(dir: string) {
    this.dir = resolve(dir);
    this.bin = join(this.dir, 'bin');
  }

  /** `cpus` has a number for each node. They are called n1, n2 and so on. `edit` changes slurm.conf. */
  async up(
    name: string,
    cpus: number[],
    edit = (configuration: string): string => configuration,
  ): Promise<this> {
    if (this.#pidOf('namespace')) throw new Error(`a cluster is running in ${this.dir}`);
    for (const part of ['bin', 'state', 'log', 'munge'])
      mkdirSync(join(this.dir, part), { recursive: true, mode: 0o755 });
    writeFileSync(join(this.dir, 'munge/key'), randomBytes(128), { mode: 0o600 });
    writeFileSync(join(this.dir, 'slurm.conf'), edit(slurmConfiguration({ name, dir: this.dir, cpus })));
    try {
      await this.#makeNamespace();
      const munge = { key: 'munge/key', pid: 'munged.pid', log: 'log/munged.log', seed: 'munge/seed' };
      const files = Object.entries(munge).map(([kind, path]) => `--${kind}-file=${join(this.dir, path)}`);
      // Forced, since munged objects to a private directory above its socket.
      await this.command('enter', 'munged', '--force', `--socket=${this.dir}/munge/socket`, ...files);
      await this.startController();
      for (const at of cpus.keys()) await this.command('enter', 'slurmd', '-N', `n${at + 1}`);
      const states = (): Promise<string> => this.command('sinfo', '-hN', '-pmain', '-o%t').catch(() => '');
      await until(async () => (await states()) === 'idle\n'.repeat(cpus.length), {
        what: 'all nodes are idle',
      });
    } catch (error) {
      await this.down();
      throw new Error(`${(error as Error).message}. See ${this.dir}/log.`);
    }
    return this;
  }

  async down(): Promise<void> {
    if (this.#pidOf('slurmctld')) {
      await this.command('scancel', '--me').catch(() => undefined);
      const isEmpty = async (): Promise<boolean> => (await this.command('squeue', '-h')) === '';
      await until(isEmpty, { timeoutMs: STOP_TIMEOUT_MS }).catch(() => undefined);
    }
    const nodes = readFileSync(join(this.dir, 'slurm.conf'), 'utf8').match(/(?<=^NodeName=)\w+/gm) ?? [];
    await Promise.all(
      [...nodes.map((node) => `slurmd-${node}`), 'slurmctld'].map((name) => this.#stop(name)),
    );
    for (const name of ['munged', 'namespace']) await this.#stop(name);
  }

  startController(): Promise<string> {
    return this.command('enter', 'slurmctld');
  }

  stopController(): Promise<void> {
    return this.#stop('slurmctld');
  }

  /** Runs one of the commands in DIR/bin, and resolves to what it printed. */
  async command(program: string, ...words: string[]): Promise<string> {
    return (await run(join(this.bin, program), words)).stdout;
  }

  /** The name of each job that has ended, with its state. */
  completions(): { name?: string; state?: string }[] {
    const path = join(this.dir, 'log/completions');
    const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
    return [...text.matchAll(/ Name=(.*?) JobState=(\w+)/g)].map(([, name, state]) => ({ name, state }));
  }

  async #makeNamespace(): Promise<void> {
    const script = `${LOOPBACK_UP} && echo $$ >"$0" && exec tail -f "$0"`;
    const holder = spawn('unshare', [...UNSHARE, 'sh', '-c', script, join(this.dir, 'namespace.pid')], {
      detached: true,
      stdio: 'ignore',
      env: { PATH },
    });
    holder.unref();
    await until(() => this.#pidOf('namespace') !== undefined, { what: 'the namespace is made' });
    const enter = `nsenter --target ${holder.pid} --net ${IS_ROOT ? '' : '--user --preserve-credentials'}`;
    const write = (name: string, line: string): void =>
      writeFileSync(join(this.bin, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
    write('enter', `SLURM_CONF='${this.dir}/slurm.conf' exec ${enter} "$@"`);
    for (const name of COMMANDS) write(name, `exec '${this.bin}/enter' ${find(name)} "$@"`);
  }

  /** Process ids are reused, so the process must also name this directory. */
  #pidOf(name: string): number | undefined {
    try {
      const pid = Number(readFileSync(join(this.dir, `${name}.pid`), 'utf8'));
      const traits = ['cmdline', 'environ'].map((file) => readFileSync(`/proc/${pid}/${file}`, 'latin1'));
      return traits.join().includes(`${this.dir}/`) ? pid : undefined;
    } catch {
      return undefined;
    }
  }

  async #stop(name: string): Promise<void> {
    const pid = this.#pidOf(name);
    if (pid === undefined) return;
    process.kill(pid);
    const isGone = (): boolean => !existsSync(`/proc/${pid}/exe`);
    await until(isGone, { timeoutMs: STOP_TIMEOUT_MS }).catch(() => process.kill(pid, 'SIGKILL'));
    rmSync(join(this.dir, `${name}.pid`), { force: true });
  }
}
