import { posix } from 'node:path';
import { formatSize, UserError } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { Progress } from '../../terminal/progress.ts';
import type { Stream } from '../io/byte-reader.ts';
import { decompressed } from '../io/decompress.ts';
import { verified } from '../io/digests.ts';
import { padded, type TarMember, tarMembers } from '../io/tar.ts';
import { invalidEntry, type Layer, type StreamedChange } from './layer.ts';

const WHITEOUT = '.wh.';
const OPAQUE = '.wh..wh..opq';

/** The most that may lie between two files, or after the last one. */
const MAX_GAP_BYTES = 32 * 2 ** 20;

export interface TarLayerSource {
  /** The repository or the file that holds it. */
  origin: string;
  /** Such as "layer 2 of 5". */
  name: string;
  /** The digest of the uncompressed tar file. */
  diffId: string;
  /** Its size as it is stored. */
  bytes: number;
  open(): Stream;
}

export function tarLayer(source: TarLayerSource): Layer {
  return { cacheKey: `${source.origin} ${source.diffId}`, changes: () => changesOf(source) };
}

async function* changesOf({ name, diffId, bytes, open }: TarLayerSource): AsyncGenerator<StreamedChange> {
  const { baseBytes, ratio } = LIMITS.layerGrowth;
  const maxBytes = Math.min(LIMITS.imageBytes, baseBytes + ratio * bytes);
  const bomb = new UserError(
    `The image's ${name} unpacks to far more than its ${formatSize(bytes)}, or to over ${formatSize(maxBytes)}. Build it without huge empty or sparse files.`,
  );
  let endOfLastFile = 0;

  async function* bounded(stream: Stream): Stream {
    let position = 0;
    for await (const chunk of stream) {
      position += chunk.length;
      if (position > endOfLastFile + MAX_GAP_BYTES) throw bomb;
      yield chunk;
    }
  }

  async function* explained<Item>(items: AsyncIterable<Item>): AsyncGenerator<Item> {
    try {
      yield* items;
    } catch (error) {
      if (error instanceof UserError || !(error instanceof Error) || 'syscall' in error) throw error;
      throw new UserError(
        `The image's ${name} cannot be read as a plain, gzip or zstd tar file (${error.message}). Push or save the image again.`,
      );
    }
  }

  const progress = new Progress(`reading ${name}`, bytes, formatSize);
  const tar = verified(bounded(decompressed(progress.count(open()))), diffId, `The image's ${name}`);
  try {
    for await (const member of explained(tarMembers(padded(tar)))) {
      // The declared size is checked, so a bomb is refused before it is unpacked.
      endOfLastFile = member.offset + (member.header.type === 'directory' ? 0 : member.header.size);
      if (endOfLastFile > maxBytes) throw bomb;
      yield changeOf({ ...member, chunks: explained(member.chunks) });
    }
  } finally {
    progress.clear();
  }
}

function changeOf({ header, chunks }: TarMember): StreamedChange {
  const { name: path, mode, type } = header;
  const pax = (header.pax ?? {}) as Record<string, string>;
  const seconds = Number(pax.mtime ?? header.mtime.getTime() / 1000) || 0;
  const mtimeUs = Math.min(Math.max(0, Math.round(seconds * 1e6)), Number.MAX_SAFE_INTEGER);
  const common = { path, mode, mtimeUs };

  const { dir, base } = posix.parse(path);
  if (base === OPAQUE) return { ...common, kind: 'opaque', path: dir };
  if (base.startsWith(WHITEOUT)) {
    const name = base.slice(WHITEOUT.length);
    if (/^\.{0,2}$/.test(name)) throw invalidEntry(path, 'is a whiteout that names no file');
    return { ...common, kind: 'whiteout', path: `${dir}/${name}` };
  }
  if (!type || Object.keys(pax).some((key) => key.startsWith('GNU.sparse.')))
    throw invalidEntry(path, 'is a sparse file or an entry of an unknown type');
  if (type === 'directory') return { ...common, kind: 'directory' };
  if (type === 'symlink' || type === 'link')
    return { ...common, kind: type === 'link' ? 'hard-link' : 'symlink', target: header.linkname ?? '' };
  if (type === 'file' || type === 'contiguous-file')
    return { ...common, kind: 'file', content: { bytes: header.size, chunks } };
  return { ...common, kind: 'special' };
}
