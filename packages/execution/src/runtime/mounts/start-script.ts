import { quoted } from '@intertie/common';
import { parentsOf } from '@intertie/protocol';
import { uniq } from 'es-toolkit';
import { BOOT_ID_PATH } from '../../spool/reboot.ts';
import { HIDDEN_PATTERNS, SHOWN_PATTERNS } from '../system-files.ts';
import { ADD_GPU_DRIVER } from './gpu-driver.ts';
import { ADD_HOST_PROGRAMS } from './host-programs.ts';
import { COMMAND_PATH } from './placements.ts';
import type { Planned } from './plan.ts';
import { SKELETON_FUNCTIONS } from './skeleton-functions.ts';
import { skeletonSteps } from './skeleton-steps.ts';

/** The start script opens the skeleton's options on these descriptors, for `bwrap --args`. */
export const OPTION_DESCRIPTORS = { readOnly: 7, withinWritable: 8 };

export interface ScriptOptions {
  /** Holds the scripts, and a skeleton for each machine that has run them. */
  layoutDir: string;
  root: Planned;
  secretDirs: string[];
  needsGpuDriver: boolean;
  /** For a traced task: where the copies of its writable trees lie. */
  copiesDir?: string;
}

/** A file that must be hidden may come or go in these directories. /etc also changes with each new library or driver. */
const WATCHED_PATTERNS = uniq(HIDDEN_PATTERNS.split(' ').flatMap(parentsOf)).join(' ');

/**
 * `start` runs its arguments with the options open. It first runs `build`, unless this machine has done so since it
 * booted and since its software last changed. Tasks that start together each build a skeleton, so none waits, and
 * the first to be finished is kept.
 */
export function layoutScripts(options: ScriptOptions): { start: string; build: string } {
  const { readOnly, withinWritable } = OPTION_DESCRIPTORS;
  const start = `${isCurrentFunction(options.layoutDir)}
is_current || /bin/sh ${quoted(`${options.layoutDir}/build`)} </dev/null || exit
exec "$@" ${readOnly}<"$_intertie_built/read-only" ${withinWritable}<"$_intertie_built/within-writable"
`;
  return { start, build: buildScript(options) };
}

/** Sets `_intertie_built` to the link to this machine's skeleton, and defines `is_current`. */
function isCurrentFunction(layoutDir: string): string {
  return `read -r _intertie_boot <${BOOT_ID_PATH} || exit
_intertie_built=${quoted(layoutDir)}/$_intertie_boot
is_current() {
  [ -e "$_intertie_built/began" ] || return
  while IFS= read -r _intertie_path; do
    [ ! "$_intertie_path" -nt "$_intertie_built/began" ] || return
  done <"$_intertie_built/directories"
  while IFS= read -r _intertie_path && IFS= read -r _intertie_real; do
    [ "$_intertie_path" -ef "$_intertie_real" ] || return
  done <"$_intertie_built/real-paths"
}`;
}

/** It works in the attempt's directory, so that what a failed or killed build leaves is removed with the attempt. */
function buildScript({ layoutDir, root, secretDirs, needsGpuDriver, copiesDir }: ScriptOptions): string {
  const { readOnly, withinWritable } = skeletonSteps(root, copiesDir);
  return `set -e
${isCurrentFunction(layoutDir)}
umask 022
work=$(mktemp -d "$PWD/skeleton-XXXXXXXX")
final=${quoted(layoutDir)}/\${work##*/}
skeleton=$work/root final_skeleton=$final/root
cd "$work"
: >began
mkdir "$skeleton"
printf '%s\\n' ${WATCHED_PATTERNS} >directories
secrets=$(
  readlink -m -- ${quoted(...secretDirs)}
  for path in ${HIDDEN_PATTERNS}; do [ ! -f "$path" ] || [ -L "$path" ] || readlink -e "$path"; done
)
system_files=$(for path in ${SHOWN_PATTERNS}; do [ ! -e "$path" ] || echo "$path"; done)
set -Cf
IFS='
'
keeps_real_paths=${copiesDir === undefined ? '' : 1}
${SKELETON_FUNCTIONS}

: >real-paths >mount-points
exec >read-only
${readOnly.join('\n')}
for path in $system_files; do
  case $path/ in ${suppliedPaths(root)
    .map((path) => `${quoted(path === '/' ? path : `${path}/`)}*`)
    .join(' | ')}) continue ;; esac
  [ -e "$skeleton$path" ] || add_from_host "$path" "$path"
done
: >"$skeleton${COMMAND_PATH}"
${ADD_HOST_PROGRAMS}
${needsGpuDriver ? ADD_GPU_DRIVER : ''}
exec >within-writable
${withinWritable.join('\n')}
exec >&-
xargs -0r mkdir -p -- <mount-points
if is_current; then rm -rf -- "$work" 2>/dev/null || :; exit; fi
ln -s "$final" link
mv -T "$work" "$final"
mv -T "$final/link" "$_intertie_built"
`;
}

/** The outermost paths whose content the plan decides. The host's system files may be added everywhere else. */
function suppliedPaths(planned: Planned): string[] {
  return planned.kind === 'directory' && !planned.source
    ? planned.children.flatMap(suppliedPaths)
    : [planned.path];
}
