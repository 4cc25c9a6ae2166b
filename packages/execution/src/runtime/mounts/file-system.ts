import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quoted } from '@intertie/common';
import { SANDBOX_DIRS, TEMPORARY_DIRS } from '@intertie/protocol';
import { partition } from 'es-toolkit';
import { REPORT_FILE } from '../../scripts/background.ts';
import type { Programs } from '../../scripts/programs.ts';
import type { TaskView, ViewRequest } from '../runtime.ts';
import { DRIVER_DIRS } from './gpu-driver.ts';
import { HOST_PROGRAMS } from './host-programs.ts';
import type { Layout, Layouts } from './layouts.ts';
import { COMMAND_PATH, needsGpuDriver } from './placements.ts';
import { OPTION_DESCRIPTORS } from './start-script.ts';

/** All that a sandboxed task sees, except its own directory, its command script and its GPUs. */
export interface FileSystem extends Pick<TaskView, 'searchLast' | 'copySteps'> {
  /** Shell that starts bubblewrap with the options for it. More options may follow. */
  bwrap: string;
  /** The mount point of the command script. */
  command: string;
  programs: Programs;
}

interface Sandbox {
  sharesNetwork: boolean;
  /** Shell that starts bubblewrap. */
  program: string;
  namespaceOptions: string[];
  hostName: string;
}

export function fileSystemWithMounts(
  view: ViewRequest,
  { sharesNetwork, program, namespaceOptions, hostName }: Sandbox,
  layouts: Layouts,
): FileSystem {
  const { launch, dir, mounts, readOnlyPaths, spansNodes } = view;
  // Bubblewrap makes /dev itself, and no mount may lie there.
  const [devices, tagPaths] = partition(readOnlyPaths, (path) => path.startsWith(`${SANDBOX_DIRS.dev}/`));
  const traced = launch.traced && { account: launch.traced, hostName, copiesDir: dir.path('work/files') };
  const request = { mounts, tagPaths, sharesNetwork, spansNodes, traced, hasGpus: launch.needs.gpus > 0 };
  const layout = layouts.assign(dir, request);
  const words = [
    `/bin/sh ${quoted(join(layout.dir, 'start'))} ${program} --args ${OPTION_DESCRIPTORS.readOnly}`,
    quoted(...namespaceOptions),
    traced ? separateTemporaryDirOptions(view, layout) : temporaryDirOptions(view, layout),
    quoted(...devices.flatMap((path) => ['--ro-bind', path, path])),
    `--args ${OPTION_DESCRIPTORS.withinWritable}`,
  ];
  return {
    bwrap: words.join(' '),
    command: COMMAND_PATH,
    programs: HOST_PROGRAMS,
    searchLast: needsGpuDriver(request) ? DRIVER_DIRS : undefined,
    copySteps: layout.copySteps,
  };
}

/**
 * They all lie in the attempt's `tmp`, where the disk limit counts them. Bubblewrap makes mount points in them, and
 * must meet no link there. So no other mount may reach such a directory, nor any rank that has already started.
 */
function temporaryDirOptions({ dir, spansNodes }: ViewRequest, { temporaryDirs }: Layout): string {
  const tmp = dir.path('tmp');
  const fresh = `"$(mktemp -d ${quoted(join(tmp, '.XXXXXXXXXXXX'))})"`;
  const bindAll = (isFresh: (each: Layout['temporaryDirs'][number]) => boolean): string =>
    temporaryDirs
      .map((each) => `--bind ${isFresh(each) ? fresh : quoted(tmp)} ${quoted(each.path)}`)
      .join(' ');
  if (!spansNodes || !temporaryDirs.some(({ holdsMounts }) => holdsMounts)) {
    const options = bindAll(({ path, holdsMounts }) => holdsMounts && path !== TEMPORARY_DIRS.tmp);
    return `${options} --bind ${quoted(tmp)} /dev/shm`;
  }
  const [shm, report] = [join(tmp, 'shm'), join(tmp, REPORT_FILE)];
  mkdirSync(shm, { recursive: true });
  writeFileSync(report, '');
  const shared = ['--bind', shm, '/dev/shm', '--bind', report, join(TEMPORARY_DIRS.tmp, REPORT_FILE)];
  return `${bindAll(() => true)} ${quoted(...shared)}`;
}

/** A traced task finds them as on any node: apart from each other, and with the usual mode. */
function separateTemporaryDirOptions({ dir }: ViewRequest, { temporaryDirs }: Layout): string {
  const options = [...temporaryDirs.map(({ path }) => path), '/dev/shm'].flatMap((path, at) => {
    const source = path === TEMPORARY_DIRS.tmp ? dir.path('tmp') : join(dir.path('work'), `tmp-${at}`);
    mkdirSync(source, { recursive: true });
    chmodSync(source, 0o1777);
    return ['--bind', source, path];
  });
  return quoted(...options);
}
