import { featureTag } from '@intertie/protocol';
import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { featuresForInputs } from './required-features.ts';

const files = (count) => Array.from({ length: count }, (_, at) => ({ path: `${at}`, content: {} }));

/** The sites named `old...` advertise no features, as the first release does. */
function mixedWorld(sites) {
  const world = new World(sites);
  const send = world.send.bind(world);
  world.send = (from, to, message) => {
    const isOldAdvert = from.startsWith('old') && message.kind === 'advert';
    send(from, to, isOldAdvert ? { ...message, profile: { ...message.profile, features: [] } } : message);
  };
  for (const site of world.sites.slice(1)) world.restart(site);
  world.run(120_000);
  return world;
}

test.each([
  ['64 files', files(64), [], []],
  ['65 files', files(65), [], ['writable-inputs']],
  ['65 files with those of one task', files(60), [files(1), files(5)], ['writable-inputs']],
  ['a Makefile', [{ path: 'src/Makefile', content: {} }], [], ['writable-inputs']],
  ['many tasks with a few each', files(60), [files(4), files(4)], []],
  ["a link among one task's own", [], [[], [{ path: 'a', link: 'b' }]], ['links']],
])('%s', (_, shared, own, features) => {
  expect(featuresForInputs(shared, own)).toEqual(features);
});

test('a task goes only to hosts that advertise what it requires, and others go anywhere', () => {
  const { a, old, b } = mixedWorld({ a: {}, old: { cpus: 4 }, b: {} });
  a.finish(a.submit({ tasks: 8, command: 'sleep 20', needs: { tags: [featureTag('links')] } }));
  expect([old.runs.length, b.runs.length > 0]).toEqual([0, true]);
  expect(a.finish(a.submit({ sites: ['old'] })).closed.succeeded).toBe(1);
  expect(() => a.submit({ sites: ['old'], needs: { tags: [featureTag('links')] } })).toThrow(
    /old runs an older Intertie.*upgrade/,
  );
});

test('a feature that no site knows is refused, also by a site that has a tag of that name', () => {
  const tags = [featureTag('time-travel')];
  const { a } = new World({ a: { tags } });
  expect(() => a.submit({ needs: { tags } })).toThrow(/runs an older Intertie/);
});

test('a task that fails at an out-of-date host is tried next at a newer one, however long it ran', () => {
  const world = mixedWorld({ a: {}, old1: {}, old2: {}, b: {} });
  const { a, b, old1, old2 } = world;
  const sites = ['old1', 'old2', 'b'];
  for (const site of sites) a.finish(a.submit({ tasks: 5, sites: [site] }));
  old1.spoil = old2.spoil = { cause: 'exit-code', exitCode: 1 };
  b.submit({ command: 'sleep 500', sites: ['b'] });
  world.run(1_000);
  const job = a.submit({ command: 'sleep 100', sites });
  expect(a.finish(job).closed.succeeded).toBe(1);
  expect(a.history(job)).toEqual([expect.stringMatching(/^old. exit-code/), 'b completed']);
});

test('with no newer site, or under --at-most-once, the failure stands', () => {
  const world = mixedWorld({ a: {}, old: {} });
  const { a, old } = world;
  old.spoil = { cause: 'exit-code', exitCode: 1 };
  expect(a.finish(a.submit({ sites: ['old'] })).closed.failed).toBe(1);
  a.submit({ command: 'sleep 500', sites: ['a'] });
  world.run(1_000);
  const job = a.submit({ atMostOnce: true });
  a.finish(job);
  expect(a.history(job)).toEqual(['old exit-code']);
});
