import { DAY_MS } from '@intertie/core';
import { expect, test } from 'vitest';
import { AccountTokens } from './account-tokens.ts';

test('a token names its account for a day, and only at the site that issued it', () => {
  let nowMs = 0;
  const tokens = new AccountTokens('secret', () => nowMs);
  const token = tokens.issue({ name: 'ada', uid: 1001 });
  expect(tokens.accountOf(token)).toEqual({ name: 'ada', uid: 1001 });
  expect(tokens.accountOf(token.replace('ada', 'bob'))).toBeUndefined();
  expect(new AccountTokens('another', () => nowMs).accountOf(token)).toBeUndefined();
  nowMs += DAY_MS;
  expect(tokens.accountOf(token)).toBeUndefined();
});
