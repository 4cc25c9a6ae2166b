import { UserError } from '@intertie/common';
import { type PoolWorker, WorkerSuspendedError } from '@intertie/execution';
import { PROTOCOLS } from '@intertie/protocol';
import type { Logger } from 'pino';
import { Backoff } from '../network/backoff.ts';
import { Channel } from '../network/channel.ts';
import { connect, describeFailure, openStream } from '../network/dialling.ts';
import { serveFiles } from '../network/file-server.ts';
import type { Node } from '../network/node.ts';
import type { Enrolment } from './enrolment.ts';

const LONGEST_REDIAL_MS = 5_000;

/** Keeps a worker connected to its gateway until `signal` aborts. Rejects if the gateway refuses the worker for good. */
export async function keepConnected(
  worker: PoolWorker,
  node: Node,
  enrolment: Enrolment,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  await serveFiles(node, () => worker.files);
  const backoff = new Backoff(LONGEST_REDIAL_MS);
  let lastFailure = '';
  const onWelcome = (): void => {
    log.info({ site: enrolment.siteName }, 'worker ready');
    backoff.reset();
    lastFailure = '';
  };
  while (!signal.aborted) {
    await serveOneConnection(worker, node, enrolment, onWelcome).catch((error) => {
      if (error instanceof UserError) throw error;
      const failure = describeFailure(error);
      const what = error instanceof WorkerSuspendedError ? 'this worker is suspended' : 'the gateway is away';
      if (failure !== lastFailure && !signal.aborted) log.warn({ error: failure }, what);
      lastFailure = failure;
    });
    await backoff.pause();
  }
}

async function serveOneConnection(
  worker: PoolWorker,
  node: Node,
  { gateway, addresses }: Enrolment,
  onWelcome: () => void,
): Promise<void> {
  const connection = await connect(node, gateway, addresses);
  try {
    await worker.serve(new Channel(await openStream(connection, PROTOCOLS.pool)), onWelcome);
  } finally {
    connection.abort(new Error('over'));
  }
}
