import { posix } from 'node:path';
import { hasImage, SANDBOX_DIRS, TEMPORARY_DIRS, type TracedRun } from '@intertie/protocol';
import { uniq } from 'es-toolkit';
import type { MountedTree } from '../runtime.ts';
import { CPU_DIR, INTERFACE_DIRS, isSystemFile, NETWORK_FILES, systemDirs } from '../system-files.ts';
import { DRIVER_DIRS } from './gpu-driver.ts';
import type { Placement } from './plan.ts';

export const COMMAND_PATH = `${SANDBOX_DIRS.own}/command`;
export const ACCOUNT_FILES = ['/etc/passwd', '/etc/group'];

/** All that decides the file system of a task with mounts. The tasks of one job share it. */
export interface LayoutRequest {
  mounts: MountedTree[];
  tagPaths: string[];
  sharesNetwork: boolean;
  spansNodes: boolean;
  hasGpus: boolean;
  /** A traced task shares its layout with no other. Its writable trees lie in `copiesDir`. */
  traced?: { account: TracedRun; hostName: string; copiesDir: string };
}

/** Outside an image, the task sees the driver in the host's /usr. */
export function needsGpuDriver(request: LayoutRequest): boolean {
  return request.hasGpus && hasImage(request.mounts);
}

/** Everything that the task sees. `filesDir` holds the sandbox's own versions of files in /etc. */
export function placementsOf(request: LayoutRequest, filesDir: string): Placement[] {
  const { mounts, tagPaths, sharesNetwork, spansNodes, traced } = request;
  const { work, own, proc, dev } = SANDBOX_DIRS;
  const supplied = (kind: 'empty' | 'writable' | 'reserved', ...paths: string[]): Placement[] =>
    paths.map((path) => ({ path, content: { kind } }));
  const ownFile = (path: string): Placement => ({
    path,
    content: { kind: 'host', source: posix.join(filesDir, posix.basename(path)) },
  });
  return [
    ...(hasImage(mounts) ? [] : hostSystem(request)),
    ...(hasImage(mounts) || traced ? supplied('writable', TEMPORARY_DIRS.varTmp) : []),
    ...supplied('reserved', work, own, proc, dev),
    ...supplied('reserved', ...(needsGpuDriver(request) ? [DRIVER_DIRS.LD_LIBRARY_PATH] : [])),
    ...supplied('writable', TEMPORARY_DIRS.tmp),
    ...supplied('empty', SANDBOX_DIRS.sys, '/sys/class/net'),
    ...(spansNodes ? INTERFACE_DIRS : [CPU_DIR]).map(ifPresent),
    ...ACCOUNT_FILES.map(ownFile),
    ...NETWORK_FILES.map(sharesNetwork ? ifPresent : ownFile),
    ...(traced ? [ownFile('/etc/nsswitch.conf')] : []),
    ...tagPaths.map(fromHost),
    ...mounts.map(
      ({ path, source, writable }): Placement => ({
        path,
        content: { kind: 'tree', source, ...(writable && { writableMount: path }) },
      }),
    ),
  ];
}

/** Only those system files need planning that have something mounted within them. The task's machine adds the rest. */
function hostSystem({ mounts, tagPaths, traced }: LayoutRequest): Placement[] {
  const outermostSystemDir = (path: string): string[] => {
    const parent = posix.dirname(path);
    return isSystemFile(posix.dirname(parent)) ? outermostSystemDir(parent) : [parent];
  };
  const paths = [...tagPaths, ...mounts.map(({ path }) => path)];
  const withinSystemFiles = paths.filter((path) => isSystemFile(posix.dirname(path)));
  return [
    ...systemDirs().map(
      ({ path, target }): Placement =>
        target === undefined ? fromHost(path) : { path, content: { kind: 'link', target } },
    ),
    // Links back from a directory's original are made before the machine adds its system files here.
    { path: '/var', content: { kind: 'empty' } },
    // Nearly every origin has /opt, and would drop a copy that missed it. Python looks there for a missing /opt/NAME.
    ...(traced && !paths.includes('/opt') ? [{ path: '/opt', content: { kind: 'empty' } } as const] : []),
    ...uniq(withinSystemFiles.flatMap(outermostSystemDir)).map(ifPresent),
  ];
}

function fromHost(path: string): Placement {
  return { path, content: { kind: 'host', source: path } };
}

function ifPresent(path: string): Placement {
  return { path, content: { kind: 'host', source: path, isOptional: true } };
}
