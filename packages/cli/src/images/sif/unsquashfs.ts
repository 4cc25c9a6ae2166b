import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '@intertie/common';
import type { Stream } from '../io/byte-reader.ts';

/** The first version that writes pseudo files. */
const MIN_VERSION = '4.5';

/**
 * A pseudo file lists all files and then has their contents, so nothing is unpacked to disk. Version 4.5 can write
 * one only to a path, which Node's sockets do not have, so a real pipe comes between. Stdout gets a progress bar.
 */
const SCRIPT =
  '{ "$0" -no-xattrs -data-queue 32 -frag-queue 32 -offset "$1" -pf /dev/fd/3 "$2" 3>&1 >/dev/null || kill $$; } | cat';

/** The squashfs at `offset` in a file, as a pseudo file. unsquashfs ends with the reader, or with this process. */
export async function* pseudoFileOf(path: string, offset: number): Stream {
  const child = spawn('/bin/sh', ['-c', SCRIPT, findUnsquashfs(), String(offset), realpathSync(path)], {
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let complaint = '';
  child.stderr.on('data', (text) => {
    complaint = `${complaint}${text}`.slice(0, 300);
  });
  const closed = once(child, 'close');
  yield* child.stdout;
  const [code] = await closed;
  if (code !== 0) {
    throw new UserError(
      `unsquashfs cannot read its file system (${complaint.trim().replaceAll('\n', ' ')}). Copy, pull or build it again.`,
    );
  }
}

/** Apptainer may have a newer one than the system, beside itself or in its libexec directory. */
function findUnsquashfs(): string {
  const path = (process.env.PATH ?? '').split(':').filter((dir) => dir.startsWith('/'));
  const ofApptainer = ['apptainer', 'singularity'].flatMap((name) =>
    path
      .filter((dir) => existsSync(join(dir, name)))
      .map((dir) => dirname(realpathSync(join(dir, name))))
      .flatMap((dir) => [dir, join(dir, '../libexec', name, 'bin')]),
  );
  const found = [...path, ...ofApptainer, '/usr/sbin']
    .map((dir) => join(dir, 'unsquashfs'))
    .find(isNewEnough);
  if (found) return found;
  throw new UserError(
    `A .sif is read with unsquashfs ${MIN_VERSION} or later, and there is none on PATH or beside Apptainer. Load Apptainer's module, install squashfs-tools (conda-forge has it), or give the directory that apptainer build --sandbox makes.`,
  );
}

function isNewEnough(program: string): boolean {
  if (!existsSync(program)) return false;
  const [, version = '0'] =
    /version (\d+\.\d+)/.exec(spawnSync(program, ['-version']).stdout?.toString() ?? '') ?? [];
  return version.localeCompare(MIN_VERSION, 'en', { numeric: true }) >= 0;
}
