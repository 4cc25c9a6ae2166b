import { expect, test } from 'vitest';
import { attemptKeyIn } from './attempt-key.ts';
import { parseDate, parseTime } from './times.ts';

const KEY = `12D3KooW${'a'.repeat(44)}-1790000000-17`;

test.each([KEY, `/scratch/run-1-2/tasks/${KEY}/work/a`, `ada@physics:aB3dE5fG:${KEY}  `])(
  'the key is found in %s',
  (text) => expect(attemptKeyIn(text)).toBe(KEY),
);

test("a Slurm job's name that squeue has cut is refused", () => {
  expect(() => attemptKeyIn('ada@phys')).toThrow('whole name');
});

test.each([
  ['2026', '2026-01-01T00:00:00.000Z'],
  ['2026-03', '2026-03-01T00:00:00.000Z'],
  ['2026-03-02 14:30', '2026-03-02T14:30:00.000Z'],
  ['2026-03-02T14:30:05+02:00', '2026-03-02T12:30:05.000Z'],
  ['2026-03-02T14:30:05.123Z', '2026-03-02T14:30:05.123Z'],
])('%s is %s', (text, time) => expect(parseTime(text)).toBe(time));

test.each(['2026-02-30', '2026-13', '2026-03-02T25:00', '03:00', '7', 'yesterday', '', '99999999d'])(
  '%j is no time',
  (text) => expect(() => parseTime(text)).toThrow('Give a date'),
);

test('usage takes no time of day', () => {
  expect(parseDate('2026-03')).toBe('2026-03-01');
  expect(() => parseDate('2026-03-02T14:30')).toThrow('by the day');
});
