// Reads and decompresses the blocks of a squashfs 4.0 file system. Its numbers are little-endian.
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { inflate } from 'node:zlib';
import { UserError } from '@intertie/common';
import { LRUCache } from 'lru-cache';
import { concat } from '../../files/hash.ts';
import { ByteReader } from '../io/byte-reader.ts';
import { decompressed } from '../io/decompress.ts';
import { readRange } from '../io/scratch-file.ts';

const SUPERBLOCK = {
  bytes: 96,
  blockBytes: 12,
  compressor: 20,
  root: 32,
  used: 40,
  inodes: 64,
  directories: 72,
  fragments: 80,
};
const MAGIC = 'hsqs';
const BLOCK_BYTES = { min: 2 ** 12, max: 2 ** 20 };
const METADATA_BYTES = 8192;
const CACHED_BYTES = 2 ** 25;

/** The format numbers these from 1. */
const COMPRESSORS = ['gzip', 'lzma', 'lzo', 'xz', 'lz4', 'zstd'];

/** A stored size has this bit if its block is not compressed. */
const IS_PLAIN = { metadata: 2 ** 15, data: 2 ** 24 };

/** Where each fragment is stored: 8 bytes of position, 4 of size and 4 that are unused. */
const FRAGMENT_ENTRY_BYTES = 16;

/** Returns the next bytes of a table each time that it is called. */
export type TableReader = (bytes: number) => Promise<Buffer>;

export function damaged(): UserError {
  return new UserError('Its file system is damaged. Copy, pull or build it again.');
}

export const uint64 = (part: Buffer, at: number): number => Number(part.readBigUInt64LE(at));

export class SquashfsBlocks {
  readonly blockBytes: number;
  readonly storedBytes: number;
  /** Where the root directory's inode lies in the table of inodes. */
  readonly root: { block: number; offset: number };
  readonly #compressor: string | undefined;
  /** Many files share one block of metadata, and one fragment. */
  readonly #shared = new LRUCache<number, { content: Buffer; end: number }>({
    maxSize: CACHED_BYTES,
    sizeCalculation: ({ content }) => content.length + 100,
  });

  /** `start` is where the file system begins in the open file. */
  static async open(fd: number, start: number): Promise<SquashfsBlocks> {
    return new SquashfsBlocks(fd, start, await concat(readRange(fd, start, SUPERBLOCK.bytes)));
  }

  private constructor(
    private readonly fd: number,
    private readonly start: number,
    private readonly superblock: Buffer,
  ) {
    if (superblock.length < SUPERBLOCK.bytes || superblock.toString('latin1', 0, 4) !== MAGIC)
      throw damaged();
    this.blockBytes = superblock.readUInt32LE(SUPERBLOCK.blockBytes);
    if (this.blockBytes < BLOCK_BYTES.min || this.blockBytes > BLOCK_BYTES.max) throw damaged();
    this.storedBytes = uint64(superblock, SUPERBLOCK.used);
    this.root = {
      block: superblock.readUInt32LE(SUPERBLOCK.root + 2),
      offset: superblock.readUInt16LE(SUPERBLOCK.root),
    };
    this.#compressor = COMPRESSORS[superblock.readUInt16LE(SUPERBLOCK.compressor) - 1];
    if (this.#compressor !== 'gzip' && this.#compressor !== 'zstd') {
      throw new UserError(
        `It is compressed with ${this.#compressor ?? 'an unknown method'}, and only gzip and zstd are read. Convert it with apptainer build NEW.sif OLD.sif.`,
      );
    }
  }

  /** Reads a table from `offset` within the block of metadata that lies `block` bytes after the table's start. */
  table(name: 'inodes' | 'directories', block: number, offset: number): TableReader {
    return this.#metadata(uint64(this.superblock, SUPERBLOCK[name]) + block, offset);
  }

  /** A block of a file. `size` is as an inode lists it, and 0 stands for a block of zeros. */
  async data(position: number, size: number): Promise<Buffer> {
    if (size === 0) return Buffer.alloc(this.blockBytes);
    return this.#block(position, storedSize(size), size >= IS_PLAIN.data, this.blockBytes);
  }

  /** A fragment is a block that holds small files, and the ends of larger ones. */
  async fragment(index: number): Promise<Buffer> {
    const at = index * FRAGMENT_ENTRY_BYTES;
    const pointerAt = uint64(this.superblock, SUPERBLOCK.fragments) + 8 * Math.floor(at / METADATA_BYTES);
    const pointer = uint64(await this.#read(pointerAt, 8), 0);
    const entry = await this.#metadata(pointer, at % METADATA_BYTES)(FRAGMENT_ENTRY_BYTES);
    const position = uint64(entry, 0);
    const content = this.#shared.get(position)?.content ?? (await this.data(position, entry.readUInt32LE(8)));
    this.#shared.set(position, { content, end: position });
    return content;
  }

  #metadata(first: number, offset: number): TableReader {
    let [position, at] = [first, offset];
    return async (bytes) => {
      const parts: Buffer[] = [];
      for (let left = bytes; left > 0; ) {
        const { content, end } = this.#shared.get(position) ?? (await this.#metadataBlock(position));
        const part = content.subarray(at, at + left);
        if (part.length === 0) throw damaged();
        parts.push(part);
        left -= part.length;
        at += part.length;
        if (at === content.length) [position, at] = [end, 0];
      }
      return Buffer.concat(parts);
    };
  }

  async #metadataBlock(position: number): Promise<{ content: Buffer; end: number }> {
    const header = (await this.#read(position, 2)).readUInt16LE();
    const bytes = header % IS_PLAIN.metadata;
    const content = await this.#block(position + 2, bytes, header >= IS_PLAIN.metadata, METADATA_BYTES);
    const block = { content, end: position + 2 + bytes };
    this.#shared.set(position, block);
    return block;
  }

  async #block(position: number, bytes: number, isPlain: boolean, maxBytes: number): Promise<Buffer> {
    const stored = await this.#read(position, bytes);
    if (isPlain) return stored;
    const decoding =
      this.#compressor === 'gzip'
        ? promisify(inflate)(stored, { maxOutputLength: maxBytes, chunkSize: maxBytes })
        : concat(new ByteReader(decompressed(Readable.from([stored]))).take(maxBytes));
    return decoding.catch(() => Promise.reject(damaged()));
  }

  async #read(position: number, bytes: number): Promise<Buffer> {
    if (position + bytes > Math.min(this.storedBytes, Number.MAX_SAFE_INTEGER - this.start)) throw damaged();
    const stored = await concat(readRange(this.fd, this.start + position, bytes));
    if (stored.length < bytes) throw damaged();
    return stored;
  }
}

/** The bytes that a block of data takes in the image. */
export function storedSize(size: number): number {
  return size % IS_PLAIN.data;
}
