import { expect, test } from 'vitest';
import { TemporarySecrets } from './temporary-secrets.ts';

const RULES = { lifetimeMs: 1000, perUser: 2 };
const [alice, bob] = ['alice', 'bob'].map((user) => ({ user, token: `token of ${user}` }));

test('a secret is valid until its lifetime is over, however often it is used', () => {
  let nowMs = 0;
  const secrets = new TemporarySecrets(RULES, () => nowMs);
  const { secret } = secrets.issue(alice);
  nowMs = 999;
  expect(secrets.lookUp(secret)).toMatchObject(alice);
  nowMs = 1000;
  expect([secrets.lookUp(secret), secrets.take(secret)]).toEqual([undefined, undefined]);
});

test('a secret can be taken once', () => {
  const secrets = new TemporarySecrets(RULES);
  const { secret } = secrets.issue(alice);
  expect([secrets.take(secret)?.user, secrets.take(secret)]).toEqual(['alice', undefined]);
});

test("one secret too many ends that user's oldest, and nobody else's", () => {
  const secrets = new TemporarySecrets(RULES);
  const issued = [bob, alice, alice, alice].map((holder) => secrets.issue(holder));
  expect(issued.map(({ secret }) => secrets.lookUp(secret)?.user)).toEqual([
    'bob',
    undefined,
    'alice',
    'alice',
  ]);
});
