import { signal } from '@preact/signals';
import { useEffect, useRef, useState } from 'preact/hooks';
import { ApiError } from './gateway.ts';

const EVERY_MS = 2_000;
/** A slow request is repeated less often, so that a page never takes much of a busy daemon's time. */
const BACKOFF = { timesLatency: 5, maxMs: 30_000 };
/** After this long without an answer the page shows as stale, though the request goes on waiting. */
const STALE_AFTER_MS = 5_000;

export const isAnswering = signal(true);
let lastAnswerMs = 0;

function markAnswered(): void {
  lastAnswerMs = performance.now();
  isAnswering.value = true;
}

/** The page is not marked as stale if the gateway has answered another request meanwhile. */
function markUnanswered(sinceMs: number): void {
  if (lastAnswerMs <= sinceMs) isAnswering.value = false;
}

export interface Polled<Value> {
  value?: Value;
  apiError?: string;
}

interface Options<Value> {
  everyMs?: number;
  /** Whether the value can no longer change, which ends the polling. */
  isFinal?(value: Value): boolean;
}

/**
 * Polls while the page is visible, and at once when any of `dependencies` changes. The last
 * answer stays until the next has come.
 */
export function usePolling<Value>(
  request: (stopped: AbortSignal) => Promise<Value>,
  dependencies: unknown[],
  { everyMs = EVERY_MS, isFinal }: Options<Value> = {},
): Polled<Value> {
  const [polled, setPolled] = useState<Polled<Value>>({});

  const latestRequest = useRef(request);
  latestRequest.current = request;

  useEffect(() => {
    const controller = new AbortController();
    let timer: number | undefined;

    async function poll(): Promise<void> {
      if (document.hidden) {
        document.addEventListener('visibilitychange', poll, { once: true, signal: controller.signal });
        return;
      }
      const beganMs = performance.now();
      timer = window.setTimeout(() => markUnanswered(beganMs), STALE_AFTER_MS);
      const answer: Polled<Value> | undefined = await latestRequest.current(controller.signal).then(
        (value) => ({ value }),
        (error) => (error instanceof ApiError ? { apiError: error.message } : undefined),
      );
      if (controller.signal.aborted) return;
      clearTimeout(timer);
      if (answer) {
        markAnswered();
        setPolled(answer);
      } else markUnanswered(beganMs);
      if (answer?.value !== undefined && isFinal?.(answer.value)) return;
      const backoffMs = Math.min(BACKOFF.maxMs, BACKOFF.timesLatency * (performance.now() - beganMs));
      timer = window.setTimeout(poll, answer ? Math.max(everyMs, backoffMs) : EVERY_MS);
    }

    void poll();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, dependencies);

  return polled;
}
