import { execFile } from 'node:child_process';
import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { quoted } from '@intertie/common';
import { OVERLAY } from '../inputs/large-inputs.ts';
import { TASK_PATH } from '../scripts/command.ts';
import { mountOptions } from './mounts.ts';
import type { Gpus, Runtime, RuntimeOptions, Supervisor, TaskView, ViewRequest } from './runtime.ts';
import { AVOID_SYSV, guestFilter } from './seccomp.ts';
import { LocalSystemFiles, SYSTEM_FILE_OPTIONS } from './system-files.ts';

const INSIDE = { work: '/task', tmp: '/tmp', command: '/run/intertie-command', user: 'task' };
export const SYSTEM_DIRS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
const NETWORK_FILES = ['/etc/resolv.conf', '/etc/hosts'];
/** MPI libraries look here for a way to reach other nodes. */
const INTERFACE_DIRS = ['/sys/class/net', '/sys/devices'];
const GPU_DEVICES = ['/dev/nvidiactl', '/dev/nvidia-uvm', '/dev/nvidia-uvm-tools'];
const OVERLAY_OPTIONS = `--overlay-src ${OVERLAY.lower} --overlay work ${OVERLAY.scratch}`;
const NAMESPACE_OPTIONS = [
  ...['--unshare-all', '--as-pid-1', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
  ...['--proc', '/proc', '--dev', '/dev'],
];
const PROBE_TIMEOUT_MS = 30_000;

/** `bwrap` starts the sandbox, and `shell` runs the command script inside it. */
const BY_SUPERVISOR: Record<Supervisor, { bwrap: string; shell: string; limitsSysv: boolean }> = {
  runner: { bwrap: 'bwrap', shell: '/bin/sh', limitsSysv: true },
  'batch-system': {
    // A batch system sends SIGTERM to every process of a job. If bubblewrap died of it, the task would get no grace.
    bwrap: `/bin/sh -c 'trap "" TERM; exec "$@"' sh bwrap`,
    // The task must not ignore SIGTERM too. timeout resets it, which a shell cannot. `env --default-signal` is too new.
    shell: `/bin/sh -c 'PATH=${TASK_PATH} timeout --foreground 0 /bin/sh "$0"; exit'`,
    // The job's cgroup counts System V shared memory.
    limitsSysv: false,
  },
};

/** A task runs in namespaces of its own, and sees only the files that are named here. */
export const bubblewrap = { problem: sandboxProblem, open };

export async function sandboxProblem(): Promise<string | undefined> {
  try {
    const words = [...systemOptions(), '--seccomp', '0', '/bin/sh', '-c', ':'];
    const probe = promisify(execFile)('bwrap', words, { timeout: PROBE_TIMEOUT_MS });
    // If bubblewrap ends before it reads the filter, its own error says why.
    probe.child.stdin?.on('error', () => undefined).end(guestFilter(BY_SUPERVISOR.runner));
    await probe;
    return undefined;
  } catch (error) {
    const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
    return code === 'ENOENT' || code === 'EACCES'
      ? 'bubblewrap is not installed'
      : `bubblewrap fails: ${stderr?.trim() || message}`;
  }
}

async function open({ spoolDir, secretDirs, network, supervisor }: RuntimeOptions): Promise<Runtime> {
  const filesDir = join(spoolDir, 'sandbox');
  const files = {
    passwd: `${INSIDE.user}:x:${process.getuid?.()}:${process.getgid?.()}::${INSIDE.tmp}:/bin/sh\n`,
    group: `task:x:${process.getgid?.()}:\n`,
    hosts: '127.0.0.1 localhost task\n::1 localhost\n',
    seccomp: guestFilter(BY_SUPERVISOR[supervisor]),
  };
  await mkdir(filesDir, { recursive: true });
  for (const [name, content] of Object.entries(files)) await writeFile(join(filesDir, name), content);
  const secrets = [...new Set([spoolDir, ...secretDirs].map((dir) => realpathSync(dir)))];
  const outermost = secrets.filter((dir) => !secrets.some((other) => dir.startsWith(`${other}/`)));
  return new Bubblewrap(supervisor, filesDir, outermost, network);
}

class Bubblewrap implements Runtime {
  readonly isolates = true;
  /** An overlay needs bubblewrap 0.11, Linux 5.11 and a local file system. */
  readonly overlayProbe =
    `bwrap --unshare-user-try --ro-bind / / ${OVERLAY_OPTIONS} "$PWD/work" true 2>/dev/null`;
  readonly #localSystemFiles = new LocalSystemFiles();
  readonly #systemOptions = quoted(...systemOptions());

  constructor(
    private readonly supervisor: Supervisor,
    /** Holds the sandbox's own passwd, group and hosts, and the system-call filter. */
    private readonly filesDir: string,
    private readonly secretDirs: string[],
    private readonly network: boolean,
  ) {}

  workDirOf(): string {
    return INSIDE.work;
  }

  viewOf(request: ViewRequest): TaskView {
    const { launch, gpus, spansNodes, mayOverlay } = request;
    const { bwrap, shell } = BY_SUPERVISOR[this.supervisor];
    const image = request.mounts.find(({ path }) => path === '/');
    const others = request.mounts.filter((mount) => mount !== image);
    const systemFiles = this.supervisor === 'runner' ? this.#localSystemFiles.options() : SYSTEM_FILE_OPTIONS;
    const options = [
      image ? quoted(...NAMESPACE_OPTIONS, ...mountOptions(image)) : `${this.#systemOptions} ${systemFiles}`,
      quoted(...this.#taskOptions(request)),
      quoted(...others.sort((a, b) => a.path.length - b.path.length).flatMap(mountOptions)),
      mayOverlay ? `$([ ! -e ${OVERLAY.mark} ] || echo ${OVERLAY_OPTIONS} ${INSIDE.work})` : '',
      launch.needs.gpus > 0 ? gpuOptions(gpus) : '',
      // Only guests are filtered, so that the site's own users can nest containers.
      launch.guest ? `--seccomp 6 6<${quoted(join(this.filesDir, 'seccomp'))}` : '',
      '--remount-ro /dev --remount-ro /',
    ];
    return {
      launcher: `${bwrap} ${options.join(' ')} ${shell} ${INSIDE.command}`,
      tmpDir: INSIDE.tmp,
      user: INSIDE.user,
      // The task sees only its own GPUs, so they count from zero. A task that spans nodes uses all that it sees.
      visibleGpus: spansNodes ? undefined : [...Array(launch.needs.gpus).keys()].join(),
      scope: { kind: 'sandbox' },
    };
  }

  #taskOptions({ launch, dir, readOnlyPaths, spansNodes }: ViewRequest): string[] {
    const ownFile = (name: string): string[] => ['--ro-bind', join(this.filesDir, name), `/etc/${name}`];
    const ifPresent = (path: string): string[] => ['--ro-bind-try', path, path];
    return [
      ...['passwd', 'group'].flatMap(ownFile),
      ...(this.network || spansNodes
        ? ['--share-net', ...NETWORK_FILES.flatMap(ifPresent)]
        : ['--hostname', 'task', ...ownFile('hosts')]),
      ...(spansNodes ? INTERFACE_DIRS.flatMap(ifPresent) : ['--dir', '/sys/class/net']),
      // /tmp and /dev/shm are on disk, where the disk limit counts them. A tmpfs would escape the memory limit too.
      ...['--bind', dir.path('tmp'), INSIDE.tmp, '--bind', dir.path('tmp'), '/dev/shm'],
      ...readOnlyPaths.flatMap((path) => ['--ro-bind', path, path]),
      ...[...SYSTEM_DIRS, ...readOnlyPaths].flatMap((path) => this.#hideSecretsWithin(path)),
      ...['--bind', dir.path('work'), INSIDE.work],
      ...(launch.guest && BY_SUPERVISOR[this.supervisor].limitsSysv ? AVOID_SYSV : []),
      ...['--ro-bind', dir.path('command'), INSIDE.command],
    ];
  }

  /** Mounts an empty directory over each secret directory that lies within `path`. */
  #hideSecretsWithin(path: string): string[] {
    const real = lstatSync(path, { throwIfNoEntry: false }) && realpathSync(path).replace(/\/$/, '');
    return this.secretDirs.flatMap((secret) => {
      if (real === undefined || !`${secret}/`.startsWith(`${real}/`)) return [];
      const inside = join(path, secret.slice(real.length));
      return ['--tmpfs', inside, '--remount-ro', inside];
    });
  }
}

function systemOptions(): string[] {
  const dirs = SYSTEM_DIRS.flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    return stats.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path];
  });
  return [...NAMESPACE_OPTIONS, ...dirs];
}

function gpuOptions(gpus: Gpus): string {
  const optionsFor = (numbers: readonly (number | string)[]): string =>
    [...GPU_DEVICES, ...numbers.map((gpu) => `/dev/nvidia${gpu}`)]
      .map((path) => `--dev-bind-try ${path} ${path}`)
      .join(' ');
  return 'listedBy' in gpus
    ? `$(for gpu in $(echo "${gpus.listedBy}" | tr , ' '); do echo ${optionsFor(['$gpu'])}; done)`
    : optionsFor(gpus);
}
