import { expect, test } from 'vitest';
import { DAY_MS } from '../util/time.ts';
import { isMeasurable, PeerDelays } from './peer-delays.ts';

test('a slow link is tried afresh after a week, and a fast one is remembered', () => {
  const clock = { uptimeMs: 0 };
  const delays = new PeerDelays(new Map(), clock);
  const secondsTo = (site) => Math.round(delays.transferMs(site, 1e9, 0) / 1000);
  delays.observeSent('slow', 1e6, 1_000);
  delays.observeSent('fast', 1e8, 1_000);
  expect(['slow', 'fast', 'new'].map(secondsTo)).toEqual([1_000, 10, 100]);
  clock.uptimeMs = 8 * DAY_MS;
  expect(['slow', 'fast'].map(secondsTo)).toEqual([100, 10]);
});

test('a transfer that fits in buffers, or that sent next to nothing, says nothing of its link', () => {
  expect([isMeasurable(4e6, 2), isMeasurable(100, 9_000)]).toEqual([false, false]);
  expect([isMeasurable(4e7, 200), isMeasurable(5e5, 5_000)]).toEqual([true, true]);
});
