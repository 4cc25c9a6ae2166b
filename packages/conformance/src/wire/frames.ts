import { type Codec, MalformedError, UnknownKindError } from '@intertie/protocol';
import type { Stream } from '@libp2p/interface';
import * as varint from 'uint8-varint';
import { Uint8ArrayList } from 'uint8arraylist';

const MAX_PREFIX_BYTES = 5;
/** This limit is far above what any case needs, and keeps a flooding gateway from filling the suite's memory. */
const MAX_STREAM_BYTES = 16 * 2 ** 20;

export function framed(body: Uint8Array): Uint8Array {
  return Buffer.concat([varint.encode(body.length), body]);
}

export interface Reader<Value> {
  codec: Codec<Value>;
  onMessage(message: Value, bytes: Uint8Array): void;
  onMalformed(problem: string): void;
}

/** A stream that is read as length-prefixed messages, and on which any bytes at all can be sent. */
export class Frames<Value> {
  readonly #buffer = new Uint8ArrayList();
  #receivedBytes = 0;
  #ended = false;

  constructor(
    private readonly stream: Stream,
    private readonly reader: Reader<Value>,
  ) {
    stream.addEventListener('message', ({ data }) => {
      this.#receivedBytes += data.byteLength;
      if (this.#receivedBytes > MAX_STREAM_BYTES) return this.reset();
      this.#buffer.append(data);
      this.#read();
    });
    for (const event of ['end', 'close'] as const)
      stream.addEventListener(event, () => {
        this.#ended = true;
      });
  }

  get isOpen(): boolean {
    return !this.#ended && this.stream.status === 'open';
  }

  /** Drops the bytes if the stream has ended, just as bytes in flight would be lost. */
  write(bytes: Uint8Array): void {
    if (this.isOpen && this.stream.writeStatus === 'writable') this.stream.send(bytes);
  }

  send<Sent>(codec: Codec<Sent>, message: Sent): void {
    this.write(framed(codec.encode(message)));
  }

  reset(): void {
    this.stream.abort(new Error('reset by the suite'));
  }

  #read(): void {
    const { codec, onMessage, onMalformed } = this.reader;
    for (;;) {
      try {
        const bytes = this.#takeFrame(codec.maxBytes);
        if (!bytes) return;
        onMessage(codec.decode(bytes), bytes);
      } catch (error) {
        if (error instanceof UnknownKindError) continue;
        if (!(error instanceof MalformedError)) throw error;
        onMalformed(`${this.stream.protocol}: ${error.message}`);
        this.reset();
        return;
      }
    }
  }

  #takeFrame(maxBytes: number): Uint8Array | undefined {
    const head = this.#buffer.subarray(0, Math.min(MAX_PREFIX_BYTES, this.#buffer.byteLength));
    const start = head.findIndex((byte) => byte < 0x80) + 1;
    if (start === 0 && head.length < MAX_PREFIX_BYTES) return undefined;
    const length = start === 0 ? Number.POSITIVE_INFINITY : varint.decode(head);
    if (length > maxBytes) throw new MalformedError(`a frame is longer than ${maxBytes} bytes`);
    if (this.#buffer.byteLength < start + length) return undefined;
    const frame = this.#buffer.slice(start, start + length);
    this.#buffer.consume(start + length);
    return frame;
  }
}

/** A stream that the suite opened, and the replies that have come on it. */
export interface Exchange<Reply> {
  frames: Frames<Reply>;
  replies: Reply[];
}

export function exchangeOn<Reply>(
  stream: Stream,
  codec: Codec<Reply>,
  onMalformed: (problem: string) => void,
): Exchange<Reply> {
  const replies: Reply[] = [];
  const frames = new Frames(stream, { codec, onMalformed, onMessage: (reply) => replies.push(reply) });
  return { frames, replies };
}
