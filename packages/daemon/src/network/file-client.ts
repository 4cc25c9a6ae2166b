import type { TailChunk, TaskStream } from '@intertie/files';
import { type AttemptRef, type FileSource, RefusedError, type Want } from '@intertie/files';
import { codecs, type FileRequest, LIMITS, MalformedError, PROTOCOLS, type SiteId } from '@intertie/protocol';
import pLimit, { type LimitFunction } from 'p-limit';
import { Channel } from './channel.ts';
import { DIAL_TIMEOUT_MS, openConnection } from './dialling.ts';
import { STREAMS_PER_PEER } from './file-server.ts';
import type { Node } from './node.ts';
import type { TrafficCounters } from './traffic.ts';

interface Pool {
  idle: Channel[];
  limits: Record<FileRequest['kind'], LimitFunction>;
}

/** Asks peers for files, on a few long-lived streams: a new one per request is many times slower. */
export class FileClient implements FileSource {
  readonly #pools = new Map<SiteId, Pool>();

  constructor(
    private readonly node: Node,
    private readonly traffic: TrafficCounters,
    private readonly onError?: (site: SiteId, error: unknown) => void,
  ) {}

  get(
    site: SiteId,
    subject: AttemptRef,
    wants: Want[],
    receive: (want: Want, chunks: AsyncIterable<Uint8Array>) => Promise<void>,
    signal: AbortSignal,
  ): Promise<void> {
    const request = {
      kind: 'get' as const,
      ...subject,
      wants: wants.map(({ blob, offset }) => ({ hash: blob.hash, offset })),
    };
    return this.#ask(site, request, signal, async (channel) => {
      channel.fitWindow();
      for (const want of wants) await receive(want, this.#counted(site, chunksOf(channel)));
    });
  }

  /** The next piece of what a task has printed, or is to read. */
  tail(site: SiteId, subject: AttemptRef, stream: TaskStream, offset: number): Promise<TailChunk> {
    const request = { kind: 'tail' as const, ...subject, stream, offset };
    return this.#ask(site, request, AbortSignal.timeout(DIAL_TIMEOUT_MS), async (channel) => {
      const chunks = chunksOf(channel);
      const first = await chunks.next();
      const end = first.done ? first : await chunks.next();
      if (!end.done) throw new MalformedError(`a log comes in pieces of at most ${LIMITS.chunkBytes} bytes`);
      return { data: first.done ? new Uint8Array() : first.value, closed: end.value.closed };
    });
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
        this.onError?.(site, error);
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

async function* chunksOf(channel: Channel): AsyncGenerator<Uint8Array, { closed?: boolean }> {
  for (;;) {
    const reply = await channel.read(codecs.fileReply, LIMITS.stallMs);
    if (reply.kind === 'done') return reply;
    if (reply.kind === 'refused') throw new RefusedError(reply.reason);
    if (reply.data.length === 0) throw new MalformedError('a chunk is empty');
    yield reply.data;
  }
}
