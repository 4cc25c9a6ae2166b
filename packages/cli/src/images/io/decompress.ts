import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { ByteReader, type Stream } from './byte-reader.ts';

/** The zstd program refuses larger windows too, unless it is told how much memory it may take. */
const MAX_ZSTD_WINDOW_LOG = 27;

/** fzstd decodes all that it is given at once, and four bytes can stand for 128 KiB. */
const ZSTD_INPUT_BYTES = 1024;

/** Media types are often wrong or absent, so the first bytes decide, as they do for Docker. */
export function compressionOf(head: Buffer): 'gzip' | 'zstd' | undefined {
  const magic = head.toString('hex', 0, 4);
  if (magic.startsWith('1f8b')) return 'gzip';
  return /^(28b52ffd|5.2a4d18)$/.test(magic) ? 'zstd' : undefined;
}

/** Decodes gzip and zstd, and passes anything else through. It reads `stream` to its end, where a digest is checked. */
export async function* decompressed(stream: Stream): Stream {
  const reader = new ByteReader(stream);
  try {
    const head = await reader.peek(6);
    const compression = compressionOf(head);
    if (compression === 'zstd') yield* unzstd(reader, head);
    else if (compression === 'gzip')
      yield* pipeline(reader.take(), createGunzip({ chunkSize: 256 * 1024 }), () => undefined);
    else yield* reader.take();
  } finally {
    await reader.close();
  }
}

async function* unzstd(reader: ByteReader, [first, , , , flags = 0, window = 0]: Buffer): Stream {
  const declaresWindow = first === 0x28 && (flags & 0x20) === 0;
  if (declaresWindow && 10 + (window >> 3) > MAX_ZSTD_WINDOW_LOG)
    throw new Error('its zstd window is over 128 MiB');
  const { Decompress } = await import('fzstd');
  const blocks: Uint8Array[] = [];
  const decoder = new Decompress((block) => blocks.push(block));
  for await (const chunk of reader.take()) {
    for (let at = 0; at < chunk.length; at += ZSTD_INPUT_BYTES) {
      decoder.push(chunk.subarray(at, at + ZSTD_INPUT_BYTES));
      yield* blocks.splice(0);
    }
  }
  decoder.push(new Uint8Array(), true);
  yield* blocks;
}
