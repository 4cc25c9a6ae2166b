import { useEffect, useRef, useState } from 'preact/hooks';
import { Refusal } from './gateway.ts';
import { Shared } from './shared.ts';

const EVERY_MS = 2_000;
/** A slow answer is asked for less often, so that a page never takes much of a busy daemon's time. */
const REST = { timesEffort: 5, mostMs: 30_000 };
/** A request waits longer than this, but the page no longer claims to be live. */
const SILENCE_MS = 5_000;

export const isAnswering = new Shared(true);
let lastAnswerMs = 0;

function noteAnswer(): void {
  lastAnswerMs = performance.now();
  isAnswering.set(true);
}

/** One slow request says nothing of a gateway that has answered others meanwhile. */
function noteSilence(sinceMs: number): void {
  if (lastAnswerMs <= sinceMs) isAnswering.set(false);
}

export interface Live<Value> {
  value?: Value;
  refusal?: string;
}

interface Options<Value> {
  everyMs?: number;
  /** Whether it can change no more. */
  isFinal?(value: Value): boolean;
}

/**
 * Asks again and again while the page is visible, and at once when any of `subject` changes. The last
 * answer stays until the next has come.
 */
export function useLive<Value>(
  ask: (signal: AbortSignal) => Promise<Value>,
  subject: unknown[],
  { everyMs = EVERY_MS, isFinal }: Options<Value> = {},
): Live<Value> {
  const [live, setLive] = useState<Live<Value>>({});

  const latestAsk = useRef(ask);
  latestAsk.current = ask;

  useEffect(() => {
    const ending = new AbortController();
    const { signal } = ending;
    let timer: number | undefined;

    async function poll(): Promise<void> {
      if (document.hidden) {
        document.addEventListener('visibilitychange', poll, { once: true, signal });
        return;
      }
      const beganMs = performance.now();
      timer = window.setTimeout(() => noteSilence(beganMs), SILENCE_MS);
      const answer: Live<Value> | undefined = await latestAsk.current(signal).then(
        (value) => ({ value }),
        (error) => (error instanceof Refusal ? { refusal: error.message } : undefined),
      );
      if (signal.aborted) return;
      clearTimeout(timer);
      if (answer) {
        noteAnswer();
        setLive(answer);
      } else noteSilence(beganMs);
      if (answer?.value !== undefined && isFinal?.(answer.value)) return;
      const restMs = Math.min(REST.mostMs, REST.timesEffort * (performance.now() - beganMs));
      timer = window.setTimeout(poll, answer ? Math.max(everyMs, restMs) : EVERY_MS);
    }

    void poll();
    return () => {
      ending.abort();
      clearTimeout(timer);
    };
  }, subject);

  return live;
}
