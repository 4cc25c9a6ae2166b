import { errorCode, SMALL_FILE_BYTES } from '@intertie/common';
import type { FileRefs } from '@intertie/core';
import type { AttemptRef, BlobStore, ManifestCache, TailChunk } from '@intertie/files';
import { ClosedError, readChunks } from '@intertie/files';
import {
  chunkHead,
  codecs,
  type FileReply,
  type FileRequest,
  LIMITS,
  PROTOCOLS,
  type SiteId,
} from '@intertie/protocol';
import type { Stream } from '@libp2p/interface';
import type { AbuseGuard } from './abuse-guard.ts';
import { Channel } from './channel.ts';
import { type Node, siteIdOf } from './node.ts';
import type { TrafficCounters } from './traffic.ts';

/** Logs have streams of their own, so that following one does not wait for a large file. */
export const STREAMS_PER_PEER = { get: 8, tail: 4 };

export type TaskStream = 'stdin' | 'stdout' | 'stderr';
type Request<Kind> = Extract<FileRequest, { kind: Kind }>;

/** What its part in an attempt entitles the machine at the other end to read. */
export interface FileAccess {
  readable(peer: SiteId, subject: AttemptRef): { blobStore: BlobStore; fileRefs: FileRefs }[];
  /** Undefined if it may not. */
  tail(peer: SiteId, subject: AttemptRef, stream: TaskStream, offset: number): Promise<TailChunk> | undefined;
}

/** Gives a peer the files of an attempt that it has a part in, and no others. */
export class FileServer {
  constructor(
    private readonly authority: FileAccess,
    private readonly manifests: ManifestCache,
    private readonly traffic: TrafficCounters,
  ) {}

  /** Ends only by throwing, when the stream does. */
  async serve(site: SiteId, stream: Stream, abuseGuard?: AbuseGuard): Promise<void> {
    const channel = new Channel(stream);
    for (;;) {
      const request = await channel.read(codecs.fileRequest);
      if (abuseGuard?.admits(site, channel.lastFrameBytes) === false) throw new ClosedError();
      const replies = request.kind === 'get' ? this.#get(site, request) : this.#tail(site, request);
      for await (const some of inPieces(replies)) {
        channel.sendEncoded(some.map(encodeReply));
        await channel.flushed(LIMITS.stallMs);
      }
    }
  }

  async *#get(site: SiteId, request: Request<'get'>): AsyncGenerator<FileReply> {
    const readable = this.authority.readable(site, request);
    try {
      for (const { hash, offset } of request.wants) {
        const path = await this.#locate(readable, hash);
        if (!path) {
          yield { kind: 'refused', reason: 'the file is no part of that attempt' };
          return;
        }
        for await (const data of readChunks(path, offset)) {
          this.traffic.with(site).bytesSent += data.length;
          yield { kind: 'chunk', data };
        }
        yield { kind: 'done' };
      }
    } catch (error) {
      yield { kind: 'refused', reason: `its holder cannot read the file (${errorCode(error) ?? 'damaged'})` };
    }
  }

  async *#tail(site: SiteId, request: Request<'tail'>): AsyncGenerator<FileReply> {
    const { stream, offset } = request;
    const piece = stream !== 'unspecified' && (await this.authority.tail(site, request, stream, offset));
    if (!piece) {
      yield { kind: 'refused', reason: 'no such guest is here' };
      return;
    }
    if (piece.data.length > 0) yield { kind: 'chunk', data: piece.data };
    yield { kind: 'done', closed: piece.closed };
  }

  async #locate(
    readable: { blobStore: BlobStore; fileRefs: FileRefs }[],
    hash: string,
  ): Promise<string | undefined> {
    for (const { blobStore, fileRefs } of readable)
      if (await this.manifests.contains(blobStore, fileRefs, hash)) return blobStore.pathOf(hash);
    return undefined;
  }
}

function encodeReply(reply: FileReply): Uint8Array[] {
  return reply.kind === 'chunk'
    ? [chunkHead(reply.data.length), reply.data]
    : [codecs.fileReply.encode(reply)];
}

/** Each write has its cost, so small files share one. */
async function* inPieces(replies: AsyncIterable<FileReply>): AsyncGenerator<FileReply[]> {
  let [piece, bytes] = [[] as FileReply[], 0];
  for await (const reply of replies) {
    piece.push(reply);
    if (reply.kind === 'chunk') bytes += reply.data.length;
    if (bytes < SMALL_FILE_BYTES) continue;
    yield piece;
    [piece, bytes] = [[], 0];
  }
  if (piece.length > 0) yield piece;
}

export function serveFiles(
  node: Node,
  serverFor: (site: SiteId) => FileServer | undefined,
  abuseGuard?: AbuseGuard,
): Promise<void> {
  const serve = async (stream: Stream, site: SiteId): Promise<void> => {
    try {
      await serverFor(site)?.serve(site, stream, abuseGuard);
    } catch (error) {
      abuseGuard?.reportError(site, error);
    }
    stream.abort(new ClosedError());
  };
  return node.handle(PROTOCOLS.files, (stream, { remotePeer }) => serve(stream, siteIdOf(remotePeer)), {
    maxInboundStreams: 2 * (STREAMS_PER_PEER.get + STREAMS_PER_PEER.tail),
  });
}
