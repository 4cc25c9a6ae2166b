import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { lstatSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { quoted } from '@intertie/common';
import { SANDBOX_DIRS, TEMPORARY_DIRS } from '@intertie/protocol';
import { OVERLAY } from '../inputs/large-inputs.ts';
import { TASK_PATH } from '../scripts/command.ts';
import { type Programs, SYSTEM_PROGRAMS } from '../scripts/programs.ts';
import { OUTER_NAMESPACE, PROCESS_IDS_SCRIPT } from '../tracing/process-ids.ts';
import { type FileSystem, fileSystemWithMounts } from './mounts/file-system.ts';
import { Layouts } from './mounts/layouts.ts';
import { ownFiles, TASK_USER } from './own-files.ts';
import type { Gpus, Runtime, RuntimeOptions, Supervisor, TaskView, ViewRequest } from './runtime.ts';
import { AVOID_SYSV, guestFilter } from './seccomp.ts';
import {
  INTERFACE_DIRS,
  LocalSystemFiles,
  NETWORK_FILES,
  SYSTEM_DIRS,
  SYSTEM_FILE_OPTIONS,
  systemDirs,
} from './system-files.ts';

const INSIDE = { work: SANDBOX_DIRS.work, tmp: TEMPORARY_DIRS.tmp, command: '/run/intertie-command' };
const GPU_DEVICES = ['/dev/nvidiactl', '/dev/nvidia-uvm', '/dev/nvidia-uvm-tools'];
const OVERLAY_OPTIONS = `--overlay-src ${OVERLAY.lower} --overlay work ${OVERLAY.scratch}`;
const NAMESPACE_OPTIONS = [
  ...['--unshare-all', '--as-pid-1', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
  ...['--proc', SANDBOX_DIRS.proc, '--dev', SANDBOX_DIRS.dev],
];
const PROBE_TIMEOUT_MS = 30_000;

interface Supervision {
  /** Goes before the program that starts the sandbox. */
  prefix: string;
  /** Runs the command script inside the sandbox. */
  shell(programs: Programs): string;
  limitsSysv: boolean;
}

const BY_SUPERVISOR: Record<Supervisor, Supervision> = {
  runner: { prefix: '', shell: ({ sh }) => sh, limitsSysv: true },
  'batch-system': {
    // A batch system sends SIGTERM to every process of a job. If bubblewrap died of it, the task would get no grace.
    prefix: `/bin/sh -c 'trap "" TERM; exec "$@"' sh `,
    // The task must not ignore SIGTERM too. timeout resets it, which a shell cannot. `env --default-signal` is too new.
    shell: ({ sh, timeout }) => `${sh} -c 'PATH=${TASK_PATH} ${timeout} --foreground 0 ${sh} "$0"; exit'`,
    // The job's cgroup counts System V shared memory.
    limitsSysv: false,
  },
};

/** A task runs in namespaces of its own, and sees only the files that are named here. */
export const bubblewrap = { problem: sandboxProblem, open };

export async function sandboxProblem(): Promise<string | undefined> {
  try {
    const words = [...NAMESPACE_OPTIONS, ...systemOptions(), '--seccomp', '0', '/bin/sh', '-c', ':'];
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
    ...ownFiles(),
    seccomp: guestFilter(BY_SUPERVISOR[supervisor]),
    'seccomp-traced': guestFilter({ ...BY_SUPERVISOR[supervisor], isTraced: true }),
    'process-ids': PROCESS_IDS_SCRIPT,
  };
  await mkdir(filesDir, { recursive: true });
  for (const [name, content] of Object.entries(files)) await writeFile(join(filesDir, name), content);
  const secrets = [...new Set([spoolDir, ...secretDirs].map((dir) => realpathSync(dir)))];
  const outermost = secrets.filter((dir) => !secrets.some((other) => dir.startsWith(`${other}/`)));
  return new Bubblewrap(supervisor, filesDir, outermost, network, new Layouts(spoolDir, outermost));
}

class Bubblewrap implements Runtime {
  readonly isolates = true;
  /** An overlay needs bubblewrap 0.11, Linux 5.11 and a local file system. */
  readonly overlayProbe =
    `bwrap --unshare-user-try --ro-bind / / ${OVERLAY_OPTIONS} "$PWD/work" true 2>/dev/null`;
  readonly #localSystemFiles = new LocalSystemFiles();
  readonly #systemOptions = quoted(...NAMESPACE_OPTIONS, ...systemOptions());

  constructor(
    private readonly supervisor: Supervisor,
    /** Holds the sandbox's own passwd, group and hosts, the system-call filters, and `PROCESS_IDS_SCRIPT`. */
    private readonly filesDir: string,
    private readonly secretDirs: string[],
    private readonly network: boolean,
    private readonly layouts: Layouts,
  ) {}

  workDirOf(): string {
    return INSIDE.work;
  }

  viewOf(request: ViewRequest): TaskView {
    const { launch, dir, gpus, mounts, spansNodes, mayOverlay } = request;
    const { prefix, shell, limitsSysv } = BY_SUPERVISOR[this.supervisor];
    const { traced } = launch;
    const sharesNetwork = !traced && (this.network || spansNodes);
    const hostName = traced ? `copy-${randomBytes(6).toString('hex')}` : 'task';
    const program = traced
      ? `${request.tracer} ${quoted(...OUTER_NAMESPACE, join(this.filesDir, 'process-ids'))} bwrap`
      : 'bwrap';
    const sandbox = { sharesNetwork, program, hostName, namespaceOptions: NAMESPACE_OPTIONS };
    const filter = join(this.filesDir, traced ? 'seccomp-traced' : 'seccomp');
    const { bwrap, command, programs, searchLast, copySteps } =
      mounts.length > 0 || traced
        ? fileSystemWithMounts(request, sandbox, this.layouts)
        : this.#plainFileSystem(request, sharesNetwork);
    const options = [
      sharesNetwork ? '--share-net' : `--hostname ${hostName}`,
      // A traced task works in its mounts, and finds its working directory empty and read-only.
      traced ? `--uid ${traced.uid} --gid ${traced.gid}` : quoted('--bind', dir.path('work'), INSIDE.work),
      quoted('--ro-bind', dir.path('command'), command),
      launch.guest && limitsSysv ? quoted(...AVOID_SYSV) : '',
      mayOverlay ? `$([ ! -e ${OVERLAY.mark} ] || echo ${OVERLAY_OPTIONS} ${INSIDE.work})` : '',
      launch.needs.gpus > 0 ? gpuOptions(gpus) : '',
      // Only guests are filtered, so that the site's own users can nest containers.
      launch.guest || traced ? `--seccomp 6 6<${quoted(filter)}` : '',
      '--remount-ro /dev --remount-ro /',
    ];
    return {
      launcher: `${prefix}${bwrap} ${options.join(' ')} ${shell(programs)} ${command}`,
      tmpDir: INSIDE.tmp,
      user: traced?.user ?? TASK_USER,
      // The task sees only its own GPUs, so they count from zero. A task that spans nodes uses all that it sees.
      visibleGpus: spansNodes ? undefined : [...Array(launch.needs.gpus).keys()].join(),
      scope: { kind: 'sandbox' },
      programs,
      searchLast,
      copySteps,
    };
  }

  /** Without mounts nothing needs planning, since every mount point lies in bubblewrap's own empty root. */
  #plainFileSystem({ dir, readOnlyPaths, spansNodes }: ViewRequest, sharesNetwork: boolean): FileSystem {
    const ownFile = (name: string): string[] => ['--ro-bind', join(this.filesDir, name), `/etc/${name}`];
    const ifPresent = (path: string): string[] => ['--ro-bind-try', path, path];
    const options = [
      ...['passwd', 'group'].flatMap(ownFile),
      ...(sharesNetwork ? NETWORK_FILES.flatMap(ifPresent) : ownFile('hosts')),
      ...(spansNodes ? INTERFACE_DIRS.flatMap(ifPresent) : ['--dir', '/sys/class/net']),
      // /tmp and /dev/shm are on disk, where the disk limit counts them. A tmpfs would escape the memory limit too.
      ...['--bind', dir.path('tmp'), INSIDE.tmp, '--bind', dir.path('tmp'), '/dev/shm'],
      ...readOnlyPaths.flatMap((path) => ['--ro-bind', path, path]),
      ...[...SYSTEM_DIRS, ...readOnlyPaths].flatMap((path) => this.#hideSecretsWithin(path)),
    ];
    const systemFiles = this.supervisor === 'runner' ? this.#localSystemFiles.options() : SYSTEM_FILE_OPTIONS;
    const bwrap = `bwrap ${this.#systemOptions} ${systemFiles} ${quoted(...options)}`;
    return { bwrap, command: INSIDE.command, programs: SYSTEM_PROGRAMS };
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
  return systemDirs().flatMap(({ path, target }) =>
    target === undefined ? ['--ro-bind', path, path] : ['--symlink', target, path],
  );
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
