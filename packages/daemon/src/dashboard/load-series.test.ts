import { expect, test } from 'vitest';
import { LoadSeries, READING_EVERY_MS } from './load-series.ts';

test.each([
  [600_000, [{ waitingTasks: 10 }, { waitingTasks: 0 }]],
  [3_600_000, [{ waitingTasks: 5 }, { waitingTasks: 5 }]],
  [86_400_000, [{ waitingTasks: 5 }, { cpus: 8, waitingTasks: 5 }]],
])('after two days a series of %d ms holds 300 means that cover just that span', (spanMs, lastTwo) => {
  const series = new LoadSeries(spanMs);
  const endMs = 2 * 86_400_000;
  for (let reading = 1; reading * READING_EVERY_MS <= endMs; reading++) {
    const at = new Date(reading * READING_EVERY_MS).toISOString();
    series.add({ at, cpus: 8, waitingTasks: 10 * (reading % 2) });
  }
  const times = series.samples.map(({ at }) => Date.parse(at));
  expect([times.length, times[0], times.at(-1)]).toEqual([300, endMs - spanMs + spanMs / 300, endMs]);
  expect(series.samples.slice(-2)).toMatchObject(lastTwo);
});
