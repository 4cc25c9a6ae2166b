import { parentPort, workerData } from 'node:worker_threads';
import { describeError } from '../process/errors.ts';
import type { FromWorker, Study } from './in-worker.ts';
import { STUDIES } from './studies.ts';

const post = (message: FromWorker): void => parentPort?.postMessage(message);
const { study, options } = workerData as { study: Study; options: never };

try {
  const result = await STUDIES[study](options, {
    note: (text) => post({ kind: 'note', text }),
    progress: (label, done, total) => post({ kind: 'progress', label, done, total }),
  });
  post({ kind: 'result', result });
} catch (error) {
  if (process.env.INTERTIE_DEBUG) throw error;
  post({ kind: 'failed', text: describeError(error) });
}
