import { pipeline, Readable, type Writable } from 'node:stream';
import type { Header } from 'tar-stream';
import type { Stream } from './byte-reader.ts';

const BLOCK_BYTES = 512;

export interface TarMember {
  header: Header;
  /** Where its content starts in the stream. */
  offset: number;
  chunks: Stream;
}

/** Yields each member of a tar stream. What the caller leaves unread of one is skipped. */
export async function* tarMembers(stream: Stream): AsyncGenerator<TarMember> {
  const { extract } = await import('tar-stream');
  const parser = extract();
  // An error on either side destroys the parser, and so comes out of the loop.
  pipeline(Readable.from(stream, { objectMode: false }), parser as unknown as Writable, () => undefined);
  for await (const member of parser) {
    yield { header: member.header, offset: member.offset + BLOCK_BYTES, chunks: member as Stream };
    member.resume();
  }
}

/** Fills up the last block, which some builders of images leave short. */
export async function* padded(stream: Stream): Stream {
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    yield chunk;
  }
  yield new Uint8Array((BLOCK_BYTES - (bytes % BLOCK_BYTES)) % BLOCK_BYTES);
}
