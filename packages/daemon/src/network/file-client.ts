import {
  type AttemptId,
  codecs,
  type FileRequest,
  LIMITS,
  MalformedError,
  PROTOCOLS,
  type SiteId,
} from '@intertie/protocol';
import pLimit, { type LimitFunction } from 'p-limit';
import type { LogStream } from '../backends/site-backend.ts';
import { type BlobSource, RefusedError, type Want } from '../staging/fetcher.ts';
import { Channel } from './channel.ts';
import { STALL_MS } from './file-server.ts';
import { DIAL_TIMEOUT_MS, type Node, openConnection } from './node.ts';
import type { Traffic } from './traffic.ts';

/** Logs have streams of their own, so that following one does not wait for a large file. */
export const STREAMS_PER_PEER = { get: 8, tail: 4 };

interface Pool {
  idle: Channel[];
  limits: Record<FileRequest['kind'], LimitFunction>;
}

/** Asks peers for files, on a few long-lived streams: a new one per request is many times slower. */
export class FileClient implements BlobSource {
  readonly #pools = new Map<SiteId, Pool>();

  constructor(
    private readonly node: Node,
    private readonly traffic: Traffic,
  ) {}

  get(
    site: SiteId,
    attempt: AttemptId,
    wants: Want[],
    receive: (want: Want, chunks: AsyncIterable<Uint8Array>) => Promise<void>,
    signal: AbortSignal,
  ): Promise<void> {
    const request = {
      kind: 'get' as const,
      attempt,
      wants: wants.map(({ blob, offset }) => ({ hash: blob.hash, offset })),
    };
    return this.#ask(site, request, signal, async (channel) => {
      for (const want of wants) await receive(want, this.#counted(site, chunksOf(channel)));
    });
  }

  /** The next piece of what a guest has printed. */
  tail(site: SiteId, attempt: AttemptId, stream: LogStream, offset: number): Promise<Uint8Array> {
    return this.#ask(
      site,
      { kind: 'tail', attempt, stream, offset },
      AbortSignal.timeout(DIAL_TIMEOUT_MS),
      async (channel) => {
        let piece: Uint8Array | undefined;
        for await (const chunk of chunksOf(channel)) {
          if (piece) throw new MalformedError(`a log comes in pieces of at most ${LIMITS.chunkBytes} bytes`);
          piece = chunk;
        }
        return piece ?? new Uint8Array();
      },
    );
  }

  async *#counted(site: SiteId, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      this.traffic.with(site).bytesReceived += chunk.length;
      yield chunk;
    }
  }

  #ask<Answer>(
    site: SiteId,
    request: FileRequest,
    signal: AbortSignal,
    readAnswer: (channel: Channel) => Promise<Answer>,
  ): Promise<Answer> {
    const pool = this.#pool(site);
    return pool.limits[request.kind](async () => {
      pool.idle = pool.idle.filter(({ isOpen }) => isOpen);
      const channel = pool.idle.pop() ?? (await this.#open(site));
      const abort = (): void => channel.abort(signal.reason);
      signal.addEventListener('abort', abort);
      try {
        signal.throwIfAborted();
        channel.send(codecs.fileRequest, request);
        const answer = await readAnswer(channel);
        pool.idle.push(channel);
        return answer;
      } catch (error) {
        // Half an answer may still be on its way, so the stream cannot be used again.
        channel.abort(error);
        throw error;
      } finally {
        signal.removeEventListener('abort', abort);
      }
    });
  }

  async #open(site: SiteId): Promise<Channel> {
    const connection = openConnection(this.node, site);
    if (!connection) throw new Error('the peer is not connected');
    return new Channel(
      await connection.newStream(PROTOCOLS.files, { signal: AbortSignal.timeout(DIAL_TIMEOUT_MS) }),
    );
  }

  #pool(site: SiteId): Pool {
    const pool = this.#pools.get(site) ?? {
      idle: [],
      limits: { get: pLimit(STREAMS_PER_PEER.get), tail: pLimit(STREAMS_PER_PEER.tail) },
    };
    this.#pools.set(site, pool);
    return pool;
  }
}

async function* chunksOf(channel: Channel): AsyncGenerator<Uint8Array> {
  for (;;) {
    const reply = await channel.read(codecs.fileReply, STALL_MS);
    if (reply.kind === 'done') return;
    if (reply.kind === 'refused') throw new RefusedError(reply.reason);
    if (reply.data.length === 0) throw new MalformedError('a chunk is empty');
    yield reply.data;
  }
}
