import { expect, test } from 'vitest';
import { emptyRecords } from '../driver/records.ts';
import { BetaReputation } from './beta-reputation.ts';

test('what a partner may hold outlasts a quiet week, and is halved by each failure', () => {
  const context = { nowMs: 0, put: () => {} };
  const reputation = new BetaReputation(context, emptyRecords());
  for (let task = 0; task < 100; task++) reputation.record('b', true);
  context.nowMs = 7 * 86_400_000;
  expect(reputation.standing('b').allowance).toBe(16 + 4 * 100);
  for (const _ of [1, 2]) reputation.record('b', false);
  expect(reputation.standing('b').allowance).toBe(16 + 4 * 25 - 8 * 2);
});
