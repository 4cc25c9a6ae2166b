// The files of an image that was saved to a directory or a tar file.
import { createReadStream, fstatSync, openSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { formatSize, UserError } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { Progress } from '../../terminal/progress.ts';
import type { Stream } from '../io/byte-reader.ts';
import { compressionOf, decompressed } from '../io/decompress.ts';
import { readRange, ScratchFile, scratchRoom } from '../io/scratch-file.ts';
import { tarMembers } from '../io/tar.ts';
import { tooLarge, tooManyFiles } from '../layers/layer.ts';

export interface ArchiveFile {
  bytes: number;
  open(): Stream;
}

export type ArchiveFiles = (name: string) => ArchiveFile | undefined;

const clean = (name: string): string => posix.normalize(`/${name}`);

export function directoryFiles(dir: string): ArchiveFiles {
  return (name) => {
    const path = join(dir, clean(name));
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? { bytes: stats.size, open: () => createReadStream(path) } : undefined;
  };
}

/** Reads the tar file once, to find where each member lies. */
export async function tarFiles(path: string): Promise<ArchiveFiles> {
  const original = openSync(path, 'r');
  const progress = new Progress('reading the archive', fstatSync(original).size, formatSize);
  // The layers are needed in another order than they are stored in, which a compressed stream cannot give.
  const scratch = compressionOf(await buffer(readRange(original, 0, 4))) && new ScratchFile();
  const stored = progress.count(readRange(original));
  const fd = scratch?.fd ?? original;

  const files = new Map<string, ArchiveFile>();
  const links = new Map<string, string>();
  try {
    for await (const { header, offset } of tarMembers(
      scratch ? copied(decompressed(stored), scratch) : stored,
    )) {
      const { name, type, size, linkname } = header;
      if (files.size + links.size > LIMITS.filesPerTree) throw tooManyFiles();
      if (offset + size > LIMITS.imageBytes) throw tooLarge(`over ${formatSize(LIMITS.imageBytes)} of files`);
      if (`${name}${linkname}`.length > LIMITS.pathPartBytes) continue;
      if (type === 'file') files.set(clean(name), { bytes: size, open: () => readRange(fd, offset, size) });
      // Docker stores a layer that occurs twice as a link.
      if (type === 'symlink') links.set(clean(name), clean(`${posix.dirname(name)}/${linkname}`));
      if (type === 'link') links.set(clean(name), clean(linkname));
    }
  } catch (error) {
    if (error instanceof UserError || !(error instanceof Error) || 'syscall' in error) throw error;
    throw new UserError(
      `It is not a .sif, an OCI archive or a Docker archive, or it is cut short (${error.message}). Check the path, or save the image again.`,
    );
  } finally {
    progress.clear();
  }
  return (name) => files.get(links.get(clean(name)) ?? clean(name));
}

async function* copied(stream: Stream, scratch: ScratchFile): Stream {
  let room = Math.min(scratchRoom(), LIMITS.imageBytes);
  for await (const chunk of stream) {
    room -= chunk.length;
    if (room < 0) {
      throw new UserError(
        `${tmpdir()} has too little room to decompress it. Decompress it yourself, or set TMPDIR to a larger disk.`,
      );
    }
    scratch.append(chunk);
    yield chunk;
  }
}
