import { createHash } from 'node:crypto';
import { ApiError } from '@intertie/api';
import type { Gateway, JobId, KeyedRequest } from '@intertie/core';
import type { FastifyRequest } from 'fastify';

/** The body has been through its schema by now, so the order of its fields and its spacing do not count. */
export function keyedRequestOf({
  headers,
  user,
  routeOptions,
  params,
  body,
}: FastifyRequest): KeyedRequest | undefined {
  const key = headers['idempotency-key'];
  if (typeof key !== 'string') return undefined;
  const asked = JSON.stringify([routeOptions.url, params, body ?? {}]);
  return { user, key, fingerprint: createHash('sha256').update(asked).digest('base64url') };
}

/** Whether its key has made a job already. This needs no body, so the guard can ask. */
export function isRepeat(request: FastifyRequest, { idempotencyKeys }: Gateway): boolean {
  const keyed = request.routeOptions.config.isRepeatable ? keyedRequestOf(request) : undefined;
  return keyed !== undefined && idempotencyKeys.find(keyed) !== undefined;
}

/** The job that this request has made already. It may have yet to be stored. */
export function earlierJobOf(
  request: KeyedRequest | undefined,
  { idempotencyKeys }: Gateway,
): JobId | undefined {
  const receipt = request && idempotencyKeys.find(request);
  if (!receipt || receipt.fingerprint === request.fingerprint) return receipt?.job;
  throw new ApiError(
    422,
    `This Idempotency-Key made job ${receipt.job} from a different request. Use a new key for each job.`,
  );
}
