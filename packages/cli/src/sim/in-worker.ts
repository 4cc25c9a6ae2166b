import { Worker } from 'node:worker_threads';
import { UserError } from '@intertie/common';
import { note } from '../terminal/print.ts';
import { Progress } from '../terminal/progress.ts';
import type { STUDIES } from './studies.ts';

export type Study = keyof typeof STUDIES;

export type FromWorker =
  | { kind: 'note' | 'failed'; text: string }
  | { kind: 'progress'; label: string; done: number; total: number }
  | { kind: 'result'; result: unknown };

/** A simulation runs in a worker thread, because a running program can set heap limits only for a new thread. */
const HEAP_LIMITS = {
  // The young generation is large, because a replay makes millions of short-lived objects.
  maxYoungGenerationSizeMb: 192,
  // With a limit of 2 GiB or more, V8 lets the heap grow to four times what is in use. Below that, it only doubles.
  maxOldGenerationSizeMb: 2_000,
};

const OUT_OF_MEMORY =
  'The scenario does not fit in memory. Replay a part of it, with from and length, or allow more memory with NODE_OPTIONS=--max-old-space-size=MEGABYTES.';

export function inWorker<Name extends Study>(
  study: Name,
  options: Parameters<(typeof STUDIES)[Name]>[0],
): ReturnType<(typeof STUDIES)[Name]> {
  const worker = new Worker(new URL('sim-worker.js', import.meta.url), {
    workerData: { study, options },
    resourceLimits: HEAP_LIMITS,
  });
  let bar: { label: string; progress: Progress } | undefined;
  const ended = new Promise((resolve, reject) => {
    worker.on('error', (error: NodeJS.ErrnoException) => {
      reject(error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? new UserError(OUT_OF_MEMORY) : error);
    });
    worker.on('message', (message: FromWorker) => {
      if (message.kind === 'result') resolve(message.result);
      else if (message.kind === 'progress') {
        if (bar?.label !== message.label)
          bar = { label: message.label, progress: new Progress(message.label, message.total) };
        bar.progress.set(message.done);
      } else if (message.kind === 'note') note(message.text);
      else reject(new UserError(message.text));
    });
  });
  return ended.finally(() => bar?.progress.clear()) as ReturnType<(typeof STUDIES)[Name]>;
}
