// Repeating calls that the gateway did not answer.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, type SubmitOptions, type SubmittedInfo, UnreachableError } from '@intertie/api';
import { UserError } from '@intertie/common';
import { note } from '../terminal/print.ts';

const PROXY_FAILURES = [502, 503, 504];

interface RetryRules {
  isUnanswered(error: unknown): boolean;
  /** Shown once, at the first failure. */
  notice: string;
  patienceMs: number;
  pauseMs: number;
}

const DURING_A_WAIT: RetryRules = {
  isUnanswered: (error) => error instanceof UnreachableError,
  notice: 'The gateway has stopped answering. The job is safe, so this waits for it to come back.',
  patienceMs: 300_000,
  pauseMs: 100,
};

const FOR_A_SUBMISSION: RetryRules = {
  isUnanswered: (error) =>
    error instanceof UnreachableError || (error instanceof ApiError && PROXY_FAILURES.includes(error.status)),
  notice: 'The gateway did not answer. Asking again, which cannot make a second job.',
  patienceMs: 60_000,
  pauseMs: 500,
};

/** For long waits: a gateway that restarts has lost nothing, so neither should they. */
export function acrossRestarts<Value>(call: () => Promise<Value>): Promise<Value> {
  return untilAnswered(call, DURING_A_WAIT);
}

/** A lost reply leaves it open whether the job was made, so the request is repeated under one key. */
export function exactlyOnce(
  submit: (options: SubmitOptions) => Promise<SubmittedInfo>,
): Promise<SubmittedInfo> {
  const options = { idempotencyKey: randomUUID() };
  return untilAnswered(() => submit(options), FOR_A_SUBMISSION).catch((error: Error) => {
    if (!FOR_A_SUBMISSION.isUnanswered(error)) throw error;
    throw new UserError(
      `${error.message} It may have taken the job: see \`intertie jobs\` before you submit again.`,
    );
  });
}

/** Throws the last failure once its patience has run out. */
async function untilAnswered<Value>(call: () => Promise<Value>, rules: RetryRules): Promise<Value> {
  let giveUpAtMs: number | undefined;
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!rules.isUnanswered(error)) throw error;
      if (giveUpAtMs === undefined) note(rules.notice);
      // By the clock, since a call to a gateway that hangs takes long to fail.
      giveUpAtMs ??= performance.now() + rules.patienceMs;
      if (performance.now() >= giveUpAtMs) throw error;
      await sleep(rules.pauseMs);
    }
  }
}
