import { execFile } from 'node:child_process';
import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { quoted } from '@intertie/common';
import { overlayOptions } from '../inputs/large-inputs.ts';
import type { AttemptDir } from '../spool/attempt-dir.ts';
import { AVOID_SYSV, guestFilter } from './seccomp.ts';
import { SYSTEM_FILE_OPTIONS } from './system-files.ts';

export const INSIDE = { work: '/task', tmp: '/tmp', command: '/run/intertie-command', user: 'task' } as const;

const SYSTEM_DIRS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
const NETWORK_FILES = ['/etc/resolv.conf', '/etc/hosts'];
/** MPI libraries look here for a way to reach other nodes. */
const INTERFACE_DIRS = ['/sys/class/net', '/sys/devices'];
const GPU_DEVICES = ['/dev/nvidiactl', '/dev/nvidia-uvm', '/dev/nvidia-uvm-tools'];
const PROBE_TIMEOUT_MS = 30_000;

/** What differs between the runner and a batch system, as the one that holds tasks to their limits. */
export interface Supervisor {
  /** The words that run the command script, inside the sandbox. */
  shell: string;
  /** For one that cannot count System V shared memory. */
  limitsSysv: boolean;
}

const UNDER_RUNNER: Supervisor = { shell: '/bin/sh', limitsSysv: true };

export interface Confinement {
  dir: AttemptDir;
  /** Its large shared inputs may lie beneath its directory, as an overlay. */
  mayOverlay: boolean;
  /** Read-only, at the same place as outside. */
  tagPaths: string[];
  /** Ranks on several nodes can only reach each other over the machines' own network. */
  spansNodes: boolean;
  /** A guest runs under the system-call filter. The site's own users may nest containers. */
  isGuest: boolean;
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
  ];
}

/** Why bubblewrap cannot isolate tasks on this machine, or undefined if it can. */
export async function sandboxProblem(): Promise<string | undefined> {
  try {
    const words = [...systemArguments(), '--seccomp', '0', '/bin/sh', '-c', ':'];
    const probe = promisify(execFile)('bwrap', words, { timeout: PROBE_TIMEOUT_MS });
    // If it ends before reading, its own error says why.
    probe.child.stdin?.on('error', () => undefined).end(guestFilter(UNDER_RUNNER));
    await probe;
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
    private readonly supervisor: Supervisor,
  ) {}

  /** No task sees `spoolDir` or `otherSecretDirs`, whatever else it is shown. */
  static async create(
    spoolDir: string,
    otherSecretDirs: string[],
    network: boolean,
    supervisor = UNDER_RUNNER,
  ): Promise<Sandbox> {
    const etc = join(spoolDir, 'sandbox');
    const files = {
      passwd: `${INSIDE.user}:x:${process.getuid?.()}:${process.getgid?.()}::${INSIDE.tmp}:/bin/sh\n`,
      group: `task:x:${process.getgid?.()}:\n`,
      hosts: '127.0.0.1 localhost task\n::1 localhost\n',
      seccomp: guestFilter(supervisor),
    };
    await mkdir(etc, { recursive: true });
    for (const [name, content] of Object.entries(files)) await writeFile(join(etc, name), content);
    const secrets = [...new Set([spoolDir, ...otherSecretDirs].map((dir) => realpathSync(dir)))];
    const outermost = secrets.filter((dir) => !secrets.some((other) => dir.startsWith(`${other}/`)));
    return new Sandbox(etc, outermost, network, supervisor);
  }

  /** A line of shell. `gpus` is shell too: see `gpuOptions`. */
  launcher({ dir, mayOverlay, tagPaths, spansNodes, isGuest }: Confinement, gpus: string): string {
    const own = (name: string): string[] => ['--ro-bind', join(this.etc, name), `/etc/${name}`];
    const network =
      this.network || spansNodes
        ? ['--share-net', ...NETWORK_FILES.flatMap((path) => ['--ro-bind-try', path, path])]
        : ['--hostname', 'task', ...own('hosts')];
    const view = [
      ...[...own('passwd'), ...own('group'), ...network],
      ...(spansNodes
        ? INTERFACE_DIRS.flatMap((path) => ['--ro-bind-try', path, path])
        : ['--dir', '/sys/class/net']),
      // On disk, where the task's limit counts them. Anything writable in memory would escape both limits.
      ...['--bind', dir.path('tmp'), INSIDE.tmp, '--bind', dir.path('tmp'), '/dev/shm'],
      ...tagPaths.flatMap((path) => ['--ro-bind', path, path]),
      ...[...SYSTEM_DIRS, ...tagPaths].flatMap((path) => this.#masksWithin(path)),
      ...['--bind', dir.path('work'), INSIDE.work],
      ...(isGuest && this.supervisor.limitsSysv ? AVOID_SYSV : []),
      ...['--ro-bind', dir.path('command'), INSIDE.command],
    ];
    const system = `${quoted(...this.#system)} ${SYSTEM_FILE_OPTIONS}`;
    const overlay = mayOverlay ? overlayOptions(INSIDE.work) : '';
    const filter = isGuest ? `--seccomp 6 6<${quoted(join(this.etc, 'seccomp'))}` : '';
    return `bwrap ${system} ${quoted(...view)} ${overlay} ${gpus} ${filter} --remount-ro /dev --remount-ro / ${this.supervisor.shell} ${INSIDE.command}`;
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
