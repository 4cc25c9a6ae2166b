// Repeating calls that the gateway did not answer.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, type SubmitOptions, type SubmittedInfo, UnreachableError, UserError } from '@intertie/api';
import { note } from './terminal/print.ts';

const RESTART_PATIENCE_MS = 300_000;
const SUBMIT_PATIENCE_MS = 60_000;
const RETRY_MS = 100;
const RESUBMIT_MS = 500;
const PROXY_FAILURES = [502, 503, 504];

/** For long waits: a gateway that restarts has lost nothing, so neither should they. */
export async function acrossRestarts<Value>(call: () => Promise<Value>): Promise<Value> {
  let giveUpAtMs: number | undefined;
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof UnreachableError)) throw error;
      if (giveUpAtMs === undefined)
        note('The gateway has stopped answering. The job is safe, so this waits for it to come back.');
      // By the clock, since a call to a gateway that hangs takes long to fail.
      giveUpAtMs ??= performance.now() + RESTART_PATIENCE_MS;
      if (performance.now() >= giveUpAtMs) throw error;
      await sleep(RETRY_MS);
    }
  }
}

/** A lost reply leaves it open whether the job was made, so the request is repeated under one key. */
export async function exactlyOnce(
  submit: (options: SubmitOptions) => Promise<SubmittedInfo>,
): Promise<SubmittedInfo> {
  const options = { idempotencyKey: randomUUID() };
  let giveUpAtMs: number | undefined;
  for (;;) {
    try {
      return await submit(options);
    } catch (error) {
      const isUnanswered =
        error instanceof UnreachableError ||
        (error instanceof ApiError && PROXY_FAILURES.includes(error.status));
      if (!isUnanswered) throw error;
      if (giveUpAtMs === undefined)
        note('The gateway did not answer. Asking again, which cannot make a second job.');
      giveUpAtMs ??= performance.now() + SUBMIT_PATIENCE_MS;
      if (performance.now() > giveUpAtMs)
        throw new UserError(
          `${error.message} It may have taken the job: see \`intertie jobs\` before you submit again.`,
        );
      await sleep(RESUBMIT_MS);
    }
  }
}
