// Lists the files of a squashfs. Nothing is unpacked to disk, and a file's blocks are read only if it is wanted.
// The unsquashfs of many clusters is too old to stream a file system, or to find one within a .sif.
import { formatSize } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { Progress } from '../../terminal/progress.ts';
import type { Stream } from '../io/byte-reader.ts';
import { invalidEntry, type StreamedChange, tooLarge, tooManyFiles } from '../layers/layer.ts';
import { damaged, SquashfsBlocks, storedSize, type TableReader, uint64 } from './squashfs-blocks.ts';

/** Each type of inode also has an extended form, whose number is higher by `EXTENDED`. */
const TYPES = { directory: 1, file: 2, symlink: 3 };
const EXTENDED = 7;

const NO_FRAGMENT = 0xffff_ffff;
/** A directory's size counts this much for "." and "..", which are not stored. */
const UNSTORED_BYTES = 3;
/** This many blocks of a file are decompressed at once, on Node's threads. */
const BLOCKS_AT_ONCE = 8;

/** A path, and where its inode lies in the table of inodes. */
interface Name {
  path: string;
  block: number;
  offset: number;
}

interface FileInode {
  bytes: number;
  /** Where its first block lies. The sizes of its blocks follow the inode. */
  start: number;
  fragment: number;
  offsetInFragment: number;
}

/** Yields all that the file system at `start` in the open file holds, with each directory before its contents. */
export async function* changesOfSquashfs(fd: number, start: number): AsyncGenerator<StreamedChange> {
  const blocks = await SquashfsBlocks.open(fd, start);
  const progress = new Progress('reading the image', blocks.storedBytes, formatSize);
  const firstPaths = new Map<string, string>();
  const pending: Name[] = [{ path: '', ...blocks.root }];
  let totalBytes = 0;
  try {
    for (let name = pending.pop(); name; name = pending.pop()) {
      const { path, block, offset } = name;
      const read = blocks.table('inodes', block, offset);
      const header = await read(16);
      const isExtended = header.readUInt16LE(0) > EXTENDED;
      const type = header.readUInt16LE(0) - (isExtended ? EXTENDED : 0);
      const common = { path, mode: header.readUInt16LE(2), mtimeUs: header.readUInt32LE(8) * 1e6 };
      const firstPath = firstPaths.get(`${block} ${offset}`);
      firstPaths.set(`${block} ${offset}`, firstPath ?? path);

      if (firstPath !== undefined) yield { ...common, kind: 'hard-link', target: firstPath };
      else if (type === TYPES.directory) {
        yield { ...common, kind: 'directory' };
        const children = await childrenOf(
          blocks,
          path,
          read,
          isExtended,
          LIMITS.filesPerTree - pending.length,
        );
        // They are taken from the end, so the files are read in the order in which they are stored.
        for (const child of children.reverse()) pending.push(child);
      } else if (type === TYPES.file) {
        const file = await fileInode(read, isExtended);
        totalBytes += file.bytes;
        if (totalBytes > LIMITS.imageBytes) throw tooLarge(`over ${formatSize(LIMITS.imageBytes)} of files`);
        const chunks = contentOf(blocks, file, read, progress);
        yield { ...common, kind: 'file', content: { bytes: file.bytes, chunks } };
      } else if (type === TYPES.symlink) {
        const bytes = (await read(8)).readUInt32LE(4);
        if (bytes > LIMITS.pathBytes) throw damaged();
        yield { ...common, kind: 'symlink', target: (await read(bytes)).toString() };
      } else yield { ...common, kind: 'special' };
    }
  } finally {
    progress.clear();
  }
}

async function childrenOf(
  blocks: SquashfsBlocks,
  path: string,
  readInode: TableReader,
  isExtended: boolean,
  maxCount: number,
): Promise<Name[]> {
  if (path.length > LIMITS.pathBytes) throw invalidEntry(path, 'lies too deep');
  const inode = await readInode(isExtended ? 24 : 16);
  const [size, read] = isExtended
    ? [inode.readUInt32LE(4), blocks.table('directories', inode.readUInt32LE(8), inode.readUInt16LE(18))]
    : [inode.readUInt16LE(8), blocks.table('directories', inode.readUInt32LE(0), inode.readUInt16LE(10))];
  const children: Name[] = [];
  // The entries come in groups whose inodes lie in one block. A group's count and a name's length are stored less one.
  for (let left = size - UNSTORED_BYTES; left > 0; ) {
    const group = await read(12);
    left -= group.length;
    for (let count = group.readUInt32LE(0) + 1; count > 0; count--) {
      const entry = await read(8);
      const name = await read(entry.readUInt16LE(6) + 1);
      left -= entry.length + name.length;
      if (left < 0 || name.length > LIMITS.pathPartBytes) throw damaged();
      if (children.length >= maxCount) throw tooManyFiles();
      children.push({ path: `${path}/${name}`, block: group.readUInt32LE(4), offset: entry.readUInt16LE(0) });
    }
  }
  return children;
}

async function fileInode(read: TableReader, isExtended: boolean): Promise<FileInode> {
  const inode = await read(isExtended ? 40 : 16);
  const uint32 = (at: number): number => inode.readUInt32LE(at);
  return isExtended
    ? { start: uint64(inode, 0), bytes: uint64(inode, 8), fragment: uint32(28), offsetInFragment: uint32(32) }
    : { start: uint32(0), fragment: uint32(4), offsetInFragment: uint32(8), bytes: uint32(12) };
}

async function* contentOf(
  blocks: SquashfsBlocks,
  { bytes, start, fragment, offsetInFragment }: FileInode,
  readSizes: TableReader,
  progress: Progress,
): Stream {
  const { blockBytes } = blocks;
  const tailBytes = fragment === NO_FRAGMENT ? 0 : bytes % blockBytes;
  let position = start;
  for (let left = bytes - tailBytes; left > 0; ) {
    const sizes = await readSizes(4 * Math.min(BLOCKS_AT_ONCE, Math.ceil(left / blockBytes)));
    const reading: Promise<Buffer>[] = [];
    for (let at = 0; at < sizes.length; at += 4) {
      const size = sizes.readUInt32LE(at);
      reading.push(blocks.data(position, size));
      position += storedSize(size);
      progress.add(storedSize(size));
    }
    for (const block of await Promise.all(reading)) {
      yield partOf(block, 0, Math.min(left, blockBytes));
      left -= blockBytes;
    }
  }
  if (tailBytes > 0) yield partOf(await blocks.fragment(fragment), offsetInFragment, tailBytes);
}

function partOf(block: Buffer, offset: number, bytes: number): Buffer {
  if (offset + bytes > block.length) throw damaged();
  return block.subarray(offset, offset + bytes);
}
