import { expect, test } from 'vitest';
import { PeerRateLimiter } from './peer-rate-limiter.ts';

test('a few offences are forgiven, however long they go on, and a burst is not', () => {
  const limiter = new PeerRateLimiter();
  const steady = Array.from({ length: 1_000 }, (_, at) => limiter.recordOffence('rubbish', at * 4_000));
  const burst = Array.from({ length: 21 }, () => limiter.recordOffence('rubbish', 5e6));
  expect([steady.includes(true), burst.indexOf(true)]).toEqual([false, 20]);
});

test('each cut-off is twice as long as the last, up to ten minutes, until an hour has passed without one', () => {
  const limiter = new PeerRateLimiter();
  let nowMs = 0;
  const cutOff = () => {
    limiter.recordOffence('stall', nowMs);
    const { leftMs } = limiter.cutOffAt(nowMs);
    nowMs += leftMs;
    return leftMs / 1000;
  };
  expect(Array.from({ length: 8 }, cutOff)).toEqual([10, 20, 40, 80, 160, 320, 600, 600]);
  nowMs += 3_600_000;
  expect([limiter.cutOffAt(nowMs), cutOff()]).toEqual([undefined, 10]);
});

test.each([
  ['messages', 1, 0, 20_000],
  ['attempts', 1, 500, 500],
  ['bytes', 2 ** 20, 0, 64],
])('a flood of %s is noticed, and a busy hour is not one', (_, bytes, attempts, burst) => {
  const limiter = new PeerRateLimiter();
  expect(Array.from({ length: burst + 1 }, () => limiter.allows(bytes, attempts, 0)).indexOf(false)).toBe(
    burst,
  );
  const busy = Array.from({ length: 36_000 }, (_, at) => limiter.allows(100_000, 500, 60_000 + at * 100));
  expect(busy).not.toContain(false);
});
