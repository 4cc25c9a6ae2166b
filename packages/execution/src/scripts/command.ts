import { quoted } from '@intertie/common';
import { type Launch, perRank } from '@intertie/core';
import { hasImage, SANDBOX_DIRS } from '@intertie/protocol';
import { partition } from 'es-toolkit';
import { afterCommand, type BackgroundOptions, beforeSetup, stopTimer } from './background.ts';
import { type Programs, SYSTEM_PROGRAMS } from './programs.ts';

export const TASK_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
export const DEFAULT_UMASK = 0o022;
/** How a shell reports a death by SIGTERM. */
export const TERMINATED = 143;
/** A trace begins with the process that looks for this path. Its working directory follows. */
export const TASK_BEGINS = `${SANDBOX_DIRS.own}/task-begins`;
export const MARK_TASK_BEGINS = `[ -e "${TASK_BEGINS}$PWD" ]`;

/**
 * These size a program's thread pools for the task's CPUs. OpenBLAS, MKL, BLIS, PyTorch and nproc all obey the first.
 * Their own variables are left unset, because those would overrule a user who sets only OMP_NUM_THREADS.
 */
const THREAD_VARIABLES = [
  'OMP_NUM_THREADS',
  'GOMAXPROCS',
  'JULIA_NUM_THREADS',
  'JULIA_CPU_THREADS',
  'PYTHON_CPU_COUNT',
  'LOKY_MAX_CPU_COUNT',
  'POLARS_MAX_THREADS',
  'RAYON_NUM_THREADS',
];

const SEARCH_PATHS = ['PATH', 'LD_LIBRARY_PATH'] as const;
export type SearchPath = (typeof SEARCH_PATHS)[number];

interface CommandOptions extends BackgroundOptions {
  launch: Launch;
  user: string;
  visibleGpus?: string;
  /** Directories that go last in the task's search paths, whatever sets those. */
  searchLast?: Partial<Record<SearchPath, string>>;
  /** The site's lines of shell. They run after the site's variables are set, and before the user's. */
  setup: string[];
  /** The script is one rank of several, which the batch system starts. Otherwise it starts all ranks itself. */
  spansNodes?: boolean;
  /** A tag's own way to start ranks, such as mpiexec. The count and the command are added to it. */
  rankLauncher?: string;
  /** No runner watches the task, so the script itself sends SIGTERM at the time limit. */
  hasOwnTimer?: boolean;
}

/**
 * The script that runs inside the runtime. When it ends, so does all that the task started.
 * A task that has written nothing to descriptor 3 counts as never started, so on a full disk it must not start.
 */
export function commandScript(command: CommandOptions): string {
  const { launch, workDir, spansNodes, rankLauncher, hasOwnTimer, programs = SYSTEM_PROGRAMS } = command;
  const ranks = spansNodes ? 1 : (launch.needs.ranks ?? 1);
  const { before, start } = startOf(
    quoted(...(launch.commandPrefix ?? []), ...launch.command),
    ranks,
    programs,
    rankLauncher,
  );
  const [beforeTags, afterTags] = partition(launch.env, (variable) => isExtendedByTags(variable, launch));
  const setup = [`umask ${(launch.umask ?? DEFAULT_UMASK).toString(8)}`, ...command.setup.filter(Boolean)];
  return `cd ${quoted(workDir)} || exit
export ${quoted(...siteVariables(command), ...beforeTags)}
${beforeSetup(command)}
${before}
${setup.map((line) => `eval ${quoted(line)} || exit\n`).join('')}set +euf
${hasOwnTimer ? stopTimer(launch.timeLimitMs, programs) : ''}echo >&3 || exit
exec 3>&-
[ -z "$_intertie_stopped" ] || exit ${TERMINATED}
(
${launch.traced ? `${MARK_TASK_BEGINS}\n` : ''}_intertie_site_path=$PATH
export ${quoted(...afterTags)}${searchedLast(command)}
${spansNodes ? '' : `export INTERTIE_RANK=0 INTERTIE_RANKS=${ranks} INTERTIE_HOSTS=127.0.0.1\n`}${start}
)
code=$?
unset IFS
PATH=${TASK_PATH}
${afterCommand(command)}`;
}

/** An image sets its whole PATH, which would hide a tag's programs. So it is set first, and the tags add to it. */
function isExtendedByTags(variable: string, { mounts = [] }: Launch): boolean {
  return hasImage(mounts) && SEARCH_PATHS.some((name) => variable.startsWith(`${name}=`));
}

function searchedLast({ searchLast = {} }: CommandOptions): string {
  return Object.entries(searchLast)
    .map(([name, dir]) => ` ${name}="\${${name}:+$${name}:}"${quoted(dir)}`)
    .join('');
}

function siteVariables({ launch, tmpDir, user, visibleGpus, rankLauncher }: CommandOptions): string[] {
  return [
    ...[`PATH=${TASK_PATH}`, `HOME=${launch.traced?.home ?? tmpDir}`, `TMPDIR=${tmpDir}`, 'LANG=C.UTF-8'],
    ...[`USER=${user}`, `LOGNAME=${user}`],
    ...THREAD_VARIABLES.map((name) => `${name}=${perRank(launch.needs).cpus}`),
    ...(visibleGpus === undefined ? [] : [`CUDA_VISIBLE_DEVICES=${visibleGpus}`]),
    ...(rankLauncher ? [`INTERTIE_LAUNCHER=${rankLauncher}`] : []),
  ];
}

/** Sets INTERTIE_RANK from the variables that MPI's launchers set. The first argument is the user's PATH. */
const AS_MPI_RANK = `export INTERTIE_RANK="\${PMI_RANK:-\${PMIX_RANK:-$OMPI_COMM_WORLD_RANK}}" PATH="$1"; shift; exec "$@"`;

/** Shell that starts the ranks. `start` runs among the user's variables, so it uses no name that a user might have. */
function startOf(
  command: string,
  ranks: number,
  { sh, mkfifo, rm }: Programs,
  launcher?: string,
): { before: string; start: string } {
  if (ranks === 1) return { before: '', start: `exec ${command}` };
  if (launcher) {
    const start = `_intertie_user_path=$PATH
PATH=$_intertie_site_path
${launcher} ${ranks} ${sh} -c ${quoted(AS_MPI_RANK)} rank "$_intertie_user_path" ${command}`;
    return { before: '', start };
  }
  // Each rank reports its exit code on a pipe. The first failure ends the task, and so the others.
  const pipe = '"$TMPDIR/.intertie-ranks"';
  const start = `exec 6<&0
_intertie_rank=0
while [ "$_intertie_rank" -lt ${ranks} ]; do
  { (export INTERTIE_RANK="$_intertie_rank"; exec ${command} <&6 5>&- 6<&-); echo "$?" >&5; } &
  exec 6</dev/null
  _intertie_rank=$((_intertie_rank + 1))
done
while [ "$_intertie_rank" -gt 0 ]; do
  IFS= read -r _intertie_code <&5
  [ "$_intertie_code" = 0 ] || exit "$_intertie_code"
  _intertie_rank=$((_intertie_rank - 1))
done`;
  return { before: `${mkfifo} ${pipe} && exec 5<>${pipe} && ${rm} ${pipe} || exit`, start };
}
