import { setImmediate } from 'node:timers/promises';
import { StalledError } from '@intertie/files';
import { type Codec, LIMITS, MalformedError } from '@intertie/protocol';
import type { Stream } from '@libp2p/interface';
import { sumBy } from 'es-toolkit';
import * as varint from 'uint8-varint';
import { Uint8ArrayList } from 'uint8arraylist';
import { ReadBuffer } from './read-buffer.ts';
import { fitWindowToRoundTrip } from './transport.ts';

const MAX_PREFIX_BYTES = 5;
/** The sender is paused while more than this many bytes are unread. */
const PAUSE_AT_BYTES = 2 ** 20;

/** A reader yields to the event loop after this many messages, so that a busy stream cannot starve other work. */
const FRAMES_PER_TURN = 64;

export class ClosedError extends Error {
  override name = 'ClosedError';
  override message = 'the stream was closed';
}

/**
 * Length-prefixed messages over a libp2p stream, with back-pressure both ways. libp2p's own
 * `lpStream` has none on reading, and aborts the stream once 4 MiB are unread.
 */
export class Channel {
  readonly closed: Promise<void>;
  readonly #buffer = new ReadBuffer();
  /** The size of the last message that was read, whether or not it was valid. */
  lastFrameBytes = 0;
  #framesRead = 0;
  #ended = false;
  #wakeReader: (() => void) | undefined;
  #wakeWriter: (() => void) | undefined;

  constructor(private readonly stream: Stream) {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.closed = promise;
    const end = (): void => {
      this.#ended = true;
      this.#wakeReader?.();
      this.#wakeWriter?.();
      resolve();
    };
    stream.addEventListener('message', ({ data }) => {
      this.#buffer.append(data instanceof Uint8Array ? [data] : [...data]);
      if (this.#wakeReader) this.#wakeReader();
      else if (this.#buffer.length > PAUSE_AT_BYTES && stream.readStatus === 'readable') stream.pause();
    });
    // The `drain` event would not do, because yamux fires it only for a stream that still has bytes to send.
    stream.addEventListener('idle', () => this.#wakeWriter?.());
    stream.addEventListener('end', end);
    stream.addEventListener('close', end);
    if (stream.status !== 'open') end();
  }

  get isOpen(): boolean {
    return !this.#ended;
  }

  get unsentBytes(): number {
    return this.stream.writeBufferLength;
  }

  /**
   * Throws a `ClosedError` at the end of the stream, and a `StalledError` after `timeoutMs` or if the peer stops in the
   * middle of a message. Calls must not overlap.
   */
  async read<Value>(codec: Codec<Value>, timeoutMs?: number): Promise<Value> {
    if (++this.#framesRead % FRAMES_PER_TURN === 0) await setImmediate();
    for (;;) {
      const frame = this.#takeFrame(codec.maxBytes);
      if (frame) return codec.decode(frame);
      if (this.#ended) throw new ClosedError();
      // The reader is set before `resume`, which delivers data at once. Pausing during it would let the peer send without limit.
      await this.#wait(timeoutMs ?? (this.#buffer.length > 0 ? LIMITS.stallMs : undefined), (wake) => {
        this.#wakeReader = wake;
        if (this.stream.readStatus === 'paused') this.stream.resume();
      });
      this.#wakeReader = undefined;
    }
  }

  /** Queues the message without back-pressure, however much is queued already. */
  send<Value>(codec: Codec<Value>, value: Value): void {
    this.sendEncoded([[codec.encode(value)]]);
  }

  /** Queues encoded messages as one write. Each may consist of several buffers. */
  sendEncoded(messages: Uint8Array[][]): void {
    if (this.#ended) throw new ClosedError();
    const frames = messages.flatMap((parts) => [
      varint.encode(sumBy(parts, (part) => part.length)),
      ...parts,
    ]);
    this.stream.send(new Uint8ArrayList(...frames));
  }

  /** Resolves once the message has left our buffer. Calls must not overlap. */
  async write<Value>(codec: Codec<Value>, value: Value, timeoutMs?: number): Promise<void> {
    this.send(codec, value);
    await this.flushed(timeoutMs);
  }

  async flushed(timeoutMs?: number): Promise<void> {
    while (this.unsentBytes > 0 && !this.#ended) {
      await this.#wait(timeoutMs, (wake) => {
        this.#wakeWriter = wake;
      });
    }
  }

  /** Call this when requesting a file. The delay until the answer then sets the stream's flow-control window. */
  fitWindow(): void {
    const sentAtMs = performance.now();
    const fit = (): void => fitWindowToRoundTrip(this.stream, performance.now() - sentAtMs);
    this.stream.addEventListener('message', fit, { once: true });
  }

  abort(reason: unknown): void {
    this.stream.abort(reason instanceof Error ? reason : new Error(String(reason)));
  }

  async #wait(timeoutMs: number | undefined, register: (wake: () => void) => void): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const stall = (): void => {
      reject(new StalledError());
      this.abort('stalled');
    };
    const timer = timeoutMs === undefined ? undefined : setTimeout(stall, timeoutMs);
    register(resolve);
    await promise.finally(() => clearTimeout(timer));
  }

  #takeFrame(maxBytes: number): Uint8Array | undefined {
    const head = this.#buffer.peek(MAX_PREFIX_BYTES);
    // The length prefix is a varint, whose last byte is the first one below 0x80.
    const prefixBytes = head.findIndex((byte) => byte < 0x80) + 1;
    if (prefixBytes === 0 && head.length < MAX_PREFIX_BYTES) return undefined;
    const bytes = prefixBytes === 0 ? Number.POSITIVE_INFINITY : varint.decode(head);
    if (bytes > maxBytes) throw new MalformedError(`a message is longer than the limit of ${maxBytes} bytes`);
    if (this.#buffer.length < prefixBytes + bytes) return undefined;
    this.lastFrameBytes = bytes;
    return this.#buffer.take(prefixBytes + bytes).subarray(prefixBytes);
  }
}
