// Node hashes a stream only on the calling thread. On a CPU without SHA instructions, that costs as much as receiving it.
import type { Hash } from 'node:crypto';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';

/** A thread holds several megabytes, so it is stopped after this long without work. */
const IDLE_TIMEOUT_MS = 2_000;

/** A range of an open file, to be added to that file's running hash. */
export interface Slice {
  file: number;
  from: number;
  to: number;
  isLast: boolean;
}

type Answer = { digest?: string; failure?: Pick<NodeJS.ErrnoException, 'message' | 'code'> };

/** A single worker thread hashes all large files, a slice at a time. It is started on demand. */
class HashThread {
  #worker: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  /** The files whose running hashes the thread holds. */
  readonly #unfinished = new Set<number>();
  readonly #oneAtATime = pLimit(1);

  /** Resolves to the digest if this is the file's last slice. After a failure, the file's hash cannot go on. */
  add(slice: Slice): Promise<string | undefined> {
    return this.#oneAtATime(async () => {
      if (slice.from > 0 && !this.#unfinished.delete(slice.file))
        throw new Error('the hashing thread was lost');
      const { digest, failure } = await this.#ask(slice);
      if (failure) throw Object.assign(new Error(), failure);
      if (!slice.isLast) this.#unfinished.add(slice.file);
      return digest;
    });
  }

  async #ask(slice: Slice): Promise<Answer> {
    clearTimeout(this.#idleTimer);
    this.#worker ??= new Worker(`(${answerSlices})()`, { eval: true, execArgv: [] }).on('error', () =>
      this.#stop(),
    );
    const worker = this.#worker;
    worker.ref();
    worker.postMessage(slice);
    const [answer] = await once(worker, 'message');
    worker.unref();
    this.#idleTimer = setTimeout(() => this.#unfinished.size === 0 && this.#stop(), IDLE_TIMEOUT_MS).unref();
    return answer;
  }

  #stop(): void {
    void this.#worker?.terminate();
    this.#worker = undefined;
    this.#unfinished.clear();
  }
}

/** The thread's whole program. It is passed as source text, so it cannot use anything else in this file. */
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
