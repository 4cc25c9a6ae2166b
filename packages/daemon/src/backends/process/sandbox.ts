import { execFile } from 'node:child_process';
import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { AttemptDir } from './attempt-dir.ts';
import type { Mount } from './inputs.ts';

export const INSIDE = { work: '/task', tmp: '/tmp', command: '/run/intertie-command' } as const;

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
const GPU_DEVICES = ['/dev/nvidiactl', '/dev/nvidia-uvm', '/dev/nvidia-uvm-tools'];
const PROBE_TIMEOUT_MS = 30_000;

export interface Confinement {
  dir: AttemptDir;
  mounts: Mount[];
  /** Read-only, at the same place as outside. */
  tagPaths: string[];
  gpus: number[];
}

function systemArguments(): string[] {
  const dirs = SYSTEM_DIRS.flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    return stats.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path];
  });
  return [
    ...['--unshare-all', '--as-pid-1', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
    ...['--hostname', 'task', '--proc', '/proc', '--dev', '/dev'],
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

/** Builds the bubblewrap command for each task. A task sees only what is named here. */
export class Sandbox {
  private constructor(
    private readonly common: string[],
    private readonly siteDir: string,
  ) {}

  static async create(siteDir: string, network: boolean): Promise<Sandbox> {
    const etc = join(siteDir, 'sandbox');
    const files = {
      passwd: `task:x:${process.getuid?.()}:${process.getgid?.()}::${INSIDE.tmp}:/bin/sh\n`,
      group: `task:x:${process.getgid?.()}:\n`,
      ...(network ? {} : { hosts: '127.0.0.1 localhost task\n::1 localhost\n' }),
    };
    await mkdir(etc, { recursive: true });
    const common = systemArguments();
    for (const [name, text] of Object.entries(files)) {
      await writeFile(join(etc, name), text);
      common.push('--ro-bind', join(etc, name), `/etc/${name}`);
    }
    if (network)
      common.push('--share-net', ...NETWORK_FILES.flatMap((path) => ['--ro-bind-try', path, path]));
    return new Sandbox(common, realpathSync(siteDir));
  }

  launcher({ dir, mounts, tagPaths, gpus }: Confinement): string[] {
    const devices = gpus.length > 0 ? [...GPU_DEVICES, ...gpus.map((gpu) => `/dev/nvidia${gpu}`)] : [];
    return [
      'bwrap',
      ...this.common,
      // On disk, where the task's limit counts them. Anything writable in memory would escape both limits.
      ...['--bind', dir.path('tmp'), INSIDE.tmp, '--bind', dir.path('tmp'), '/dev/shm'],
      ...tagPaths.flatMap((path) => ['--ro-bind', path, path]),
      ...[...SYSTEM_DIRS, ...tagPaths].flatMap((path) => this.#maskWithin(path)),
      ...devices.flatMap((path) => ['--dev-bind-try', path, path]),
      ...['--bind', dir.path('work'), INSIDE.work],
      ...mounts.flatMap(({ source, path }) => ['--ro-bind', source, join(INSIDE.work, path)]),
      ...['--ro-bind', dir.path('command'), INSIDE.command],
      ...['--remount-ro', '/dev', '--remount-ro', '/', '/bin/sh', INSIDE.command],
    ];
  }

  /** Covers the site's directory, if showing `path` would show it. */
  #maskWithin(path: string): string[] {
    const real = lstatSync(path, { throwIfNoEntry: false }) && realpathSync(path).replace(/\/$/, '');
    if (real === undefined || !`${this.siteDir}/`.startsWith(`${real}/`)) return [];
    const inside = join(path, this.siteDir.slice(real.length));
    return ['--tmpfs', inside, '--remount-ro', inside];
  }
}
