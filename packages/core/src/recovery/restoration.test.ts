import fc from 'fast-check';
import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { emptyRecords, OPEN_TABLES } from '../gateway/tables.ts';
import { jobKey, jobState } from '../jobs/job.ts';
import { indexKeys } from '../jobs/job-index.ts';
import { absenceOf } from '../retention/retention.ts';
import { DAY_MS } from '../util/time.ts';
import { Restoration } from './restoration.ts';

const copyOf = (tables) => new Map([...tables].map(([name, rows]) => [name, new Map(rows)]));

function backUp(site) {
  // A job is stamped with the site's own idea of the date.
  return { tables: copyOf(site.tables), backedUpAt: 1e12 + site.world.nowMs + site.skewMs };
}

/** On a new machine, with nothing but the backup. Its administrator confirms everyone at once, unless told not to. */
function restore(site, { tables, backedUpAt }, { confirms = true, ...terms } = {}) {
  site.world.crash(site);
  site.world.run(1_000);
  site.tasks.clear();
  site.tables = copyOf(tables);
  const stored = emptyRecords();
  for (const table of OPEN_TABLES)
    for (const key of tables.get(table)?.keys() ?? []) stored[table].set(key, site.read(table, key));
  const restoration = new Restoration(stored, {
    self: site.name,
    backedUpAt,
    lackingFiles: new Set(),
    ...terms,
  });
  for (const { table, key, value } of restoration.writes()) {
    const rows = site.tables.get(table) ?? site.tables.set(table, new Map()).get(table);
    if (value === undefined) rows.delete(key);
    else rows.set(key, JSON.stringify(value));
  }
  site.world.restart(site);
  site.request(({ suspensions }) => confirms && suspensions.confirm(suspensions.list()));
  site.world.run(500);
  return restoration.report;
}

const runsIn = (world) => world.sites.flatMap(({ runs }) => runs);

test('a sweep ends well from a backup restored twice, and no host is blamed for having forgotten it', () => {
  const world = new World({ a: {}, b: { cpus: 2 } });
  const { a, b } = world;
  const job = a.submit({ tasks: 9, command: 'sleep 20' });
  world.run(30_000);
  const backup = backUp(a);
  a.finish(job);
  const ids = [a.submit()];

  for (const _ of [1, 2]) {
    const { epoch } = b.read('origin', 'a').mark;
    restore(a, backup);
    const before = b.runs.length;
    expect(a.finish(job).closed.succeeded).toBe(9);
    expect(b.runs.length).toBeGreaterThan(before);
    expect(b.read('origin', 'a').mark.epoch).toBeGreaterThan(epoch);
    for (let index = 1; index <= 9; index++) expect(a.history(job, index).join()).toMatch(/^[ab] completed$/);
    ids.push(a.submit());
    expect(ids.at(-1)).toBeGreaterThan(ids.at(-2));
  }
  const counters = a.read('counters', 'site');
  expect([0, job, ...ids.slice(0, 2), ids[2] + 1].map((id) => absenceOf(id, counters))).toEqual([
    'unknown',
    'removed',
    'not-restored',
    'not-restored',
    'unknown',
  ]);
});

/** A site on the real calendar, and what it has numbered. */
function numberingSite() {
  const world = new World({ a: {} });
  const { a } = world;
  a.skewMs = Date.UTC(2027, 0, 1) - 1e12;
  const work = () => {
    const job = a.submit();
    a.finish(job);
    return { job, ...a.launches.at(-1).attempt };
  };
  return { world, a, work };
}

test('job ids and epochs rise in any order of restores, and count from 1 until the first', () => {
  const orders = fc.array(fc.record({ which: fc.nat(), pauseMs: fc.constantFrom(0, 30_000, DAY_MS) }), {
    minLength: 2,
    maxLength: 6,
  });
  const property = fc.property(orders, (order) => {
    const { world, a, work } = numberingSite();
    const backups = [backUp(a)];
    expect([work().job, work().job]).toEqual([1, 2]);
    world.restart(a);
    let last = work();
    expect(last.job).toBe(3);
    for (const { which, pauseMs } of order) {
      a.skewMs += pauseMs;
      backups.push(backUp(a));
      restore(a, backups[which % backups.length]);
      const next = work();
      expect(next.job).toBeGreaterThan(last.job);
      expect(next.epoch).toBeGreaterThan(last.epoch);
      last = work();
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('numbers that a wrong clock has put ahead of the date still rise when one backup is restored twice', () => {
  const { a, work } = numberingSite();
  a.skewMs += 400 * DAY_MS;
  restore(a, backUp(a));
  a.skewMs -= 400 * DAY_MS;
  const backup = backUp(a);
  let last = work();
  for (const _ of [1, 2]) {
    restore(a, backup);
    const next = work();
    expect([next.job > last.job, next.epoch > last.epoch]).toEqual([true, true]);
    last = next;
  }
});

test.each([1970, 2099])('a restore in the year %i gives ids of at most twelve digits', (year) => {
  const { a, work } = numberingSite();
  a.skewMs = Date.UTC(year, 0, 1) - 1e12;
  restore(a, backUp(a));
  expect(String(work().job)).toMatch(/^\d{4,12}$/);
});

test.each(['a', 'b'])('--at-most-once holds whenever %s is backed up and whenever it is restored', (name) => {
  for (const stepsToBackup of [0, 6, 12, 20, 30, 60]) {
    for (const stepsToLoss of [0, 10, 20, 30, 80, 300]) {
      const world = new World({ a: {}, b: { cpus: 2 } });
      const job = world.a.submit({ tasks: 7, command: 'sleep 2', atMostOnce: true });
      const isOpen = () => world.a.gateway.jobQueries.isOpen(job);
      for (let step = 0; step < stepsToBackup && isOpen(); step++) world.step();
      const backup = backUp(world[name]);
      // The origin then never hears that its tasks have started.
      if (name === 'b') world.tamper = (message) => message.kind !== 'report';
      for (let step = 0; step < stepsToLoss && isOpen(); step++) world.step();
      world.tamper = () => true;
      restore(world[name], backup);

      const { succeeded, lost } = world.a.finish(job).closed;
      const runs = runsIn(world);
      expect([runs.length, succeeded + lost], `${stepsToBackup}, ${stepsToLoss}`).toEqual([
        new Set(runs).size,
        7,
      ]);
    }
  }
});

test('an at-most-once task that its host still holds gives its result, and the rest are lost', () => {
  const world = new World({ a: {}, b: {} });
  const { a } = world;
  const job = a.submit({ tasks: 1_000, command: 'sleep 60', atMostOnce: true, sites: ['b'] });
  const waiting = a.submit({ atMostOnce: true, after: [{ job, mustSucceed: false }] });
  const next = a.submit({ after: [{ job: waiting, mustSucceed: true }] });
  world.run(5_000);
  expect(restore(a, backUp(a)).lostTasks).toBe(1_000);
  expect(a.finish(job)).toMatchObject({ closed: { succeeded: 1, lost: 999 }, causes: { vanished: 999 } });
  expect(a.finish(next).causes).toEqual({ 'dependency-failed': 1 });
  expect(runsIn(world)).toEqual([1]);
});

test("a restored host's guests run again, and it declines as usual what it has been offered since", () => {
  const world = new World({ a: {}, b: { cpus: 2 } });
  const { a, b } = world;
  const job = a.submit({ tasks: 6, command: 'sleep 20' });
  world.run(5_000);
  const backup = backUp(b);
  world.run(20_000);
  restore(b, backup);
  expect(a.finish(job).closed.succeeded).toBe(6);
  a.finish(a.submit({ sites: ['b'] }));
  world.run(60_000);
  expect(b.count('guest')).toBe(0);

  let offers = 0;
  world.tamper = (message) => message.kind !== 'offer' || offers++ > 0;
  expect(a.finish(a.submit({ atMostOnce: true, sites: ['b'] })).closed.succeeded).toBe(1);
  expect(offers).toBe(2);
});

test('retention begins anew at a restore', () => {
  const world = new World({ a: {} });
  const isDue = (keepMs) => world.a.request(({ retention }) => retention.cutOff(keepMs)) !== undefined;
  world.run(60_000);
  expect([isDue(60_000), isDue(Number.POSITIVE_INFINITY)]).toEqual([true, false]);
  restore(world.a, backUp(world.a));
  expect(isDue(60_000)).toBe(false);
  world.run(60_000);
  expect(isDue(60_000)).toBe(true);
});

test('jobs that cannot go on are cancelled, invitations are void, and tokens are revoked on request', () => {
  const { a } = new World({ a: {} });
  const jobs = [a.submit({ tasks: 500, command: 'sleep 9' }), a.submit({ work: { interactive: true } })];
  a.request(({ users, invitations }) => [
    users.issue(new Map([['ada', 'token']])),
    invitations.issue('secret', 1e9),
  ]);
  const backup = backUp(a);

  const report = restore(a, backup, { lackingFiles: new Set([jobs[0]]) });
  expect(report).toEqual({
    resumedJobs: 0,
    cancelledJobs: 2,
    lostTasks: 0,
    voidInvitations: 1,
    suspended: { users: 1, partners: 0, workers: 0 },
  });
  expect(jobs.map((job) => a.finish(job).closed.cancelled)).toEqual([500, 1]);
  expect(a.gateway.invitations.redeem('c', { secret: 'secret', name: 'c', addresses: [] }).kind).toBe(
    'refused',
  );
  expect(a.gateway.users.holderOf('token')).toBe('ada');
  restore(a, backup, { revokeTokens: true });
  expect([a.gateway.users.holderOf('token'), a.gateway.users.names()]).toEqual([undefined, ['ada']]);
});

test('a restore suspends whoever the backup let in, through later restarts and restores too', () => {
  const world = new World({ a: {}, b: {} });
  const { a } = world;
  a.request(({ users, workers }) => [users.issue(new Map([['ada', 'token']])), workers.admit('W', 'w')]);
  const everyone = { users: [{ name: 'ada' }], partners: [{ name: 'b' }], workers: [{ name: 'w' }] };
  for (const step of [1, 2, 3]) {
    if (step === 2) world.restart(a);
    else restore(a, backUp(a), { confirms: false });
    expect(a.gateway.suspensions.list()).toMatchObject(everyone);
    expect(a.gateway.users.holderOf('token')).toBeUndefined();
  }
});

test('neither a restore nor a removal leaves a stale key in the index of jobs', () => {
  const world = new World({ a: { cpus: 2 } });
  const { a } = world;
  const done = a.submit();
  a.finish(done);
  const [resumed, lost, cancelled] = [{}, { atMostOnce: true }, {}].map((more) =>
    a.submit({ tasks: 3, command: 'sleep 20', ...more }),
  );
  const waiting = a.submit({ after: [{ job: resumed, mustSucceed: true }] });
  world.run(5_000);
  const backup = backUp(a);
  a.finish(a.submit());
  restore(a, backup, { lackingFiles: new Set([cancelled]) });

  const ids = [done, resumed, lost, cancelled, waiting];
  const filed = () => [...a.tables.get('jobIndex').keys()].sort();
  const stored = (id) =>
    a.read('closedJob', jobKey(id)) ?? {
      record: a.read('openJob', jobKey(id)),
      progress: a.read('openProgress', jobKey(id)),
    };
  const due = () =>
    ids
      .map(stored)
      .flatMap(({ record, progress }) => indexKeys(record, jobState(progress)))
      .sort();
  expect(filed()).toEqual(due());
  for (const id of ids) a.finish(id);
  while (ids.length > 0) {
    expect(filed()).toEqual(due());
    const id = ids.pop();
    a.request(({ retention }) => retention.remove({ id, parts: [stored(id)] }));
  }
  expect(filed()).toEqual([]);
});
