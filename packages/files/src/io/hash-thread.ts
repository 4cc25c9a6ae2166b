// Node hashes a stream only on the calling thread. Without SHA instructions that costs as much as receiving it.
import type { Hash } from 'node:crypto';
import { Worker } from 'node:worker_threads';

/** A thread holds some megabytes, which an idle daemon should not. */
const LINGER_MS = 2_000;

/** Adds bytes of an open file to the hash that is kept for that file. The last slice ends the hash. */
export interface Slice {
  file: number;
  from: number;
  to: number;
  isLast: boolean;
}

type Answer = { digest?: string; failure?: Pick<NodeJS.ErrnoException, 'message' | 'code'> };

/** One thread for all files, which is there only while it has work. It answers in the order of asking. */
class HashThread {
  #worker: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  readonly #unfinished = new Set<number>();
  readonly #waiting: ((answer: Answer) => void)[] = [];

  /** Resolves to the digest after the last slice. One slice of a file at a time, and a failure ends its hash. */
  async add(slice: Slice): Promise<string | undefined> {
    if (slice.from > 0 && !this.#unfinished.has(slice.file)) throw new Error('the hashing thread was lost');
    const worker = this.#worker ?? this.#start();
    this.#unfinished.add(slice.file);
    worker.ref();
    worker.postMessage(slice);
    const { digest, failure } = await new Promise<Answer>((resolve) => this.#waiting.push(resolve));
    if (this.#waiting.length === 0) worker.unref();
    if (slice.isLast || failure) this.#unfinished.delete(slice.file);
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.#unfinished.size === 0 && this.#stop(), LINGER_MS).unref();
    if (failure) throw Object.assign(new Error(), failure);
    return digest;
  }

  #start(): Worker {
    const worker = new Worker(`(${answerSlices})()`, { eval: true, execArgv: [] });
    worker.on('message', (answer: Answer) => this.#waiting.shift()?.(answer));
    worker.on('error', ({ message }) => {
      this.#stop();
      for (const resolve of this.#waiting.splice(0)) resolve({ failure: { message } });
    });
    this.#worker = worker;
    return worker;
  }

  #stop(): void {
    void this.#worker?.terminate();
    this.#worker = undefined;
    this.#unfinished.clear();
  }
}

/** The thread's whole program. It is passed as text, so it can use nothing else of this file. */
function answerSlices(): void {
  const { createHash } = process.getBuiltinModule('node:crypto');
  const { readSync } = process.getBuiltinModule('node:fs');
  const { parentPort } = process.getBuiltinModule('node:worker_threads');
  const hashes = new Map<number, Hash>();
  const buffer = Buffer.allocUnsafe(2 ** 18);
  parentPort?.on('message', ({ file, from, to, isLast }: Slice) => {
    const hash = hashes.get(file) ?? createHash('sha256');
    hashes.delete(file);
    try {
      for (let at = from; at < to; ) {
        const bytes = readSync(file, buffer, 0, Math.min(buffer.length, to - at), at);
        if (bytes === 0) break;
        hash.update(buffer.subarray(0, bytes));
        at += bytes;
      }
      if (!isLast) hashes.set(file, hash);
      parentPort.postMessage({ digest: isLast ? hash.digest('hex') : undefined });
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      parentPort.postMessage({ failure: { message, code } });
    }
  });
}

export const hashThread = new HashThread();
