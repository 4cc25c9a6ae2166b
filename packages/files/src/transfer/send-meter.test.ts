import { expect, test } from 'vitest';
import { SendMeter } from './send-meter.ts';

test('measures overlapping requests together, during a long transfer too, and leaves out idle time', () => {
  const [measured, clock] = [[], { ms: 0 }];
  const meter = new SendMeter(
    (...measurement) => measured.push(measurement),
    () => clock.ms,
  );
  const send = (bytes, ms) => {
    clock.ms += ms;
    meter.count('b', bytes);
  };
  meter.begin('b');
  meter.begin('b');
  send(3e6, 3_000);
  meter.end('b');
  send(3e6, 3_000);
  send(2e6, 2_000);
  meter.end('b');
  clock.ms += 60_000;
  meter.begin('b');
  send(1e6, 1_000);
  meter.end('b');
  expect(measured).toEqual([
    ['b', 6e6, 6_000],
    ['b', 2e6, 2_000],
    ['b', 1e6, 1_000],
  ]);
});
