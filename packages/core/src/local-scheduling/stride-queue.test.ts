import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';

/** Samples who holds the site's CPUs. A task's index tells whose it is: the first party's are below 10,000. */
function cpuTimeRatio(world, site, durationMs) {
  const held = [0, 0];
  for (let ms = 0; ms < durationMs; ms += 250) {
    world.run(250);
    for (const task of site.tasks.values())
      if (!task.outcome) held[Number(task.index >= 10_000)] += task.cpus;
  }
  return held[0] / held[1];
}

const sweep = (owner, first, command, more) => ({
  command,
  indices: [[first, first + 9_000, 1]],
  work: { owner },
  ...more,
});

test.each([
  ['tasks of one length', 'sleep 2', 'sleep 2', 1],
  ['the one with fewer tickets running longer tasks', 'sleep 1', 'sleep 7', 1],
  ['the one with more running wider tasks', 'sleep 2', 'sleep 3', 3],
])('tickets of 3:1 give CPU time of 3:1, with %s', (_, hers, his, cpus) => {
  const world = new World({ a: { cpus: 4, tickets: { ada: 3, bob: 1 } } });
  world.a.submit(sweep('ada', 0, hers, { needs: { cpus } }));
  world.a.submit(sweep('bob', 10_000, his));
  expect(cpuTimeRatio(world, world.a, 600_000) / 3).toBeCloseTo(1, 1);
});

test('more jobs than the window holds gain nothing over one', () => {
  const world = new World({ a: { cpus: 4, tickets: { ada: 3, bob: 1 } } });
  for (let index = 10_000; index < 12_300; index++)
    world.a.submit({ command: 'sleep 5', indices: [[index, index, 1]], work: { owner: 'bob' } });
  world.a.submit(sweep('ada', 0, 'sleep 5'));
  expect(cpuTimeRatio(world, world.a, 300_000) / 3).toBeCloseTo(1, 1);
});

test('an idle user builds up no credit', () => {
  const world = new World({ a: { cpus: 4 } });
  world.a.submit({ command: 'sleep 9999', work: { owner: 'bob' }, indices: [[10_000, 10_000, 1]] });
  world.a.submit(sweep('ada', 0, 'sleep 2'));
  world.run(600_000);
  world.a.submit(sweep('bob', 10_000, 'sleep 2'));
  expect(cpuTimeRatio(world, world.a, 100_000)).toBeCloseTo(1, 1);
});

test.each(['sleep 2', 'sleep 60'])(
  'partners that compete with "%s" share by their tickets too',
  (command) => {
    const world = new World({ a: { cpus: 8, tickets: { b: 3, c: 1 } }, b: {}, c: {} });
    world.c.submit(sweep('ada', 10_000, command, { sites: ['a'] }));
    world.run(30_000);
    world.b.submit(sweep('ada', 0, command, { sites: ['a'] }));
    world.run(30_000);
    expect(cpuTimeRatio(world, world.a, 60_000 * command.split(' ')[1]) / 3).toBeCloseTo(1, 0.7);
  },
);
