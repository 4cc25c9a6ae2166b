import { expect, test } from 'vitest';
import { parseHours } from './hours.ts';

test.each([
  ['19:00-07:30', [0, 1, 2, 3, 4, 5, 6], 1140, 450],
  ['Sat, Sun', [6, 0], 0, 1440],
  ['friday – Mon 18-8', [5, 6, 0, 1], 1080, 480],
])('%j is read', (text, days, fromMinute, toMinute) => {
  expect(parseHours(text)).toEqual([{ days, fromMinute, toMinute }]);
});

test.each(['', 'nights', '25:00-07:00', '18:60-19:00', '18:00', 'S'])('%j is refused', (text) => {
  expect(() => parseHours(text)).toThrow('Give days, times or both');
});
