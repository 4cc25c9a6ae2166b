import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { DEFAULT_STRATEGIES } from '../index.ts';

class NoFavours extends DEFAULT_STRATEGIES.Favours {
  defers() {
    return false;
  }
}

/** The giver has run an hour of the host's work. */
function afterAFavour(settings) {
  const world = new World({ host: { cpus: 2, ...settings }, giver: {}, taker: {} });
  world.host.finish(world.host.submit({ command: 'sleep 600', tasks: 6, sites: ['giver'] }));
  return world;
}

test('each side keeps its own balance, across a restart', () => {
  const world = afterAFavour();
  world.restart(world.host);
  expect([world.host.peer('giver').balance, world.giver.peer('host').balance]).toEqual([
    { givenCpuMs: 0, receivedCpuMs: 3_600_000 },
    { givenCpuMs: 3_600_000, receivedCpuMs: 0 },
  ]);
});

test('where guests compete for a gap, the site that gave gets it', () => {
  const firstGuest = (settings) => {
    const world = afterAFavour(settings);
    // The giver is the farther away, and so would lose every race.
    world.tamper = (_, from) => (from === 'giver' ? [200] : true);
    world.host.submit({ command: 'sleep 100', sites: ['host'] });
    world.host.submit({ command: 'sleep 9999', sites: ['host'] });
    for (const site of [world.giver, world.taker]) site.submit({ command: 'sleep 9999', sites: [site.name] });
    world.run(1_000);
    world.giver.submit({ command: 'sleep 500', indices: [[7, 7, 1]], sites: ['giver', 'host'] });
    world.taker.submit({ command: 'sleep 500', indices: [[8, 8, 1]], sites: ['taker', 'host'] });
    world.run(110_000);
    return world.host.runs.at(-1);
  };
  expect([firstGuest(), firstGuest({ strategies: { ...DEFAULT_STRATEGIES, Favours: NoFavours } })]).toEqual([
    7, 8,
  ]);
});

test('what the giver cannot use is lent to anyone, after one short delay', () => {
  const world = afterAFavour();
  world.giver.submit({ command: 'sleep 9999', tasks: 2, sites: ['giver'] });
  world.run(1_000);
  world.said();
  const beganMs = world.nowMs;
  world.taker.finish(world.taker.submit({ command: 'sleep 10', tasks: 10, sites: ['host'] }));
  expect(world.said().filter((line) => line.includes('deferred'))).toHaveLength(1);
  expect(world.nowMs - beganMs).toBeLessThan(53_000);
});
