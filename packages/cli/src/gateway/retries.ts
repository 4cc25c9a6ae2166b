// Retries calls that the gateway did not answer.

import { randomUUID } from 'node:crypto';
import { ApiError, type SubmitOptions, type SubmittedInfo, UnreachableError } from '@intertie/api';
import { UserError } from '@intertie/common';
import pRetry from 'p-retry';
import { note } from '../terminal/print.ts';

const PROXY_FAILURES = [502, 503, 504];

interface RetryRules {
  isUnanswered(error: unknown): boolean;
  /** The notice is shown once, at the first failure. */
  notice: string;
  timeoutMs: number;
  pauseMs: number;
}

const WHILE_WAITING: RetryRules = {
  isUnanswered: (error) => error instanceof UnreachableError,
  notice: 'The gateway has stopped answering. The job is safe, so this waits for it to come back.',
  timeoutMs: 300_000,
  pauseMs: 100,
};

const WHILE_SUBMITTING: RetryRules = {
  isUnanswered: (error) =>
    error instanceof UnreachableError || (error instanceof ApiError && PROXY_FAILURES.includes(error.status)),
  notice: 'The gateway did not answer. Asking again, which cannot make a second job.',
  timeoutMs: 60_000,
  pauseMs: 500,
};

const WHILE_SENDING: RetryRules = {
  // With 409, another command has been sending the same file.
  isUnanswered: (error) =>
    WHILE_SUBMITTING.isUnanswered(error) || (error instanceof ApiError && error.status === 409),
  notice: 'The upload is held up. It goes on as soon as the gateway can take it.',
  timeoutMs: 300_000,
  pauseMs: 500,
};

/** A long upload may be interrupted many times, so the time limit starts again whenever it calls `onProgress`. */
export function retryWhileSending<Value>(call: (onProgress: () => void) => Promise<Value>): Promise<Value> {
  return untilAnswered(call, WHILE_SENDING);
}

/** Lets a long-running command wait for the gateway to come back, since a restart loses nothing. */
export function retryAcrossRestarts<Value>(call: () => Promise<Value>): Promise<Value> {
  return untilAnswered(call, WHILE_WAITING);
}

/** After a lost reply the job may or may not exist, so every retry carries the same idempotency key. */
export function submitExactlyOnce(
  submit: (options: SubmitOptions) => Promise<SubmittedInfo>,
): Promise<SubmittedInfo> {
  const options = { idempotencyKey: randomUUID() };
  return untilAnswered(() => submit(options), WHILE_SUBMITTING).catch((error: Error) => {
    if (!WHILE_SUBMITTING.isUnanswered(error)) throw error;
    throw new UserError(
      `${error.message} It may have taken the job: see \`intertie jobs\` before you submit again.`,
    );
  });
}

/** Rejects with the last failure once `timeoutMs` has passed since the first that followed any progress. */
function untilAnswered<Value>(
  call: (onProgress: () => void) => Promise<Value>,
  rules: RetryRules,
): Promise<Value> {
  let giveUpAtMs: number | undefined;
  // p-retry's own maxRetryTime counts from the start, and a download may run for hours before it first fails.
  const shouldRetry = ({ error }: { error: Error }): boolean => {
    if (!rules.isUnanswered(error)) return false;
    if (giveUpAtMs === undefined) note(rules.notice);
    giveUpAtMs ??= performance.now() + rules.timeoutMs;
    return performance.now() < giveUpAtMs;
  };
  const onProgress = (): void => {
    giveUpAtMs = undefined;
  };
  return pRetry(() => call(onProgress), {
    shouldRetry,
    retries: Number.POSITIVE_INFINITY,
    minTimeout: rules.pauseMs,
    factor: 1,
  });
}
