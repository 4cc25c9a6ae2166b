import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { KEY_LIMITS } from './idempotency-keys.ts';

const keyed = (user, key) => ({ user, key: String(key), fingerprint: 'f' });

test('an idempotency key outlives a restart with a wrong clock, which does not lengthen its life', () => {
  const world = new World({ a: {} });
  world.a.request(({ idempotencyKeys }) => idempotencyKeys.add(keyed('ada', 'k'), 7));
  world.run(KEY_LIMITS.lifetimeMs - 60_000);
  world.a.request(({ retention }) => retention.saveUptime());
  world.a.skewMs += 2 * KEY_LIMITS.lifetimeMs;
  world.restart(world.a);
  world.run(10);
  expect(world.a.gateway.idempotencyKeys.find(keyed('ada', 'k')).job).toBe(7);
  world.run(61_000);
  expect([world.a.gateway.idempotencyKeys.find(keyed('ada', 'k')), world.a.count('receipt')]).toEqual([
    undefined,
    0,
  ]);
});

test("past the limit a user loses their oldest key, and nobody else's", () => {
  const world = new World({ a: {} });
  world.a.request(({ idempotencyKeys }) => {
    idempotencyKeys.add(keyed('bob', 1), 0);
    for (let job = 1; job <= KEY_LIMITS.perUser + 1; job++) idempotencyKeys.add(keyed('ada', job), job);
  });
  const found = [keyed('bob', 1), keyed('ada', 1), keyed('ada', 2)].map(
    (each) => world.a.gateway.idempotencyKeys.find(each)?.job,
  );
  expect([found, world.a.count('receipt')]).toEqual([[0, undefined, 2], KEY_LIMITS.perUser + 1]);
});
