import { expect, test } from 'vitest';
import { LinkedWorld } from '../../../sim-harness/src/testing/linked-world.ts';
import { rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

const MINUTE_MS = 60_000;
const NAMES = [...'abcdefghijklmnopqrst'];
const MAX_LINKS = 12;

function federation(changes = {}) {
  const sites = NAMES.map((name) => [
    name,
    { maxLinks: MAX_LINKS, leaseMs: MINUTE_MS, advertIntervalMs: 20_000, ...changes[name] },
  ]);
  const world = new LinkedWorld(Object.fromEntries(sites));
  world.run(3 * MINUTE_MS);
  return world;
}

const strangerTo = (world, site) =>
  world.sites.find((other) => other !== site && !world.linksOf(site).includes(other));

test('while the members fit the bound, the core leaves every link to the network', () => {
  const world = new World({ a: { maxLinks: 2 }, b: {}, c: {} });
  world.crash(world.b);
  world.run(MINUTE_MS);
  const { links } = world.a.gateway;
  expect([links.keepsAll, links.allows('b'), links.isOnStandby('b')]).toEqual([true, true, false]);
});

test('a few neighbours carry every advert to everyone, and then nobody dials', () => {
  const world = federation();
  expect(world.reachedFrom(world.a).size).toBe(NAMES.length);
  expect(world.sites.flatMap((site) => world.linksOf(site)).length).toBeLessThanOrEqual(8 * NAMES.length);
  const stranger = strangerTo(world, world.a);
  expect(world.a.peer(stranger.name)).toMatchObject({ connected: false, idleCpus: 1 });
  expect(world.a.gateway.links.isOnStandby(stranger.name)).toBe(true);
  world.dials = [];
  world.run(30 * MINUTE_MS);
  expect(world.dials).toEqual([]);
});

test('a job that names an unlinked site gets a link, which lasts as long as the work and no longer', () => {
  const world = federation();
  const host = strangerTo(world, world.a);
  const job = world.a.submit({ command: 'sleep 600', sites: [host.name], atMostOnce: true });
  world.run(9 * MINUTE_MS);
  expect(world.linksOf(world.a)).toContain(host);
  world.a.finish(job);
  expect(world.a.history(job)).toEqual([`${host.name} completed`]);
  world.run(5 * MINUTE_MS);
  expect(world.linksOf(world.a)).not.toContain(host);
});

test('an unlinked member hears of a tag that is kept for it, and still knows it after a restart', () => {
  const keptTo = (...names) => rulesWith({ tags: { defaults: [], keptTo: new Map([['matlab', names]]) } });
  const world = federation({ a: { tags: ['matlab'], rules: keptTo() } });
  const { name } = strangerTo(world, world.a);
  world.a.administer('applyRules', keptTo(name));
  world.run(10 * MINUTE_MS);
  expect(world.linksOf(world.a)).not.toContain(world[name]);
  world.restart(world[name]);
  const job = world[name].submit({ needs: { tags: ['matlab'] } });
  expect(world[name].finish(job).sites).toEqual({ a: 1 });
});

test('a sweep spreads over as many hosts as the bound allows, and every task runs once', () => {
  const world = federation();
  const job = world.a.submit({ command: 'sleep 100', tasks: 60 });
  world.run(30_000);
  expect(world.sites.filter(({ runs }) => runs.length > 0).length).toBeGreaterThanOrEqual(MAX_LINKS);
  world.a.finish(job);
  expect(world.sites.flatMap(({ runs }) => runs).sort((x, y) => x - y)).toEqual(
    Array.from({ length: 60 }, (_, at) => at + 1),
  );
  expect(world.mostLinks).toBe(MAX_LINKS);
});

test('a full host refuses, is neither marked as away nor dialled in a loop, and serves everyone in the end', () => {
  const world = federation({ a: { cpus: 32 } });
  const origins = world.sites.slice(1);
  const jobs = origins.map((site) => site.submit({ command: 'sleep 600', sites: ['a'], atMostOnce: true }));
  world.run(2 * MINUTE_MS);
  world.dials = [];
  world.run(5 * MINUTE_MS);
  const refused = strangerTo(world, world.a);
  expect(refused.gateway.links.isOnStandby('a')).toBe(true);
  expect(world.dials.filter((dial) => dial === `${refused.name}>a`).length).toBeLessThanOrEqual(4);
  for (const [at, site] of origins.entries()) {
    site.finish(jobs[at]);
    expect(site.history(jobs[at])).toEqual(['a completed']);
  }
  expect(world.mostLinks).toBe(MAX_LINKS);
});

test('an at-most-once task is not lost when its offer crosses a hang-up and the host then has no room', () => {
  const world = federation({ a: { cpus: 32 } });
  const origin = strangerTo(world, world.a);
  world.tamper = (message) => message.kind !== 'offer';
  const job = origin.submit({ sites: ['a'], atMostOnce: true });
  world.runUntil(() => world.transcript.length > 0);
  world.tamper = () => true;
  world.hangUp(world.a, origin);
  for (const site of world.sites.slice(1))
    if (site !== origin) site.submit({ command: 'sleep 600', sites: ['a'] });
  world.run(2 * MINUTE_MS);
  expect(world.linksOf(world.a)).not.toContain(origin);
  origin.finish(job);
  expect(origin.history(job)).toEqual(['a completed']);
});

test.each(['origin', 'host'])('partners find each other again after the %s restarts', (who) => {
  const world = federation();
  const host = strangerTo(world, world.a);
  const job = world.a.submit({ command: 'sleep 300', sites: [host.name], atMostOnce: true });
  world.runUntil(() => host.runs.length > 0);
  world.run(1_000);
  world.restart(who === 'host' ? host : world.a);
  world.a.finish(job);
  expect(world.a.history(job)).toEqual([`${host.name} completed`]);
});

test('a gateway that has restarted, and so knows no loads, asks rather than wait for gossip', () => {
  const world = federation();
  const host = strangerTo(world, world.a);
  world.restart(world.a);
  const beganMs = world.nowMs;
  world.a.finish(world.a.submit({ sites: [host.name] }));
  expect(world.nowMs - beganMs).toBeLessThan(5_000);
});

test('a site that does not answer is away, and its job runs once it is back', () => {
  const world = federation();
  const host = strangerTo(world, world.a);
  world.crash(host);
  const job = world.a.submit({ sites: [host.name], atMostOnce: true });
  world.run(20 * MINUTE_MS);
  expect(world.a.gateway.links.isOnStandby(host.name)).toBe(false);
  world.restart(host);
  world.run(30_000);
  expect(world.a.history(job)).toEqual([`${host.name} completed`]);
});

test('the mesh heals when all of a site’s neighbours die, and after a partition', () => {
  const world = federation();
  const dead = world.linksOf(world.a);
  for (const site of dead) world.crash(site);
  world.run(MINUTE_MS);
  expect(world.reachedFrom(world.a).size).toBe(NAMES.length - dead.length);
  for (const site of dead) world.restart(site);

  const across = world.sites
    .slice(0, 10)
    .flatMap((one) => world.sites.slice(10).map((other) => [one, other]));
  for (const ends of across) world.cut(...ends);
  world.run(20 * MINUTE_MS);
  expect(world.reachedFrom(world.a).size).toBe(10);
  for (const ends of across) world.heal(...ends);
  world.run(20 * MINUTE_MS);
  expect(world.reachedFrom(world.a).size).toBe(NAMES.length);
});

test('a site that only dials out dials the members whose tasks wait', () => {
  const world = federation({ t: { dialsOut: true } });
  const origin = strangerTo(world, world.t);
  const job = origin.submit({ sites: ['t'] });
  origin.finish(job);
  expect(origin.history(job)).toEqual(['t completed']);
});

test('two sites that only dial out keep a relay, and work through it', () => {
  const world = federation({ s: { dialsOut: true }, t: { dialsOut: true }, c: { relays: true } });
  expect(world.linksOf(world.c)).toEqual(expect.arrayContaining([world.s, world.t]));
  const job = world.s.submit({ sites: ['t'] });
  world.run(2 * MINUTE_MS);
  expect(world.s.history(job)).toEqual(['t completed']);
});
