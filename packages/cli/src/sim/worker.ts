import { parentPort, workerData } from 'node:worker_threads';
import { describeError } from '../process/errors.ts';
import type { FromWorker, Study } from './in-worker.ts';
import { STUDIES } from './studies.ts';

const tell = (message: FromWorker): void => parentPort?.postMessage(message);
const { study, options } = workerData as { study: Study; options: never };

try {
  const result = await STUDIES[study](options, {
    note: (text) => tell({ kind: 'note', text }),
    progress: (label, done, total) => tell({ kind: 'progress', label, done, total }),
  });
  tell({ kind: 'result', result });
} catch (error) {
  if (process.env.INTERTIE_DEBUG) throw error;
  tell({ kind: 'failed', text: describeError(error) });
}
