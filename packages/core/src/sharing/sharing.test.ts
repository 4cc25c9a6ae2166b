import { describe, expect, test } from 'vitest';
import { GiB, jobSpec, rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { forwardingPolicyOf } from './forwarding.ts';

const hosting = (guests, cpus = 8) => ({ cpus, rules: rulesWith({ guests }) });
const sending = (forwarding) => ({ rules: rulesWith({ forwarding }) });
const fileSet = (digit, bytes) => ({ manifest: { hash: digit.repeat(64), bytes: 1 }, bytes });

function runningAt(site, origin = '') {
  return [...site.tasks.values()].filter(({ key, outcome }) => !outcome && key.startsWith(origin)).length;
}

/** The most that `measure` reaches before the job ends. */
function peak(world, site, job, measure) {
  let most = 0;
  world.runUntil(() => {
    most = Math.max(most, measure());
    return !site.gateway.jobQueries.isOpen(job);
  });
  return most;
}

/** Makes `origin` a gateway that ignores its terms and the gaps that it is shown. */
function heedless(world, origin) {
  world.tamper = (message, _from, to) => {
    if (to !== origin) return true;
    if (message.load) message.load.gaps = [{ nodeClass: 0, cpus: 8, memoryBytes: 0, gpus: 0 }];
    return message.kind !== 'terms';
  };
  world.restart(world[origin]);
  world.run(500);
}

describe("a host's caps", () => {
  test('a peer over its CPU cap is refused while the others go on', () => {
    const world = new World({ a: {}, b: {}, h: hosting({ byPeer: new Map([['a', { cpus: 2 }]]) }) });
    heedless(world, 'a');
    const [capped, free] = ['a', 'b'].map((name) =>
      world[name].submit({ tasks: 20, sites: ['h'], command: 'sleep 20' }),
    );
    expect(peak(world, world.b, free, () => runningAt(world.h, 'b'))).toBeGreaterThanOrEqual(6);
    expect(peak(world, world.a, capped, () => runningAt(world.h, 'a'))).toBe(2);
    const refusals = world.said().filter((line) => line.includes('over-cap'));
    expect(new Set(refusals.map((line) => line.split(' ')[0]))).toEqual(new Set(['h>a']));
  });

  test('an origin that knows its terms fills them, and is never refused', () => {
    const world = new World({ a: {}, h: hosting({ each: { cpus: 3 } }) });
    const job = world.a.submit({ tasks: 12, sites: ['h'], command: 'sleep 20' });
    expect(peak(world, world.a, job, () => runningAt(world.h))).toBe(3);
    expect(world.said().join()).not.toMatch('declined');
    expect(world.nowMs).toBeLessThan(85_000);
    expect(() => world.a.submit({ sites: ['h'], needs: { cpus: 4 } })).toThrow(
      'h lends this site fewer CPUs',
    );
  });

  test.each([{ overall: { cpus: 5 } }, { keptCpus: 3 }])('%j leaves CPUs to local users', (guests) => {
    const world = new World({ a: {}, b: {}, h: hosting(guests) });
    heedless(world, 'b');
    const [job] = ['a', 'b'].map((name) =>
      world[name].submit({ tasks: 20, sites: ['h'], command: 'sleep 20' }),
    );
    world.run(50_000);
    const own = world.h.submit({ needs: { cpus: 3 }, sites: ['h'] });
    world.run(1_100);
    expect(world.h.gateway.jobQueries.isOpen(own)).toBe(false);
    expect(peak(world, world.a, job, () => runningAt(world.h))).toBe(5);
  });

  test('a rate lets one period of tasks through at once, and then paces them', () => {
    const world = new World({ a: {}, b: {}, h: hosting({ each: { rate: { tasks: 10, perMs: 100_000 } } }) });
    world.a.submit({ tasks: 100, sites: ['h'] });
    world.run(9_000);
    expect(world.h.runs).toHaveLength(10);
    world.run(300_000);
    expect(world.h.runs.length).toBeGreaterThan(30);
    expect(world.h.runs.length).toBeLessThanOrEqual(41);
    const startMs = world.nowMs;
    world.b.finish(world.b.submit({ tasks: 10, sites: ['h'] }));
    expect(world.nowMs - startMs).toBeLessThan(9_000);
  });

  test('a task that asks for more time than the cap is refused, and one that names none is given the cap', () => {
    const world = new World({ a: {}, h: hosting({ each: { timeMs: 60_000 } }) });
    const long = { sites: ['h'], work: { timeLimitMs: 61_000 } };
    for (const job of [long, { sites: ['h'], atMostOnce: true }])
      expect(() => world.a.submit(job)).toThrow('h lets no guest run that long');
    world.a.finish(world.a.submit({ sites: ['h'] }));
    expect(world.h.launches).toMatchObject([{ timeLimitMs: 60_000 }]);
    heedless(world, 'a');
    world.a.submit(long);
    world.run(1_000);
    expect(world.said().at(-1)).toMatch('declined 1 over-cap');
  });

  test('a task that caps cut short goes on to a site that has none, and no site is blamed', () => {
    const capped = hosting({ overall: { timeMs: 60_000 } });
    const world = new World({ a: {}, b: capped, c: capped });
    for (const site of ['b', 'c']) world.a.finish(world.a.submit({ tasks: 5, sites: [site] }));
    world.b.spoil = world.c.spoil = { cause: 'time-limit', exitCode: undefined };
    world.a.submit({ sites: ['a'], command: 'sleep 500' });
    const job = world.a.submit({ command: 'sleep 30' });
    expect(world.a.finish(job).sites).toEqual({ a: 1 });
    expect(world.a.history(job)).toHaveLength(3);
    expect(world.a.peer('b').standing.finishes.firstHand.failures).toBe(0);
  });

  test("the spool cap counts a shared input once, and each task's own as well", () => {
    const world = new World({ a: {}, h: hosting({ overall: { spoolBytes: 5 * GiB } }) });
    const own = Array.from({ length: 9 }, (_, at) => ({ inputs: fileSet(String(at), GiB) }));
    const work = { inputs: fileSet('f', 2 * GiB) };
    const job = world.a.submit({ tasks: 9, sites: ['h'], command: 'sleep 200', work }, own);
    expect(peak(world, world.a, job, () => runningAt(world.h))).toBe(3);
  });

  test.each([{ only: ['B'] }, { except: ['a'] }])('guests come only from %j', (from) => {
    const world = new World({ a: {}, b: {}, h: hosting({ from }) });
    expect(() => world.a.submit({ sites: ['h'] })).toThrow('h takes no guests from this site');
    heedless(world, 'a');
    world.a.submit({ sites: ['h'] });
    world.b.finish(world.b.submit({ sites: ['h'] }));
    expect(world.h.runs).toHaveLength(1);
  });

  test('what was spent at a high rate is no debt under a lower one', () => {
    const rate = (tasks) => ({ each: { rate: { tasks, perMs: 3_600_000 } } });
    const world = new World({ a: {}, h: hosting(rate(5_000)) });
    world.a.finish(world.a.submit({ tasks: 200, sites: ['h'] }));
    world.h.administer('applyRules', rulesWith({ guests: rate(10) }));
    const startMs = world.nowMs;
    world.a.finish(world.a.submit({ sites: ['h'] }));
    expect(world.nowMs - startMs).toBeLessThan(450_000);
  });

  test('a job whose inputs find no room holds up no other', () => {
    const world = new World({ a: {}, h: hosting({ each: { spoolBytes: 10 } }) });
    for (const digit of '12')
      world.a.submit({ sites: ['h'], command: 'sleep 900', work: { inputs: fileSet(digit, 6) } });
    world.run(70_000);
    const startMs = world.nowMs;
    world.a.finish(world.a.submit({ sites: ['h'] }));
    expect([world.h.runs.length, world.nowMs - startMs < 2_000]).toEqual([2, true]);
  });

  test('new rules reach a waiting sweep at once', () => {
    const world = new World({ a: {}, h: hosting({ accept: false }) });
    world.a.submit({ tasks: 3, command: 'sleep 1000' });
    world.run(5_000);
    world.h.administer('applyRules', rulesWith());
    world.run(1_000);
    expect(runningAt(world.h)).toBe(2);
  });
});

describe("an origin's rules", () => {
  const sweep = { tasks: 6, command: 'sleep 20' };
  const sitesOf = (world, job) =>
    Object.keys(world.a.finish(world.a.submit({ ...sweep, ...job })).sites).sort();

  test('under opt-in a job leaves only with --forward, or for sites that it names', () => {
    const world = new World({ a: sending({ mode: 'opt-in' }), b: { cpus: 2 } });
    expect([{}, { forward: true }, { sites: ['b'] }].map((job) => sitesOf(world, job))).toEqual([
      ['a'],
      ['a', 'b'],
      ['b'],
    ]);
    expect(() => world.a.submit({ needs: { cpus: 2 } })).toThrow('add --forward');
  });

  test.each([{ mode: 'never' }, { to: { only: [] } }, { to: { except: ['b'] } }])(
    '%j binds whatever a job asks',
    (rule) => {
      const world = new World({ a: sending(rule), b: {} });
      expect(sitesOf(world, { forward: true })).toEqual(['a']);
      expect(() => world.a.submit({ sites: ['b'] })).toThrow(
        "b may not receive this job, by this site's rules",
      );
    },
  );

  test('a later rule can narrow the sites that a user was told of, and never add to them', () => {
    const world = new World({ a: sending({ to: { only: ['b', 'c'] } }), b: {}, c: {}, d: {} });
    const { sharing } = world.a.gateway;
    expect(sharing.recipientsOf(jobSpec())).toEqual({ peers: ['b', 'c'], open: false });
    const audience = sharing.audienceOf(jobSpec());
    expect(sharing.audienceOf(jobSpec({ sites: ['b', 'd'] }))).toEqual(['b']);
    world.a.administer('applyRules', rulesWith({ forwarding: { to: { except: ['c'] } } }));
    expect(sitesOf(world, { audience })).toEqual(['a', 'b']);
    expect(sharing.recipientsOf(jobSpec())).toEqual({ peers: ['b', 'd'], open: true });
  });

  test("among a user's groups the strictest holds, their own entry comes first, and the site's list bounds all", () => {
    const { forwarding } = rulesWith({
      forwarding: {
        mode: 'never',
        to: { only: ['b', 'c', 'd'] },
        groups: [
          { users: new Set(['ada', 'bo', 'cy']), mode: 'always', to: ['b', 'c', 'x'] },
          { users: new Set(['bo', 'cy']), mode: 'opt-in', to: ['c', 'd'] },
        ],
        users: new Map([['cy', { to: ['d', 'x'] }]]),
      },
    });
    const licences = ['ada', 'bo', 'cy', 'di'].map((user) => forwardingPolicyOf(forwarding, user));
    expect(licences.map(({ mode, to }) => `${mode} ${to.only}`)).toEqual([
      'always b,c',
      'opt-in c',
      'opt-in d',
      'never b,c,d',
    ]);
  });
});

describe('a drain', () => {
  function busy() {
    const world = new World({ a: {}, h: { cpus: 2 } });
    const job = world.a.submit({ tasks: 4, sites: ['h'], command: 'sleep 50' });
    world.run(1_000);
    return { world, job };
  }

  test('lets running guests end, starts no more even after a restart, and is undone by resume', () => {
    const { world, job } = busy();
    world.h.administer('drain', 'guests');
    world.restart(world.h);
    world.run(200_000);
    expect([world.h.runs, world.h.gateway.siteQueries.occupancy().guests]).toEqual([[1, 2], 0]);
    expect(world.a.gateway.jobQueries.whyWaiting(job, 3).ruledOut[0]).toEqual({
      site: 'h',
      obstacle: 'draining',
    });
    expect(world.h.finish(world.h.submit()).sites).toEqual({ h: 1 });
    world.h.administer('resume');
    expect(world.a.finish(job).closed.succeeded).toBe(4);
  });

  test('that evicts costs the guests no retry, and the host no reputation', () => {
    const { world, job } = busy();
    world.h.administer('drain', 'guests', true);
    world.run(1_000);
    expect([runningAt(world.h), world.a.history(job)]).toEqual([0, ['h evicted']]);
    expect(world.a.peer('h').standing.finishes.firstHand.failures).toBe(0);
    world.h.administer('resume');
    expect(world.a.finish(job).closed.succeeded).toBe(4);
  });

  test("of all moves the site's own waiting tasks to partners, and holds those that cannot move", () => {
    const world = new World({ a: {}, b: {} });
    const [sweep, local] = [{ tasks: 6 }, { sites: ['a'] }].map((job) =>
      world.a.submit({ ...job, command: 'sleep 50' }),
    );
    world.run(1_000);
    world.a.administer('drain', 'all');
    world.a.administer('drain', 'guests');
    expect(world.a.finish(sweep).sites).toEqual({ a: 1, b: 5 });
    expect(world.a.gateway.siteQueries.occupancy().ownTasks).toBe(0);
    world.a.administer('resume');
    expect(world.a.finish(local).sites).toEqual({ a: 1 });
  });
});
