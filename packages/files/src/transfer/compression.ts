// Brotli is used because Node 20 has no zstd. At its fastest useful level it shrinks programs and text to about a third.
import { promisify } from 'node:util';
import { brotliCompress, brotliDecompressSync, constants } from 'node:zlib';
import { type Chunk, LIMITS, MalformedError } from '@intertie/protocol';

const compress = promisify(brotliCompress);
const FAST = {
  [constants.BROTLI_PARAM_QUALITY]: 1,
  [constants.BROTLI_PARAM_LGWIN]: Math.log2(LIMITS.chunkBytes),
};

/** A smaller chunk costs more to hand to the compressor than it saves. */
const MIN_BYTES = 2 ** 10;
/** A chunk that stays above this share of its size is sent as it is. */
const MAX_SHARE = 0.9;
/** After such a chunk this many bytes of the file are not tried, since it is probably compressed already. */
const SKIPPED_BYTES = 2 ** 23;

/** Rates are measured over rounds of this many bytes, which is more than the buffers on the way can hold. */
const ROUND_BYTES = 2 ** 25;
/** Below this rate the link is the bottleneck, and sending more bytes cannot be faster. */
const SLOW_BYTES_PER_MS = 30_000;
/** The slower method is measured again after this many rounds. */
const ROUNDS_BETWEEN_TRIALS = 16;

/** Compresses the chunks of one answer, where they shrink and while that gets them across sooner. */
export class Compressor {
  readonly #trial = new RateTrial();
  #bytesToSkip = 0;

  startFile(): void {
    this.#bytesToSkip = 0;
  }

  async chunkOf(data: Uint8Array): Promise<Chunk> {
    const isFaster = this.#trial.shouldCompress(data.length, performance.now());
    this.#bytesToSkip -= data.length;
    if (!isFaster || data.length < MIN_BYTES || this.#bytesToSkip > 0) return { data };
    const packed = await compress(data, { params: FAST, chunkSize: data.length });
    if (packed.length <= MAX_SHARE * data.length) return { data: packed, brotli: true };
    this.#bytesToSkip = SKIPPED_BYTES;
    return { data };
  }
}

type Method = 'compressed' | 'plain';

/** A fast link outruns the compressor, so a long answer measures its rate both ways and keeps to the faster. */
export class RateTrial {
  readonly #bytesPerMs = { compressed: 0, plain: 0 };
  #method: Method = 'compressed';
  #round = { number: 0, bytes: 0, beganMs: Number.NaN };

  /** Call this just before each chunk is sent. */
  shouldCompress(bytes: number, nowMs: number): boolean {
    if (this.#round.bytes >= ROUND_BYTES) this.#endRound(nowMs);
    if (this.#round.bytes === 0) this.#round.beganMs = nowMs;
    this.#round.bytes += bytes;
    return this.#method === 'compressed';
  }

  #endRound(nowMs: number): void {
    const { number, bytes, beganMs } = this.#round;
    const rates = this.#bytesPerMs;
    rates[this.#method] = bytes / (nowMs - beganMs);
    const [faster, slower]: [Method, Method] =
      rates.plain > rates.compressed ? ['plain', 'compressed'] : ['compressed', 'plain'];
    const isTrialDue = number % ROUNDS_BETWEEN_TRIALS === 0;
    const mayBeFaster = slower === 'compressed' || rates.compressed > SLOW_BYTES_PER_MS;
    this.#method = isTrialDue && mayBeFaster ? slower : faster;
    this.#round = { number: number + 1, bytes: 0, beganMs: nowMs };
  }
}

/** The bytes of the file that a chunk holds. */
export function contentOf({ data, brotli }: Chunk): Uint8Array {
  if (!brotli) return data;
  try {
    return brotliDecompressSync(data, {
      maxOutputLength: LIMITS.chunkBytes,
      chunkSize: Math.min(LIMITS.chunkBytes, 8 * data.length + 64),
    });
  } catch (cause) {
    throw new MalformedError(`a chunk is not Brotli, or expands to more than ${LIMITS.chunkBytes} bytes`, {
      cause,
    });
  }
}
