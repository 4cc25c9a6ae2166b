import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';

test('inputs that an origin spoils do not raise the failure rate that its host advertises', () => {
  const world = new World({ a: {}, b: {} });
  const advertised = [];
  world.tamper = (message, from) => {
    if (from === 'b' && message.kind === 'advert') advertised.push(message.failureRates.software);
    return true;
  };
  world.b.fetchProblem = 'the bytes do not match their hash';
  const inputs = { manifest: { hash: 'a'.repeat(64), bytes: 10 }, bytes: 1 };
  const job = world.a.submit({ sites: ['b'], work: { inputs } });
  world.a.finish(job);
  world.run(10_000);
  expect(world.a.history(job)).toContain('b staging-failed');
  expect(new Set(advertised)).toEqual(new Set([0]));
});
