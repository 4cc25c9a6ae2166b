import { expect, test } from 'vitest';
import { DesktopPolicy } from './desktop-policy.ts';

const at = (day, hour) => ({ nowMs: 0, load: 0, minuteOfWeek: (24 * day + hour) * 60 });

test.each([
  ['Friday at 17', at(5, 17), false],
  ['Friday at 18', at(5, 18), true],
  ['Saturday at 7', at(6, 7), true],
  ['Saturday at 8', at(6, 8), false],
  ['Sunday at 7', at(0, 7), true],
  ['Friday at 7', at(5, 7), false],
])('the nights that begin on Friday and Saturday include %s: %3$s', (_, reading, open) => {
  const policy = new DesktopPolicy({ hours: [{ days: [5, 6], fromMinute: 18 * 60, toMinute: 8 * 60 }] });
  expect(policy.reasonToPause(reading) === undefined).toBe(open);
});

test('a brief load evicts nothing, a lasting one does, and tasks return only after a quiet minute', () => {
  const policy = new DesktopPolicy({ hours: [], maxLoad: 0.5 });
  let nowMs = 0;
  const after = (seconds, load) =>
    Array.from({ length: seconds }, () => {
      nowMs += 1000;
      return policy.reasonToPause({ nowMs, load, minuteOfWeek: 0 });
    }).at(-1);
  expect([after(9, 0), after(2, 1), after(3, 1), after(50, 0), after(15, 0)].map(Boolean)).toEqual([
    false,
    false,
    true,
    true,
    false,
  ]);
});
