import { expect, test } from 'vitest';
import { LoadHistory, READING_EVERY_MS } from './load-history.ts';

test('after two days each span holds 300 means that cover just that span', () => {
  const history = new LoadHistory();
  const endMs = 2 * 86_400_000;
  for (let reading = 1; reading * READING_EVERY_MS <= endMs; reading++)
    history.add(new Date(reading * READING_EVERY_MS), { cpus: 8, waitingTasks: 10 * (reading % 2) });

  for (const [span, spanMs] of [
    ['10m', 600_000],
    ['1h', 3_600_000],
    ['24h', 86_400_000],
  ]) {
    const times = history.over(span).map(({ at }) => Date.parse(at));
    expect([times.length, times[0], times.at(-1)]).toEqual([300, endMs - spanMs + spanMs / 300, endMs]);
  }
  expect(history.over('10m').slice(-2)).toMatchObject([{ waitingTasks: 10 }, { waitingTasks: 0 }]);
  expect(history.over('24h').at(-1)).toMatchObject({ cpus: 8, waitingTasks: 5 });
});
