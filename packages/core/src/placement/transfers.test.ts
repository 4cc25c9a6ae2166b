import { describe, expect, test } from 'vitest';
import { GiB, jobSpec, rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { diskStatusOf } from '../local-scheduling/disk-space.ts';

const MiB = 2 ** 20;
const MINUTE_MS = 60_000;
/** At this speed, which is near the one that a gateway assumes, a gibibyte takes about 100 s. */
const LINK = { bandwidth: 10 * MiB };

const setOf = (digit, bytes, files = 1) => ({
  manifest: { hash: digit.repeat(64), bytes: 100 * files },
  bytes,
});
const REFERENCE = setOf('1', GiB);
const using = (tree, options = {}) => ({
  command: 'sleep 10',
  ...options,
  work: { mounts: [{ path: '/data', tree }], ...options.work },
});

function worldOf(sites) {
  const slow = { leaseMs: MINUTE_MS, advertIntervalMs: 1_000, ...LINK };
  return new World(
    Object.fromEntries(Object.entries(sites).map(([name, site]) => [name, { ...slow, ...site }])),
  );
}

function run(world, options) {
  const job = world.a.submit(options);
  expect(world.a.finish(job).closed.succeeded).toBe(options.tasks ?? 1);
  return world.a.task(job).history.at(-1);
}

/** Keeps the one CPU of a site busy. */
function occupy(site, seconds) {
  const work = { owner: 'other', timeLimitMs: 1000 * seconds };
  const options = { command: `sleep ${seconds}`, sites: [site.name], work };
  site.submit(options);
  site.world.run(2_000);
}

/** As `occupy`, but the site has seen the task before, and so knows how long it takes. */
function occupyKnowingly(site, seconds) {
  occupy(site, seconds);
  site.world.run(1000 * seconds);
  occupy(site, seconds);
}

const estimateAt = (world, site, options) =>
  world.a.gateway.jobQueries.estimate(jobSpec(options)).sites.find((each) => each.site === site);

describe('a short task with much data', () => {
  test.each([
    ['has no prediction', {}],
    ['has a time limit', { work: { timeLimitMs: 24 * 60 * MINUTE_MS } }],
  ])('stays at a busy home when it %s, and says why', (_, options) => {
    const world = worldOf({ a: {}, b: {} });
    occupyKnowingly(world.a, 300);
    const { site, decision } = run(world, using(setOf('1', 50 * GiB), options));
    expect([site, world.b.fetchedBytes]).toEqual(['a', 0]);
    expect(decision.ruledOut).toMatchObject([
      { site: 'b', obstacle: 'slow-transfer', transfer: { bytes: 50 * GiB, totalBytes: 50 * GiB } },
    ]);
  });

  test('stays at an idle home, though a peer is known to be quicker', () => {
    const world = worldOf({ a: {}, b: { slowness: 0.2 } });
    for (const site of 'a'.repeat(4) + 'b'.repeat(20)) run(world, { command: 'sleep 10', sites: [site] });
    expect(run(world, { command: 'sleep 10' }).site).toBe('b');
    expect([run(world, using(REFERENCE)).site, world.b.fetchedBytes]).toEqual(['a', 0]);
  });

  test('goes where --sites sends it, and holds no CPU there until its files have come', () => {
    const world = worldOf({ a: {}, b: {} });
    expect(run(world, using(REFERENCE, { sites: ['b'] })).site).toBe('b');
    expect(
      world
        .said()
        .filter((line) => line !== 'a>b prefetch download')
        .slice(0, 2),
    ).toEqual(['b>a prefetched done', 'a>b offer+commit 1']);
    expect(world.b.fetchedBytes).toBe(GiB);
  });

  test('goes to the site that has the data, though it lacks the new script', () => {
    const world = worldOf({ a: {}, b: {}, c: {}, d: {} });
    run(world, using(REFERENCE, { sites: ['c'] }));
    occupyKnowingly(world.a, 300);
    const { site, decision } = run(world, using(REFERENCE, { work: { inputs: setOf('2', 2 * MiB) } }));
    expect([site, world.b.fetchedBytes, world.d.fetchedBytes]).toEqual(['c', 0, 0]);
    expect(decision.candidates[0].transfer).toMatchObject({ bytes: 2 * MiB, totalBytes: GiB + 2 * MiB });
  });

  test.each([
    [20, 'b'],
    [2_000, 'c'],
  ])('with the data at a site that is busy for %i s, runs at %s', (seconds, expected) => {
    const world = worldOf({ a: {}, b: {}, c: {} });
    run(world, using(REFERENCE, { sites: ['b'] }));
    occupyKnowingly(world.b, seconds);
    expect(run(world, using(REFERENCE, { sites: ['b', 'c'] })).site).toBe(expected);
  });

  test('does not wait for ever for a site that has the data and never answers', () => {
    const world = worldOf({ a: {}, b: {}, c: {} });
    run(world, using(REFERENCE, { sites: ['b'] }));
    world.run(2 * MINUTE_MS);
    world.tamper = ({ kind }, from) => kind !== 'prefetched' || from !== 'b';
    expect(run(world, using(REFERENCE, { sites: ['b', 'c'] })).site).toBe('c');
  });
});

describe('a sweep', () => {
  test.each([
    ['', {}],
    [' under a limit on concurrency', { concurrency: 4 }],
  ])('sends its data once%s, and offers nothing until it has come', (_, options) => {
    const world = worldOf({ a: {}, b: { cpus: 8 } });
    const job = world.a.submit(using(REFERENCE, { tasks: 100, ...options }));
    world.run(90_000);
    expect(new Set(world.said())).toEqual(new Set(['a>b prefetch download']));
    world.a.finish(job);
    expect(world.b.runs.length).toBeGreaterThan(50);
    expect(world.b.fetchedBytes).toBe(GiB);
  });

  test.each([
    [3, 1],
    [200, 3],
  ])('of %i tasks sends its data to %i of three idle partners', (tasks, copies) => {
    const world = worldOf({ a: {}, b: { cpus: 4 }, c: { cpus: 4 }, d: { cpus: 4 } });
    run(world, using(REFERENCE, { tasks, sites: ['b', 'c', 'd'] }));
    expect(world.sites.filter(({ fetchedBytes }) => fetchedBytes > 0)).toHaveLength(copies);
  });

  test('sends one task ahead to a host that cannot prefetch, and does not rate it as late', () => {
    const world = worldOf({ a: {}, b: { cpus: 8, bandwidth: MiB } });
    world.tamper = (message) => {
      if (message.kind === 'advert') message.profile = { ...message.profile, features: [] };
      return true;
    };
    world.restart(world.b);
    world.run(1_000);
    const job = world.a.submit({ tasks: 8, sites: ['b'], work: { inputs: REFERENCE } });
    world.run(15 * MINUTE_MS);
    expect(world.said().filter((line) => /offer|prefetch/.test(line))).toEqual(['a>b offer+commit 1']);
    expect(world.a.finish(job).closed.succeeded).toBe(8);
    expect(world.a.peer('b').standing.punctual.chance).toBeGreaterThan(0.9);
  });
});

describe('a long transfer', () => {
  test('leaves the task its place at home, and stops once the task has started there', () => {
    const world = worldOf({ a: {}, b: { bandwidth: MiB / 10 } });
    occupyKnowingly(world.a, 600);
    expect(run(world, using(REFERENCE)).site).toBe('a');
    expect(world.said().at(-1)).toBe('a>b prefetch nothing');
    expect(world.b.fetchedBytes).toBeGreaterThan(0);
    expect(world.b.fetchedBytes).toBeLessThan(GiB / 10);
  });

  test('goes on for the next job that needs the data, when the first has been cancelled', () => {
    const world = worldOf({ a: {}, b: {} });
    const [first, second] = [1, 2].map(() => world.a.submit(using(REFERENCE, { sites: ['b'] })));
    world.run(10_000);
    world.a.cancel(first);
    world.a.finish(second);
    expect(
      world
        .said()
        .filter((line) => line.includes('prefetch '))
        .slice(0, -1),
    ).not.toContain('a>b prefetch nothing');
  });

  test("stops serving a cancelled job's own files, though another job waits for the rest", () => {
    const world = worldOf({ a: {}, b: {} });
    const ids = [];
    world.tamper = ({ requests = [] }) => ids.push(...requests.map(({ id }) => id)) >= 0;
    const [first, second] = ['2', '3'].map((digit) =>
      world.a.submit(using(REFERENCE, { sites: ['b'], work: { inputs: setOf(digit, MiB) } })),
    );
    world.run(10_000);
    world.a.cancel(first);
    world.run(1_000);
    const readable = ids.flatMap((id) => world.a.gateway.fileAccess.grants('b', id));
    const digits = readable.flatMap(({ fileRefs }) => fileRefs.sets.map(({ manifest }) => manifest.hash[0]));
    expect(new Set(digits)).toEqual(new Set(['1', '3']));
    expect(world.a.finish(second).closed.succeeded).toBe(1);
    expect(world.b.fetchedBytes).toBeLessThan(1.01 * GiB);
  });

  test('does not hold up a job that shares only a smaller set with it', () => {
    const world = worldOf({ a: {}, b: { cpus: 2 } });
    const inputs = setOf('2', 200 * MiB);
    const large = world.a.submit(using(setOf('1', 50 * GiB), { sites: ['b'], work: { inputs } }));
    run(world, { sites: ['b'], work: { inputs } });
    expect(world.a.gateway.jobQueries.isOpen(large)).toBe(true);
  });

  test("lets the host read the job's sets only while it lasts", () => {
    const world = worldOf({ a: {}, b: {}, c: {} });
    let id = null;
    world.tamper = (message) => {
      id ??= message.requests?.[0].id;
      return true;
    };
    const job = world.a.submit(using(REFERENCE, { sites: ['b'] }));
    world.run(1_000);
    const readers = () => ['b', 'c'].filter((site) => world.a.gateway.fileAccess.grants(site, id).length > 0);
    expect([readers(), world.b.gateway.fileAccess.guestInputs().length]).toEqual([['b'], 1]);
    world.a.cancel(job);
    world.run(1_000);
    expect([readers(), world.b.gateway.fileAccess.guestInputs().length]).toEqual([[], 0]);
  });

  test("counts against the host's quota", () => {
    const rules = rulesWith({ guests: { overall: { spoolBytes: 1.5 * GiB } } });
    const world = worldOf({ a: {}, b: { cpus: 2, rules } });
    const jobs = ['1', '2'].map((digit) => world.a.submit(using(setOf(digit, GiB), { sites: ['b'] })));
    world.run(MINUTE_MS);
    expect([world.b.fetchedBytes, world.said()]).toEqual([
      GiB,
      expect.arrayContaining(['b>a prefetched over-quota']),
    ]);
    for (const job of jobs) expect(world.a.finish(job).closed.succeeded).toBe(1);
  });

  test.each(['a', 'b'])('is taken up again after %s restarts', (name) => {
    const world = worldOf({ a: {}, b: {} });
    const job = world.a.submit(using(REFERENCE, { sites: ['b'] }));
    world.run(50_000);
    world.restart(world[name]);
    expect([world.a.finish(job).closed.succeeded, world.b.fetchedBytes]).toEqual([1, GiB]);
  });

  test('that fails leaves a task to name the cause', () => {
    const world = new World({ a: {}, b: {} });
    world.b.fetchProblem = 'damaged';
    const job = world.a.submit(using(REFERENCE, { sites: ['b'] }));
    world.a.finish(job);
    expect(world.a.history(job)).toContain('b staging-failed');
  });
});

describe('a site ends a download, whatever the other site does,', () => {
  const guests = (rules) => ['applyRules', rulesWith({ guests: rules })];
  const fullDisk = diskStatusOf({ sizeBytes: 64 * GiB, freeBytes: MiB }, 0, false);

  test.each([
    ['the host drains', 'b', ['drain', 'guests']],
    ['the host has a full disk', 'b', ['onDisk', fullDisk]],
    ['the host removes the origin', 'b', ['remove', 'a']],
    ['the host bars the origin', 'b', guests({ from: { except: ['a'] } })],
    ['the host lowers its quota', 'b', guests({ each: { spoolBytes: MiB } })],
    ['the host gives guests no CPUs', 'b', guests({ each: { cpus: 0 } })],
    ['the origin removes the host', 'a', ['remove', 'b']],
    ['the origin stops forwarding', 'a', ['applyRules', rulesWith({ forwarding: { mode: 'never' } })]],
  ])('when %s', (_, name, action) => {
    const world = worldOf({ a: {}, b: {} });
    let id = null;
    world.tamper = (message) => {
      id ??= message.requests?.[0].id;
      return true;
    };
    world.a.submit(using(REFERENCE, { sites: ['b'] }));
    world.run(1_000);
    const isOpen = {
      a: () => world.a.gateway.fileAccess.grants('b', id).length > 0,
      b: () => world.b.gateway.fileAccess.guestInputs().length > 0,
    };
    expect(isOpen[name]()).toBe(true);
    world.tamper = () => false;
    world[name].administer(...action);
    world.run(100);
    expect(isOpen[name]()).toBe(false);
  });
});

describe("the origin's audit trail", () => {
  const sent = ({ a }) =>
    [...(a.tables.get('audit') ?? [])]
      .map(([, text]) => JSON.parse(text))
      .filter(({ direction }) => direction === 'received')
      .map(({ user, site, cause }) => `${user} ${site} ${cause}`);

  test('names a site that got files and ran nothing, before the files leave', () => {
    const world = worldOf({ a: {}, b: { bandwidth: MiB / 10 } });
    occupyKnowingly(world.a, 600);
    const job = world.a.submit(using(REFERENCE));
    world.runUntil(() => world.said().includes('a>b prefetch download'));
    expect(sent(world)).toEqual(['ada b files-sent']);
    world.a.finish(job);
    expect([sent(world), world.b.runs]).toEqual([['ada b files-sent'], []]);
  });

  test('names a site that was only asked about files, once however often it is asked', () => {
    const world = worldOf({ a: {}, b: {} });
    run(world, using(REFERENCE, { sites: ['b'] }));
    const before = sent(world).length;
    occupyKnowingly(world.a, 600);
    const job = world.a.submit(using(setOf('2', 10 * GiB)));
    world.tamper = ({ kind }) => kind !== 'prefetched';
    world.run(1_000);
    world.restart(world.b);
    world.said();
    world.run(10_000);
    expect(world.said()).toContain('a>b prefetch check');
    world.a.finish(job);
    expect(sent(world).slice(before)).toEqual(['ada b files-listed']);
  });

  test.each([
    ['hands the task back', (world) => world.b.administer('drain', 'guests')],
    [
      'never confirms a cancel',
      (world, job) => {
        world.tamper = () => false;
        world.a.cancel(job);
      },
    ],
  ])("names a site that fetches a task's files and %s", (_, interrupt) => {
    const world = worldOf({ a: {}, b: {} });
    const job = world.a.submit(using(setOf('1', 40 * MiB), { sites: ['b'] }));
    world.run(1_000);
    expect(world.a.gateway.siteQueries.underWay()).toMatchObject([{ site: 'b', job }]);
    interrupt(world, job);
    world.run(MINUTE_MS);
    expect(sent(world)).toEqual(['ada b handed-back']);
  });
});

describe('what an origin believes', () => {
  test('outlasts its restart', () => {
    const world = worldOf({ a: {}, b: {}, c: {} });
    run(world, using(REFERENCE, { sites: ['b'] }));
    world.restart(world.a);
    world.run(1_000);
    const bytesAt = (site) => estimateAt(world, site, using(REFERENCE)).transfer.bytes;
    expect([bytesAt('b'), bytesAt('c')]).toEqual([0, GiB]);
  });

  test('follows an eviction, before any task is sent', () => {
    const world = worldOf({ a: {}, b: { cacheBytes: GiB } });
    occupy(world.a, 50);
    for (const tree of [REFERENCE, setOf('2', GiB)]) run(world, using(tree, { sites: ['b'] }));
    occupy(world.a, 50);
    world.said();
    expect([run(world, using(REFERENCE)).site, world.b.fetchedBytes]).toEqual(['a', 2 * GiB]);
    expect(world.said()).toEqual(['a>b prefetch check', 'b>a prefetched done', 'a>b prefetch nothing']);
  });

  test('of a new version of a tree is that it is nearly all there, until the host says otherwise', () => {
    const world = worldOf({ a: {}, b: {} });
    run(world, using(REFERENCE, { sites: ['b'] }));
    const changed = using(setOf('2', GiB + 100));
    expect(estimateAt(world, 'b', changed).transfer.bytes).toBe(100);
    occupyKnowingly(world.a, 50);
    expect(run(world, changed).site).toBe('a');
    expect(estimateAt(world, 'b', changed).transfer.bytes).toBe(GiB + 100);
  });

  test('of the link comes from what crossed, and not from tasks whose files were there', () => {
    const world = worldOf({ a: {}, b: { bandwidth: 2 * MiB } });
    const seconds = () =>
      Math.round(estimateAt(world, 'b', { work: { inputs: setOf('9', GiB) } }).transfer.ms / 1000);
    expect(seconds()).toBe(107);
    run(world, using(REFERENCE, { sites: ['b'], tasks: 20 }));
    expect(seconds()).toBe(512);
  });

  test('is that many small files take longer than one of their size', () => {
    const world = worldOf({ a: {}, b: {} });
    const [one, many] = [1, 200_000].map((files) =>
      estimateAt(world, 'b', using(setOf('1', 100 * MiB, files))),
    );
    expect(many.transfer.ms).toBeGreaterThan(5 * one.transfer.ms);
  });
});

describe('an estimate', () => {
  test.each([
    ['stays at home', 60, {}],
    ['is worth sending', 3_000, {}],
    ['must be sent', 60, { sites: ['b'] }],
    ['is a sweep', 60, { tasks: 200 }],
  ])('is right for a job that %s', (_, busySeconds, options) => {
    const world = worldOf({ a: {}, b: { cpus: 8 } });
    for (let times = 0; times < 8; times++) run(world, { command: 'sleep 10', sites: ['ab'[times % 2]] });
    occupyKnowingly(world.a, busySeconds);
    const spec = using(setOf('1', 5 * GiB), options);
    const [{ likelyMs }, sinceMs] = [world.a.gateway.jobQueries.estimate(jobSpec(spec)), world.nowMs];
    run(world, spec);
    expect(Math.abs(Math.log(likelyMs / (world.nowMs - sinceMs)))).toBeLessThan(Math.log(1.5));
  });
});
