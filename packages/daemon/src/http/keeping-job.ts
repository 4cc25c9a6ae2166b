import { finished } from 'node:stream/promises';
import type { FastifyReply } from 'fastify';
import { removedError } from '../jobs/lookup.ts';
import type { Services } from './services.ts';

/** Keeps the job that a request names from being removed, until `handle` is over and the reply has been sent. */
export function keepingJob<Value>(
  { storage }: Services,
  reply: FastifyReply,
  handle: () => Promise<Value>,
): Promise<Value> {
  const { id } = reply.request.params as { id: string };
  const unpin = storage.remover.pin(Number(id));
  if (!unpin) throw removedError(id);
  const handled = handle();
  void Promise.allSettled([handled, finished(reply.raw)]).then(([{ status }]) =>
    unpin(status === 'fulfilled'),
  );
  return handled;
}
