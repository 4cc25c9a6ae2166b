import { createHash } from 'node:crypto';
import { finished } from 'node:stream/promises';
import type { KeyedRequest } from '@intertie/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { findJob } from '../jobs/lookup.ts';
import type { JobSubmitter } from '../jobs/submit/job-submitter.ts';
import type { JobRemover } from '../retention/job-remover.ts';
import type { JobReader } from '../store/job-reader.ts';

const SINGLE_JOB_ROUTE = /^\/v1\/jobs\/:id(\/|$)/;

/** Refuses any request about another user's job. The handlers check too; this hook covers a new route that forgets to. */
export function requireJobOwner(server: FastifyInstance, reader: JobReader, submitter: JobSubmitter): void {
  server.addHook<{ Params: { id: string } }>('onRequest', async (request) => {
    const { config, url = '' } = request.routeOptions;
    if (request.isAdmin || !SINGLE_JOB_ROUTE.test(url)) return;
    if (config.isRepeatable && submitter.isRepeat(keyedRequestOf(request))) return;
    await findJob(reader, request, request.params.id);
  });
}

/** Keeps the job in the request's path from being removed, until `handle` has ended and the reply has been sent. */
export function withJobPinned<Value>(
  remover: JobRemover,
  reply: FastifyReply,
  handle: () => Promise<Value>,
): Promise<Value> {
  const unpin = remover.pin((reply.request.params as { id: string }).id);
  const handled = handle();
  void Promise.allSettled([handled, finished(reply.raw)]).then(([{ status }]) =>
    unpin(status === 'fulfilled'),
  );
  return handled;
}

/** Reads the idempotency key. The fingerprint covers the parsed body, so field order and spacing do not count. */
export function keyedRequestOf(request: FastifyRequest): KeyedRequest | undefined {
  const key = request.headers['idempotency-key'];
  if (typeof key !== 'string') return undefined;
  const content = JSON.stringify([request.routeOptions.url, request.params, request.body ?? {}]);
  return { user: request.user, key, fingerprint: createHash('sha256').update(content).digest('base64url') };
}
