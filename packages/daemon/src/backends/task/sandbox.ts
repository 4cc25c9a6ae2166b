import { execFile } from 'node:child_process';
import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { quoted } from '@intertie/api';
import type { AttemptDir } from './attempt-dir.ts';
import type { Mount } from './inputs.ts';

export const INSIDE = { work: '/task', tmp: '/tmp', command: '/run/intertie-command', user: 'task' } as const;

const SYSTEM_DIRS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
/** What programs need in order to run. The rest of /etc describes the site, and stays out. */
const SYSTEM_FILES = [
  '/etc/alternatives',
  '/etc/ld.so.cache',
  '/etc/ld.so.conf',
  '/etc/ld.so.conf.d',
  '/etc/localtime',
  '/etc/os-release',
  '/etc/fonts',
  '/etc/R',
  '/etc/ssl/certs',
  '/etc/ssl/openssl.cnf',
  '/etc/pki/ca-trust',
  '/etc/pki/tls/certs',
  '/sys/devices/system/cpu',
];
const NETWORK_FILES = ['/etc/resolv.conf', '/etc/hosts', '/etc/services'];
/** MPI libraries look here for a way to reach other nodes. */
const INTERFACE_DIRS = ['/sys/class/net', '/sys/devices'];
const GPU_DEVICES = ['/dev/nvidiactl', '/dev/nvidia-uvm', '/dev/nvidia-uvm-tools'];
const PROBE_TIMEOUT_MS = 30_000;

export interface Confinement {
  dir: AttemptDir;
  mounts: Mount[];
  /** Read-only, at the same place as outside. */
  tagPaths: string[];
  /** Ranks on several nodes can only reach each other over the machines' own network. */
  spansNodes: boolean;
}

function systemArguments(): string[] {
  const dirs = SYSTEM_DIRS.flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    return stats.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path];
  });
  return [
    ...['--unshare-all', '--as-pid-1', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
    ...['--proc', '/proc', '--dev', '/dev'],
    ...dirs,
    ...SYSTEM_FILES.flatMap((path) => ['--ro-bind-try', path, path]),
  ];
}

/** Why bubblewrap cannot isolate tasks on this machine, or undefined if it can. */
export async function sandboxProblem(): Promise<string | undefined> {
  try {
    await promisify(execFile)('bwrap', [...systemArguments(), '/bin/sh', '-c', ':'], {
      timeout: PROBE_TIMEOUT_MS,
    });
    return undefined;
  } catch (error) {
    const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
    return code === 'ENOENT' || code === 'EACCES'
      ? 'bubblewrap is not installed'
      : `bubblewrap fails: ${stderr?.trim() || message}`;
  }
}

/** Options that show a task its GPUs. Each number may be shell, for one that is known only on the node. */
export function gpuOptions(gpus: readonly (number | string)[]): string {
  const devices = gpus.length > 0 ? [...GPU_DEVICES, ...gpus.map((gpu) => `/dev/nvidia${gpu}`)] : [];
  return devices.map((path) => `--dev-bind-try ${path} ${path}`).join(' ');
}

/** Builds the bubblewrap command for each task. A task sees only what is named here. */
export class Sandbox {
  readonly #system = systemArguments();

  private constructor(
    private readonly etc: string,
    private readonly secretDirs: string[],
    private readonly network: boolean,
  ) {}

  /** No task sees `spoolDir` or `otherSecretDirs`, whatever else it is shown. */
  static async create(spoolDir: string, otherSecretDirs: string[], network: boolean): Promise<Sandbox> {
    const etc = join(spoolDir, 'sandbox');
    const files = {
      passwd: `${INSIDE.user}:x:${process.getuid?.()}:${process.getgid?.()}::${INSIDE.tmp}:/bin/sh\n`,
      group: `task:x:${process.getgid?.()}:\n`,
      hosts: '127.0.0.1 localhost task\n::1 localhost\n',
    };
    await mkdir(etc, { recursive: true });
    for (const [name, text] of Object.entries(files)) await writeFile(join(etc, name), text);
    const secrets = [...new Set([spoolDir, ...otherSecretDirs].map((dir) => realpathSync(dir)))];
    const outermost = secrets.filter((dir) => !secrets.some((other) => dir.startsWith(`${other}/`)));
    return new Sandbox(etc, outermost, network);
  }

  /** A line of shell. `gpus` is shell too: see `gpuOptions`. */
  launcher({ dir, mounts, tagPaths, spansNodes }: Confinement, gpus: string): string {
    const own = (name: string): string[] => ['--ro-bind', join(this.etc, name), `/etc/${name}`];
    const network =
      this.network || spansNodes
        ? ['--share-net', ...NETWORK_FILES.flatMap((path) => ['--ro-bind-try', path, path])]
        : ['--hostname', 'task', ...own('hosts')];
    const view = [
      ...[...this.#system, ...own('passwd'), ...own('group'), ...network],
      ...(spansNodes
        ? INTERFACE_DIRS.flatMap((path) => ['--ro-bind-try', path, path])
        : ['--dir', '/sys/class/net']),
      // On disk, where the task's limit counts them. Anything writable in memory would escape both limits.
      ...['--bind', dir.path('tmp'), INSIDE.tmp, '--bind', dir.path('tmp'), '/dev/shm'],
      ...tagPaths.flatMap((path) => ['--ro-bind', path, path]),
      ...[...SYSTEM_DIRS, ...tagPaths].flatMap((path) => this.#masksWithin(path)),
      ...['--bind', dir.path('work'), INSIDE.work],
      ...mounts.flatMap(({ source, path }) => ['--ro-bind', source, join(INSIDE.work, path)]),
      ...['--ro-bind', dir.path('command'), INSIDE.command],
    ];
    return `bwrap ${quoted(...view)} ${gpus} --remount-ro /dev --remount-ro / /bin/sh ${INSIDE.command}`;
  }

  /** Covers the secret directories that showing `path` would show. */
  #masksWithin(path: string): string[] {
    const real = lstatSync(path, { throwIfNoEntry: false }) && realpathSync(path).replace(/\/$/, '');
    return this.secretDirs.flatMap((secret) => {
      if (real === undefined || !`${secret}/`.startsWith(`${real}/`)) return [];
      const inside = join(path, secret.slice(real.length));
      return ['--tmpfs', inside, '--remount-ro', inside];
    });
  }
}
