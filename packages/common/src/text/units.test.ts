import { expect, test } from 'vitest';
import { parseDuration, parseSize } from './units.ts';

test.each([
  ['90s', 90],
  ['1h30m', 5400],
  ['1.5 Hours', 5400],
  ['250ms', 0.25],
  ['10', 600],
  ['10:30', 630],
  ['1:02:03', 3723],
  ['2-1', 176_400],
  ['2-1:30', 178_200],
  ['1-00:00:01', 86_401],
])('the duration %s is %d seconds', (text, seconds) => expect(parseDuration(text)).toBe(seconds * 1000));

test.each(['', 'h', '-5s', '5x', '1h 30', '1:2:3:4', '1e3s'])('%j is no duration', (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test.each([
  ['4G', 4 * 2 ** 30],
  ['1.5 GiB', 1.5 * 2 ** 30],
  ['512mb', 2 ** 29],
  ['100', 100 * 2 ** 20],
  ['7B', 7],
  ['4 cores', undefined],
  ['99999P', undefined],
])('the size %s is %s bytes', (text, bytes) => expect(parseSize(text)).toBe(bytes));
