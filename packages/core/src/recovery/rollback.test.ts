import { describe, expect, test } from 'vitest';
import { LEASE_MS } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { DAY_MS, HOUR_MS } from '../util/time.ts';

const copyOf = (tables) => new Map([...tables].map(([name, rows]) => [name, new Map(rows)]));

/** Returns what puts the site's directory back as it is now, and starts its gateway there. */
function snapshot(site) {
  const tables = copyOf(site.tables);
  return () => {
    site.world.crash(site);
    site.world.run(2_000);
    site.tasks.clear();
    site.tables = copyOf(tables);
    site.world.restart(site);
  };
}

/** Takes from each message to or from `site` what the first release neither sends nor reads. */
function asFirstRelease(world, site) {
  world.tamper = (message, from, to) => {
    if (from !== site.name && to !== site.name) return true;
    for (const { state } of message.statuses ?? []) delete state.noStartRecorded;
    return message.kind !== 'heard';
  };
}

const noticed = (site) => site.notices.filter(({ kind }) => kind === 'rolled-back');
const commandsRun = (site) => site.launches.map(({ command }) => command.join(' '));

describe.each([
  ['this version', true],
  ['the first release', false],
])('with a partner of %s', (_, proven) => {
  const federation = () => {
    const world = new World({ a: {}, b: { cpus: 4 } });
    if (!proven) asFirstRelease(world, world.b);
    return world;
  };

  test.each([0, -HOUR_MS])('a new job gets its own results, with the clock off by %i ms', (skewMs) => {
    const world = federation();
    const { a, b } = world;
    world.run(60_000);
    const rollBack = snapshot(a);
    world.restart(a);
    const lost = a.submit({ tasks: 3, command: 'fail 30', sites: ['b'] });
    world.run(5_000);
    world.cut(a, b);
    a.skewMs += skewMs;
    rollBack();
    const job = a.submit({ tasks: 3, command: 'sleep 1', sites: ['b'] });
    expect(job).toBe(lost);
    world.heal(a, b);

    expect(a.finish(job).closed.succeeded).toBe(3);
    expect(commandsRun(b).slice(3)).toEqual(Array(3).fill('sleep 1'));
    expect(noticed(a)[0]).toEqual({ kind: 'rolled-back', witness: 'b', proven });
    expect(a.submit()).toBeGreaterThan(job + 1_000);
    world.run(LEASE_MS);
    expect(b.count('guest')).toBe(0);
    expect(b.finish(b.submit({ sites: ['a'] })).closed.succeeded).toBe(1);
  });

  test('two copies of a store that take the same epoch issue different attempts', () => {
    const world = federation();
    const { a, b } = world;
    a.skewMs -= DAY_MS;
    const rollBack = snapshot(a);
    for (const seed of [2, 3]) {
      world.seed = seed * 1_000_003;
      world.cut(a, b);
      rollBack();
      a.submit({ sites: ['a'] });
      world.run(100);
    }
    const [first, second] = a.launches.map(({ attempt }) => attempt);
    expect(second).toEqual({ ...first, serial: expect.toSatisfy((serial) => serial !== first.serial) });
  });

  test('an at-most-once task runs once, whenever its host is snapshot and whenever it is rolled back', () => {
    for (let stepsToSnapshot = 0; stepsToSnapshot < 40; stepsToSnapshot += 3) {
      const world = federation();
      const { a, b } = world;
      const job = a.submit({ atMostOnce: true, sites: ['b'], command: 'sleep 60' });
      const { tamper } = world;
      // The origin never hears that it has started.
      world.tamper = (message, ...ends) =>
        message.statuses?.[0].state.kind !== 'running' && tamper(message, ...ends);
      for (let step = 0; step < stepsToSnapshot; step++) world.step();
      const rollBack = snapshot(b);
      world.runUntil(() => b.runs.length > 0);
      world.tamper = tamper;
      world.said();
      rollBack();
      expect([a.finish(job).closed.lost, b.runs], `${stepsToSnapshot}`).toEqual([1, [1]]);
      expect(world.said().join()).not.toMatch('declined');
    }
  });
});

test('an origin does not believe that an at-most-once task never started, from a host that has restarted since', () => {
  const world = new World({ a: {}, b: {} });
  const { a, b } = world;
  const rollBack = snapshot(b);
  const job = a.submit({ atMostOnce: true, sites: ['b'], command: 'sleep 60' });
  world.tamper = ({ statuses = [] }) => {
    // As a host of the first release would answer.
    for (const status of statuses)
      if (status.state.noStartRecorded) status.state = { kind: 'declined', reason: 'not-held' };
    return statuses[0]?.state.kind !== 'running';
  };
  world.runUntil(() => b.runs.length > 0);
  rollBack();
  expect([a.finish(job).closed.lost, b.runs]).toEqual([1, [1]]);
});

test('a host that was rolled back notices, though it has made no attempt and has not restarted meanwhile', () => {
  const world = new World({ a: {}, b: {} });
  const rollBack = snapshot(world.b);
  world.a.finish(world.a.submit({ sites: ['b'] }));
  world.restart(world.a);
  world.cut(world.a, world.b);
  rollBack();
  world.heal(world.a, world.b);
  world.run(100);
  expect(world.b.gateway.rollbacks.recent).toMatchObject({ witness: 'a', proven: true });
});

test('once it is noticed, the at-most-once tasks of the snapshot are lost, and those submitted since run', () => {
  const world = new World({ a: {}, b: {} });
  const { a, b } = world;
  world.cut(a, b);
  const old = a.submit({ tasks: 5, atMostOnce: true, sites: ['b'] });
  const waiting = a.submit({ atMostOnce: true, after: [{ job: old, mustSucceed: false }] });
  const rollBack = snapshot(a);
  world.heal(a, b);
  a.finish(waiting);
  world.cut(a, b);
  rollBack();
  const fresh = a.submit({ atMostOnce: true, sites: ['b'] });
  world.heal(a, b);
  expect([old, waiting, fresh].map((job) => a.finish(job).causes)).toEqual([
    { vanished: 5 },
    { vanished: 1 },
    { completed: 1 },
  ]);
  expect(b.runs).toEqual([1, 2, 3, 4, 5, 1]);
});

test.each([true, false])('access is suspended only on a proof: %s', (proven) => {
  const world = new World({ a: {}, b: {}, c: {} });
  const { a, b, c } = world;
  if (!proven) asFirstRelease(world, b);
  a.request(({ users }) => users.issue(new Map([['ada', 'token']])));
  const rollBack = snapshot(a);
  a.submit({ sites: ['b'], command: 'sleep 60' });
  a.request(({ users }) => users.remove('ada'));
  world.run(1_000);
  world.cut(a, c);
  rollBack();
  world.run(1_000);
  const { users, partners } = a.gateway.suspensions.list();
  expect([...users, ...partners].map(({ name }) => name)).toEqual(proven ? ['ada', 'c'] : []);
  expect(a.gateway.rollbacks.recent.proven).toBe(proven);
});

test('restarts, crashes and steps of the clock are not taken for a roll-back', () => {
  const world = new World({ a: {}, b: { cpus: 2 } });
  const job = world.a.submit({ tasks: 40 });
  for (let round = 0; round < 20; round++) {
    for (let step = 0; step < 7 * round; step++) world.step();
    const site = world.sites[round % 2];
    site.skewMs += (round % 3 === 0 ? 1 : -1) * HOUR_MS;
    if (round % 5 > 0) world.restart(site);
  }
  expect(world.a.finish(job).closed.succeeded).toBe(40);
  expect(world.sites.flatMap(noticed)).toEqual([]);
});

test('a clock that is set right after the start gives a new epoch, so that any partner hears the adverts again', () => {
  const world = new World({ a: {}, b: {} });
  const { a, b } = world;
  asFirstRelease(world, b);
  const rollBack = snapshot(a);
  world.run(60_000);
  world.restart(a);
  a.finish(a.submit({ sites: ['b'] }));
  world.run(100);
  a.skewMs -= DAY_MS;
  rollBack();
  const job = a.submit({ sites: ['b'] });
  world.run(5_000);
  expect(b.runs).toHaveLength(1);
  a.skewMs += DAY_MS;
  expect(a.finish(job).closed.succeeded).toBe(1);
});

test('a clock that is centuries ahead leaves epochs for later starts', () => {
  const world = new World({ a: {}, b: {} });
  world.a.skewMs += 100_000 * DAY_MS;
  for (const _ of [1, 2]) {
    world.restart(world.a);
    expect(world.a.finish(world.a.submit({ sites: ['b'] })).closed.succeeded).toBe(1);
  }
});

describe('a partner that lies', () => {
  const say = (world, heard) => {
    world.send('b', 'a', { kind: 'heard', markEpoch: 0, markSerial: 0, ...heard });
    world.run(2 * LEASE_MS);
  };
  const epochOf = (site) => site.read('counters', 'site').epoch;

  test('cannot forge a proof, or use up the epochs', () => {
    const world = new World({ a: {}, b: {} });
    const { a, b } = world;
    const { latest } = b.read('heard', 'a');
    const epoch = epochOf(a);
    say(world, { latest: { ...latest, epoch: epoch + 1 } });
    say(world, { latest: { ...latest, sequence: latest.sequence + 2 ** 20 } });
    expect(noticed(a)).toEqual([]);
    for (const markEpoch of [2 ** 32 - 1, 2 ** 32 - 2, epoch + 400 * 86_400]) say(world, { markEpoch });
    expect([epochOf(a), noticed(a)]).toEqual([epoch, [{ kind: 'rolled-back', witness: 'b', proven: false }]]);
  });

  test('cannot use a true proof twice', () => {
    const world = new World({ a: {}, b: {} });
    const rollBack = snapshot(world.a);
    world.restart(world.a);
    world.run(1_000);
    const { latest } = world.b.read('heard', 'a');
    rollBack();
    say(world, { latest });
    world.restart(world.a);
    say(world, { latest });
    expect(noticed(world.a)).toMatchObject([{ proven: true }]);
  });
});
