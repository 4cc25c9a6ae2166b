import { expect, test } from 'vitest';
import { TemporarySecrets } from './temporary-secrets.ts';

const RULES = { lifetimeMs: 1000, perUser: 2 };
const [alice, bob] = ['alice', 'bob'].map((user) => ({ user, token: `token of ${user}` }));

test('a pass is good until its lifetime is over, however often it is used', () => {
  let nowMs = 0;
  const passes = new TemporarySecrets(RULES, () => nowMs);
  const { secret } = passes.issue(alice);
  nowMs = 999;
  expect(passes.holderOf(secret)).toMatchObject(alice);
  nowMs = 1000;
  expect([passes.holderOf(secret), passes.take(secret)]).toEqual([undefined, undefined]);
});

test('a pass can be taken once', () => {
  const passes = new TemporarySecrets(RULES);
  const { secret } = passes.issue(alice);
  expect([passes.take(secret)?.user, passes.take(secret)]).toEqual(['alice', undefined]);
});

test("one pass too many ends that user's oldest, and nobody else's", () => {
  const passes = new TemporarySecrets(RULES);
  const issued = [bob, alice, alice, alice].map((holder) => passes.issue(holder));
  expect(issued.map(({ secret }) => passes.holderOf(secret)?.user)).toEqual([
    'bob',
    undefined,
    'alice',
    'alice',
  ]);
});
