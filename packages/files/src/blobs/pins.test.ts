import { expect, test } from 'vitest';
import { Pins } from './pins.ts';

test("a tree's files are pinned in one store, until its operation is over and dropped", async () => {
  const pins = new Pins();
  await pins.during(async (owner) => {
    pins.addAll(owner, '/ada', new Map([['abc', { hash: 'abc', bytes: 1 }]]));
    pins.dropFinished(() => false);
  });
  expect(['/ada/abc', '/ada/def', '/bob/abc'].map((path) => pins.has(path))).toEqual([true, false, false]);
  pins.dropFinished(() => false);
  expect(pins.has('/ada/abc')).toBe(false);
});
