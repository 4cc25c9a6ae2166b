import {
  type AttemptRef,
  contentOf,
  type FileSource,
  RefusedError,
  type TailChunk,
  type TaskStream,
  type Want,
} from '@intertie/files';
import { codecs, type FileRequest, LIMITS, MalformedError, PROTOCOLS, type SiteId } from '@intertie/protocol';
import { memoize } from 'es-toolkit';
import pLimit, { type LimitFunction } from 'p-limit';
import { Channel } from './channel.ts';
import { DIAL_TIMEOUT_MS, openConnection, openStream } from './dialling.ts';
import { STREAMS_PER_PEER } from './file-server.ts';
import type { Node } from './node.ts';
import type { TrafficCounters } from './traffic.ts';

interface StreamPool {
  idle: Channel[];
  limits: Record<FileRequest['kind'], LimitFunction>;
}

function newStreamPool(): StreamPool {
  return { idle: [], limits: { get: pLimit(STREAMS_PER_PEER.get), tail: pLimit(STREAMS_PER_PEER.tail) } };
}

/** Asks peers for files. It reuses a few streams to each, because a new stream for every request is many times slower. */
export class FileClient implements FileSource {
  readonly #poolOf = memoize((_site: SiteId) => newStreamPool());

  constructor(
    private readonly node: Node,
    private readonly traffic: TrafficCounters,
    private readonly onError?: (site: SiteId, error: unknown) => void,
  ) {}

  get(
    site: SiteId,
    attempt: AttemptRef,
    wants: Want[],
    receive: (want: Want, chunks: AsyncIterable<Uint8Array>) => Promise<void>,
    signal: AbortSignal,
  ): Promise<void> {
    const wanted = wants.map(({ blob, offset }) => ({ hash: blob.hash, offset }));
    // A pool's workers are on the gateway's own network, where its CPUs are scarcer than bandwidth.
    const acceptsBrotli = attempt.key === undefined || undefined;
    return this.#request(
      site,
      { kind: 'get', ...attempt, wants: wanted, acceptsBrotli },
      signal,
      async (channel) => {
        channel.fitWindow();
        const count = (bytes: number): void => {
          this.traffic.with(site).bytesReceived += bytes;
        };
        for (const want of wants) await receive(want, chunksOf(channel, count));
      },
    );
  }

  tail(site: SiteId, attempt: AttemptRef, stream: TaskStream, offset: number): Promise<TailChunk> {
    const request = { kind: 'tail' as const, ...attempt, stream, offset };
    return this.#request(site, request, AbortSignal.timeout(DIAL_TIMEOUT_MS), async (channel) => {
      const chunks = chunksOf(channel);
      const first = await chunks.next();
      const end = first.done ? first : await chunks.next();
      if (!end.done) throw new MalformedError(`a log comes in pieces of at most ${LIMITS.chunkBytes} bytes`);
      return { data: first.done ? new Uint8Array() : first.value, closed: end.value.closed };
    });
  }

  #request<Answer>(
    site: SiteId,
    request: FileRequest,
    signal: AbortSignal,
    readAnswer: (channel: Channel) => Promise<Answer>,
  ): Promise<Answer> {
    const pool = this.#poolOf(site);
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
    return new Channel(await openStream(connection, PROTOCOLS.files));
  }
}

/** Yields the chunks of one file, and returns the reply that ends it. */
async function* chunksOf(
  channel: Channel,
  countBytes?: (bytes: number) => void,
): AsyncGenerator<Uint8Array, { closed?: boolean }> {
  for (;;) {
    const reply = await channel.read(codecs.fileReply, LIMITS.stallMs);
    if (reply.kind === 'done') return reply;
    if (reply.kind === 'refused') throw new RefusedError(reply.reason);
    countBytes?.(reply.data.length);
    const data = contentOf(reply);
    if (data.length === 0) throw new MalformedError('a chunk is empty');
    yield data;
  }
}
