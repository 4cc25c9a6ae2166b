import { errorCode, formatSize, UserError } from '@intertie/common';
import { isDiskFull, NoRoomError } from '@intertie/files';
import { firstProblem, MalformedError } from '@intertie/protocol';
import { ZodError } from 'zod';
import { RequestError, type RequestErrorKind } from '../util/request-error.ts';

export const MAX_JSON_BYTES = 128 * 2 ** 20;

const STATUSES: Record<RequestErrorKind, number> = {
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  gone: 410,
  'length-required': 411,
  'over-quota': 413,
  'idempotency-key-reused': 422,
  'too-many-streams': 429,
  'disk-full': 507,
};

/** Turns any error into the reply's status and message. Fastify's own errors have a `statusCode`. */
export function replyTo(error: Error & { statusCode?: number }): [status: number, message: string] {
  const { message, statusCode = 500 } = error;
  if (error instanceof RequestError) return [STATUSES[error.kind], message];
  if (error instanceof UserError) return [400, message];
  if (error instanceof ZodError) return [400, `The request is not valid: ${firstProblem(error)}.`];
  if (error instanceof MalformedError) return [400, `The inputs are not valid: ${message}.`];
  if (statusCode === 413)
    return [413, `The request is larger than ${formatSize(MAX_JSON_BYTES)}. Split the job.`];
  if (statusCode === 415)
    return [415, 'Set Content-Type to application/json or, for a file, to application/octet-stream.'];
  if (statusCode < 500) return [statusCode, message];
  if (!isDiskFull(error))
    return [500, `The gateway failed (${errorCode(error) ?? message}). Its log says more.`];
  const why = error instanceof NoRoomError ? ` (${message})` : '';
  return [507, `The gateway's disk is full${why}. Free some space there, and try again.`];
}
