import { SMALL_FILE_BYTES } from '@intertie/common';
import type { FileServer } from '@intertie/files';
import { chunkHead, codecs, type FileReply, LIMITS, PROTOCOLS, type SiteId } from '@intertie/protocol';
import type { Stream } from '@libp2p/interface';
import { pipe } from 'it-pipe';
import type { AbuseGuard } from './abuse-guard.ts';
import { Channel, ClosedError } from './channel.ts';
import { type Node, siteIdOf } from './node.ts';

/** Logs have streams of their own, so that following a log does not wait for a large file. */
export const STREAMS_PER_PEER = { get: 8, tail: 4 };

/** Handles the files protocol. `serverFor` chooses the server that answers each peer. */
export function serveFiles(
  node: Node,
  serverFor: (peer: SiteId) => FileServer | undefined,
  abuseGuard?: AbuseGuard,
): Promise<void> {
  const serve = async (stream: Stream, peer: SiteId): Promise<void> => {
    const [server, channel] = [serverFor(peer), new Channel(stream)];
    try {
      while (server) {
        const request = await channel.read(codecs.fileRequest);
        if (abuseGuard?.admits(peer, channel.lastFrameBytes) === false) break;
        await pipe(server.repliesTo(peer, request), inBatches, (batches) => send(channel, batches));
      }
    } catch (error) {
      abuseGuard?.reportError(peer, error);
    }
    channel.abort(new ClosedError());
  };
  return node.handle(PROTOCOLS.files, (stream, { remotePeer }) => serve(stream, siteIdOf(remotePeer)), {
    maxInboundStreams: 2 * (STREAMS_PER_PEER.get + STREAMS_PER_PEER.tail),
  });
}

/** Each write to a stream has a fixed cost, so the replies for several small files share one write. */
async function* inBatches(replies: AsyncIterable<FileReply>): AsyncGenerator<FileReply[]> {
  let [batch, bytes] = [[] as FileReply[], 0];
  for await (const reply of replies) {
    batch.push(reply);
    if (reply.kind === 'chunk') bytes += reply.data.length;
    if (bytes < SMALL_FILE_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

async function send(channel: Channel, batches: AsyncIterable<FileReply[]>): Promise<void> {
  for await (const batch of batches) {
    channel.sendEncoded(batch.map(encodeReply));
    await channel.flushed(LIMITS.stallMs);
  }
}

/** An uncompressed chunk's bytes follow its header as they are, because the codec would copy them. */
function encodeReply(reply: FileReply): Uint8Array[] {
  return reply.kind === 'chunk' && !reply.brotli
    ? [chunkHead(reply.data.length), reply.data]
    : [codecs.fileReply.encode(reply)];
}
