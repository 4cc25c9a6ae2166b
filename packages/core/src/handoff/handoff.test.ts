import { describe, expect, test } from 'vitest';
import { GiB, LEASE_MS, rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

const fileSet = (bytes) => ({ manifest: { hash: 'a'.repeat(64), bytes: 10 }, bytes });

/** Site a is busy for an hour, and one more task of its waits there, since b is busy for 5 seconds. */
function waitingAtHome(options = {}) {
  const world = new World({ a: {}, b: {} });
  world.a.submit({ command: 'sleep 3600', sites: ['a'] });
  world.b.submit({ command: 'sleep 5', sites: ['b'] });
  world.run(500);
  const job = world.a.submit(options);
  world.run(500);
  return { world, job };
}

describe('the conversation', () => {
  test('a task that no back end holds is offered and committed in one message', () => {
    const world = new World({ a: {}, b: {} });
    world.a.finish(world.a.submit({ sites: ['b'] }));
    world.run(100);
    expect(world.said()).toEqual([
      'a>b offer+commit 1',
      'b>a running 1',
      'b>a ended 1 completed',
      'a>b release 1',
    ]);
    expect([world.b.count('guest'), world.b.tasks.size, world.a.count('openTask')]).toEqual([0, 0, 0]);
  });

  test('a task that waits at home is reserved first, and committed once withdrawn', () => {
    const { world, job } = waitingAtHome();
    world.a.finish(job);
    expect(world.said().slice(0, 5)).toEqual([
      'a>b offer 1',
      'b>a reserved 1',
      'a>b commit 1',
      'b>a accepted 1',
      'b>a running 1',
    ]);
    expect(world.a.history(job)).toEqual(['b completed']);
  });

  test('a refused task keeps its place at home', () => {
    const { world, job } = waitingAtHome();
    const [queued] = world.a.task(job).attempts;
    world.runUntil(() => world.transcript.includes('a>b offer 1'));
    world.b.submit({ command: 'sleep 3600', sites: ['b'] });
    world.run(1000);
    expect(world.said()).toEqual(['a>b offer 1', 'b>a declined 1 busy']);
    expect(world.a.task(job).attempts).toEqual([queued]);
  });

  test('a task that starts at home while it is offered runs once', () => {
    const { world, job } = waitingAtHome();
    world.runUntil(() => world.transcript.includes('a>b offer 1'));
    world.a.cancel(1);
    world.a.finish(job);
    expect(world.said()).toContain('a>b release 1');
    expect([world.a.history(job), world.b.runs.length]).toEqual([['a completed'], 1]);
  });

  test('one message carries many tasks', () => {
    const world = new World({ a: {}, b: { cpus: 4 } });
    world.a.finish(world.a.submit({ tasks: 4, sites: ['b'] }));
    expect(world.said()[0]).toBe('a>b offer+commit 1,2,3,4');
  });

  test('jobs finish when all gossip is lost', () => {
    const world = new World({ a: {}, b: { cpus: 2 } });
    world.tamper = ({ kind }) => kind !== 'advert' && kind !== 'ratings';
    expect(world.a.finish(world.a.submit({ tasks: 20, sites: ['b'] })).closed.succeeded).toBe(20);
  });

  test('a stranger is not answered', () => {
    const world = new World({ a: {}, b: {} });
    world.tamper = (message) => {
      if (message.kind === 'offer') world.b.driver.dispatch({ kind: 'message', from: 'z', message });
      return false;
    };
    world.a.submit({ sites: ['b'] });
    world.run(1000);
    expect([world.said(), world.b.runs]).toEqual([['a>b offer+commit 1'], []]);
  });
});

describe('late and repeated messages', () => {
  test('an offer that arrives after its task was given up starts nothing', () => {
    const world = new World({ a: {}, b: {} });
    let offers = 0;
    world.tamper = ({ kind }) => (kind === 'offer' && offers++ === 0 ? [LEASE_MS] : true);
    world.a.finish(world.a.submit({ sites: ['b'] }));
    world.run(2 * LEASE_MS);
    expect(world.said()).toContain('b>a declined 1 not-held');
    expect(world.b.runs).toEqual([1]);
  });

  test('a stop for an old attempt does nothing to the retry', () => {
    const world = new World({ a: {}, b: {} });
    world.b.spoil = { cause: 'exit-code', exitCode: 1 };
    const job = world.a.submit({ command: 'sleep 5', sites: ['b'], retries: 1 });
    world.runUntil(() => world.b.runs.length === 1);
    const old = world.a.task(job).attempts[0].id;
    world.runUntil(() => world.b.runs.length === 2);
    world.b.spoil = undefined;
    for (const kind of ['stop', 'release']) world.send('a', 'b', { kind, attempts: [old] });
    world.a.finish(job);
    expect(world.a.history(job)).toEqual(['b exit-code', 'b completed']);
  });

  test('only the host of an attempt is believed about it', () => {
    const world = new World({ a: {}, b: {}, c: {} });
    const job = world.a.submit({ command: 'sleep 5', sites: ['b'] });
    world.run(1000);
    const state = { kind: 'ended', cause: 'completed', exitCode: 0, detail: '', runtimeMs: 1 };
    const statuses = [{ attempt: world.a.task(job).attempts[0].id, state }];
    world.send('c', 'a', {
      kind: 'report',
      statuses,
      load: { version: { epoch: 1, sequence: 1 }, gaps: [], waitMs: 0, queueOpen: false },
    });
    world.run(1000);
    expect(world.a.task(job).state).toBeUndefined();
  });
});

describe('leases', () => {
  function cutOff(options) {
    const world = new World({ a: {}, b: {}, c: {} });
    world.cut(world.a, world.c);
    const job = world.a.submit({ sites: ['b', 'c'], ...options });
    world.run(500);
    world.cut(world.a, world.b);
    world.heal(world.a, world.c);
    return { world, job };
  }

  test('a task that ends during a partition, within its lease, runs once', () => {
    const { world, job } = cutOff();
    world.run(LEASE_MS - 1000);
    world.heal(world.a, world.b);
    world.a.finish(job);
    expect([world.a.history(job), world.c.runs]).toEqual([['b completed'], []]);
  });

  test.each([
    ['a', 1],
    ['a', -1],
    ['b', 1],
    ['b', -1],
  ])(
    "an hour of skew, or a step of the clock at %s by %i hour, changes nothing in a task's life",
    (name, sign) => {
      const story = (stepAtMs) => {
        const world = new World({ a: {}, b: {} });
        world.b.skewMs = world.a.skewMs;
        const step = () => {
          world[name].skewMs += sign * 3_600_000;
        };
        if (stepAtMs !== undefined) world.after(stepAtMs, step);
        const job = world.a.submit({ sites: ['b'], command: 'sleep 100' });
        world.after(30_000, () => world.cut(world.a, world.b));
        world.after(30_000 + LEASE_MS / 2, () => world.heal(world.a, world.b));
        world.a.finish(job);
        const said = world.said();
        const saidBy = (site) => said.filter((line) => line.startsWith(site));
        return [world.a.history(job), saidBy('a'), saidBy('b'), world.nowMs];
      };
      const undisturbed = story();
      expect(undisturbed[0]).toEqual(['b completed']);
      for (const stepAtMs of [0, 15, 5_000, 32_000]) expect(story(stepAtMs)).toEqual(undisturbed);
    },
  );

  test('past the lease it is placed elsewhere, and the silent host is told to forget it', () => {
    const { world, job } = cutOff();
    world.a.finish(job);
    expect(world.a.history(job)).toEqual(['b host-silent', 'c completed']);
    world.heal(world.a, world.b);
    world.run(1000);
    expect(world.b.count('guest')).toBe(0);
  });

  test('the first result stored wins, even from the older attempt', () => {
    const { world, job } = cutOff({ command: 'sleep 60' });
    world.runUntil(() => world.c.runs.length === 1);
    world.heal(world.a, world.b);
    expect(world.a.finish(job).sites).toEqual({ b: 1 });
    world.run(100);
    expect([world.a.history(job), world.c.tasks.size]).toEqual([['b completed', 'c cancelled'], 0]);
  });

  test('with at-most-once it ends as lost instead', () => {
    const { world, job } = cutOff({ atMostOnce: true });
    expect(world.a.finish(job).closed.lost).toBe(1);
    expect([world.a.history(job), world.c.runs]).toEqual([['b host-silent'], []]);
  });

  test('an origin that was down for many leases asks before placing anything again', () => {
    const world = new World({ a: {}, b: {} });
    const job = world.a.submit({ sites: ['b'] });
    world.run(500);
    world.crash(world.a);
    world.run(20 * LEASE_MS);
    world.restart(world.a);
    world.a.finish(job);
    expect(world.b.runs).toEqual([1]);
  });

  test('a long task on a live connection is only audited, and a host that stops receiving is still detected', () => {
    const world = new World({ a: {}, b: {} });
    const job = world.a.submit({ command: 'sleep 9999', sites: ['b'], atMostOnce: true });
    world.run(20 * LEASE_MS);
    // The commit itself, and three audits.
    expect(world.said().filter((line) => line === 'a>b commit 1')).toHaveLength(4);
    world.tamper = () => false;
    world.run(8 * LEASE_MS);
    expect(world.a.task(job).state).toBe('lost');
    world.tamper = () => true;
    world.run(24 * LEASE_MS);
    expect(world.b.tasks.size).toBe(0);
  });

  test('a guest whose origin stays away past the retention is stopped', () => {
    const world = new World({ a: {}, b: { resultRetentionMs: 600_000 } });
    world.a.submit({ command: 'sleep 9999', sites: ['b'] });
    const outcomes = () => [...world.b.tasks.values()].map(({ outcome }) => outcome?.cause);
    world.run(1_000_000);
    expect(outcomes()).toEqual([undefined]);
    world.crash(world.a);
    world.run(800_000);
    expect(outcomes()).toEqual(['cancelled']);
  });

  test('a site that lost its store and kept its key can place work again', () => {
    const world = new World({ a: {}, b: {} });
    world.a.finish(world.a.submit({ tasks: 20, sites: ['b'] }));
    world.a.tables.clear();
    world.restart(world.a);
    world.a.request(({ members }) => members.admit('b', 'b', []));
    world.heal(world.a, world.b);
    world.run(1000);
    world.said();
    world.a.finish(world.a.submit({ sites: ['b'] }));
    expect(world.said().slice(0, 2)).toEqual(['a>b offer+commit 1', 'b>a running 1']);
  });

  test('past its lease a host starts no more guests', () => {
    const world = new World({ a: {}, b: {} });
    world.a.finish(world.a.submit({ sites: ['b'] }));
    world.b.slowness = 30;
    world.a.submit({ tasks: 2, sites: ['b'] });
    world.runUntil(() => world.b.count('guest') === 2);
    world.crash(world.a);
    world.run(60_000);
    expect(world.b.runs).toEqual([1, 1]);
  });
});

describe("a vanished origin's results", () => {
  test('stay within its quota', () => {
    const world = new World({ a: {}, b: { rules: rulesWith({ guests: { each: { spoolBytes: GiB } } }) } });
    world.b.spoil = { outputs: fileSet(GiB / 2 + 1) };
    world.tamper = ({ kind }) => kind !== 'release';
    world.a.submit({ tasks: 10, command: 'sleep 20', sites: ['b'] });
    world.run(300_000);
    expect(world.b.runs).toHaveLength(2);
    expect(world.said()).toContain('b>a declined 3 over-quota');
  });

  test('expire, and are never reported as unstarted', () => {
    const world = new World({ a: {}, b: { resultRetentionMs: 60_000 } });
    const job = world.a.submit({ sites: ['b'], atMostOnce: true });
    world.run(500);
    world.crash(world.a);
    world.run(120_000);
    expect(world.b.tasks.size).toBe(0);
    world.restart(world.a);
    world.a.finish(job);
    expect([world.a.task(job).state, world.a.history(job)]).toEqual(['lost', ['b result-expired']]);
  });
});

describe('blame', () => {
  const failures = (world, site) => Math.round(world.a.peer(site).standing.finishes.firstHand.failures);

  test('a quick failure at a host is tried at another site, and then counts against the host', () => {
    const world = new World({ a: {}, b: {} });
    world.b.spoil = { cause: 'exit-code', exitCode: 1 };
    const job = world.a.submit({ tasks: 2 });
    expect(world.a.finish(job).closed.succeeded).toBe(2);
    expect([world.a.history(job, 2), failures(world, 'b')]).toEqual([['b exit-code', 'a completed'], 1]);
  });

  test('tasks that fail everywhere move no reputation', () => {
    const world = new World({ a: {}, b: { cpus: 4 }, c: { cpus: 4 } });
    expect(world.a.finish(world.a.submit({ command: 'fail 1', tasks: 40 })).closed.failed).toBe(40);
    expect([failures(world, 'b'), failures(world, 'c')]).toEqual([0, 0]);
  });

  test("one user's broken sweep fails early, and keeps no other job from the peers, while home is busy", () => {
    const world = new World({ a: {}, b: { cpus: 2 }, c: { cpus: 2 } });
    world.a.finish(world.a.submit({ tasks: 30 }));
    world.a.submit({ command: 'sleep 9999', sites: ['a'] });
    const broken = world.a.submit({ command: 'fail 0.1', tasks: 40 });
    const good = world.a.submit({ tasks: 4 });
    expect([world.a.finish(good).closed.succeeded, world.a.finish(broken).closed.failed > 30]).toEqual([
      4,
      true,
    ]);
  });

  test('a job that works only at home does not keep the next job from a peer', () => {
    const world = new World({ a: {}, b: { cpus: 4 } });
    world.b.spoil = { cause: 'exit-code', exitCode: 1 };
    world.a.finish(world.a.submit({ tasks: 200 }));
    world.b.spoil = undefined;
    expect(world.a.finish(world.a.submit({ tasks: 40 })).sites.b).toBeGreaterThan(20);
  });

  test('a broken home fails no task of a sweep that succeeds elsewhere', () => {
    const world = new World({ a: { slowness: 0.01 }, b: { cpus: 2 } });
    world.a.spoil = { cause: 'exit-code', exitCode: 1 };
    expect(world.a.finish(world.a.submit({ tasks: 40 })).closed.succeeded).toBe(40);
  });

  test("a host's reported runtime counts only as far as our own clock allows", () => {
    const world = new World({ a: {}, b: {} });
    world.b.spoil = { runtimeMs: 1e10 };
    world.a.finish(world.a.submit({ sites: ['b'] }));
    const job = world.a.submit({ sites: ['b'] });
    expect(world.a.task(job).attempts[0].decision.candidates[0].runtimeMs).toBeLessThan(1_100);
  });

  test('evidence fades while the gateway is down', () => {
    const world = new World({ a: {}, b: { advertIntervalMs: 3_600_000 } });
    world.a.finish(world.a.submit({ tasks: 8, sites: ['b'] }));
    world.crash(world.a);
    world.run(7 * 86_400_000);
    world.restart(world.a);
    expect(world.a.peer('b').standing.finishes.firstHand.successes).toBeCloseTo(4);
  });

  test('a broken site gets few attempts, fails no task for good, and regains work after repair', () => {
    const world = new World({ a: { cpus: 2 }, b: { cpus: 2 } });
    world.b.spoil = { cause: 'setup-failed', exitCode: undefined };
    world.b.slowness = 0.01;
    expect(world.a.finish(world.a.submit({ command: 'sleep 5', tasks: 300 })).closed.succeeded).toBe(300);
    expect(world.b.runs.length).toBeLessThan(20);
    world.b.spoil = undefined;
    expect(world.a.finish(world.a.submit({ command: 'sleep 30', tasks: 1000 })).sites.b).toBeGreaterThan(100);
  });

  test.each(['memory-limit', 'disk-limit', 'process-limit', 'time-limit'])(
    "a host's own %s fails no task for good",
    (cause) => {
      const world = new World({ a: {}, b: { cpus: 4 } });
      world.b.spoil = { cause, exitCode: undefined };
      expect(world.a.finish(world.a.submit({ command: 'sleep 100', tasks: 24 })).closed.succeeded).toBe(24);
    },
  );

  test.each([
    ['bad-result', {}],
    ['disk-limit', { outputs: fileSet(101 * GiB) }],
  ])('a result without its outputs, or with too much, ends as %s unfetched', (cause, spoil) => {
    const world = new World({ a: {}, b: {} });
    world.b.spoil = spoil;
    const job = world.a.submit({ sites: ['b'], atMostOnce: true, work: { outputs: ['result'] } });
    world.a.finish(job);
    expect([world.a.history(job), world.a.transfers]).toEqual([[`b ${cause}`], []]);
  });

  test('success without exit code 0 is not success', () => {
    const world = new World({ a: {}, b: {} });
    world.b.spoil = { exitCode: undefined };
    const job = world.a.submit({ sites: ['b'], atMostOnce: true });
    world.a.finish(job);
    expect(world.a.history(job)).toEqual(['b bad-result']);
  });

  test('nor is success whose outputs cannot be fetched', () => {
    const world = new World({ a: {}, b: {} });
    world.b.spoil = { outputs: fileSet(5) };
    world.a.fetchProblem = 'wrong hash';
    const job = world.a.submit({ sites: ['b'] });
    expect(world.a.finish(job).closed.lost).toBe(1);
    expect(world.a.history(job)).toEqual(Array(5).fill('b bad-result'));
  });

  test('a task whose inputs never came did not run, so at-most-once may place it again', () => {
    const world = new World({ a: {}, b: {} });
    world.b.fetchProblem = 'disk full';
    const job = world.a.submit({ tasks: 2, atMostOnce: true, work: { inputs: fileSet(5) } });
    world.a.finish(job);
    expect([world.a.history(job, 2), world.b.runs]).toEqual([['b staging-failed', 'a completed'], []]);
  });

  test('retries are counted', () => {
    const world = new World({ a: {} });
    const job = world.a.submit({ command: 'fail 1', retries: 2 });
    world.a.finish(job);
    expect(world.a.history(job)).toEqual(Array(3).fill('a exit-code'));
  });
});

describe('cancel', () => {
  test('ends running, queued and untouched tasks everywhere', () => {
    const world = new World({ a: {}, b: { cpus: 2 } });
    const job = world.a.submit({ command: 'sleep 600', tasks: 1_000_000 });
    world.run(1000);
    world.a.cancel(job);
    expect(world.a.finish(job).closed.cancelled).toBe(1_000_000);
    world.run(100);
    expect([world.a.tasks.size, world.b.tasks.size, world.a.count('closedTask')]).toEqual([0, 0, 5]);
  });

  test('waits for files that are on their way, longer than for a silent host', () => {
    const world = new World({ a: {}, b: {} });
    const { driver } = world.a;
    const [dispatch, held] = [driver.dispatch.bind(driver), []];
    driver.dispatch = (event) => (event.kind === 'fetched' ? held.push(event) : dispatch(event));
    world.b.spoil = { cause: 'time-limit', outputs: fileSet(5) };
    const job = world.a.submit({ sites: ['b'] });
    world.run(5000);
    world.a.cancel(job);
    world.run(60_000);
    dispatch(held[0]);
    expect(world.a.finish(job).closed.cancelled).toBe(1);
    expect(world.a.history(job)).toEqual(['b time-limit']);
  });

  test('reaches a host that was cut off, across a restart of the origin', () => {
    const world = new World({ a: {}, b: {} });
    const job = world.a.submit({ command: 'sleep 600', sites: ['b'] });
    world.run(1000);
    world.cut(world.a, world.b);
    world.a.cancel(job);
    world.restart(world.a);
    expect(world.a.finish(job).closed.cancelled).toBe(1);
    world.heal(world.a, world.b);
    world.run(100);
    expect(world.b.tasks.size).toBe(0);
  });
});

describe.each(['a', 'b'])('crashing %s at every step', (victim) => {
  test.each([
    [false, false],
    [false, true],
    [true, false],
    [true, true],
  ])('the task runs once (it waited at home: %s, at most once: %s)', (waited, atMostOnce) => {
    for (let steps = 0, over = false; !over; steps++) {
      const options = { work: { inputs: fileSet(5) }, atMostOnce };
      const world = waited ? waitingAtHome(options).world : new World({ a: {}, b: {} });
      const job = waited ? 2 : world.a.submit({ ...options, sites: ['b'] });
      world.b.spoil = { outputs: fileSet(5) };
      for (let step = 0; step < steps; step++) world.step();
      over = world.transcript.includes('a>b release 1');
      const crashedAtMs = world.nowMs;
      const startedAtB = () =>
        world.b.launches.filter(({ attempt, guest }) => guest && attempt.job === job).length;
      const isPromised = world.transcript.includes('b>a reserved 1') && startedAtB() === 0;
      world.restart(world[victim]);
      world.a.finish(job);
      // A host that restarts cannot tell a crash before the start from a roll-back after it.
      const isLost = atMostOnce && victim === 'b' && isPromised && startedAtB() === 0;
      expect([world.a.history(job), startedAtB()], `after ${steps} steps`).toEqual(
        isLost ? [['b vanished'], 0] : [['b completed'], 1],
      );
      expect(world.nowMs - crashedAtMs).toBeLessThan(LEASE_MS);
    }
  });
});

test('an evicted task goes back to the same site at first, uses no retry, and costs that site no reputation', () => {
  const world = new World({ a: {}, b: {} });
  world.b.spoil = { cause: 'evicted' };
  const job = world.a.submit({ sites: ['b'] });
  world.runUntil(() => world.b.runs.length === 10);
  world.b.spoil = undefined;
  expect(world.a.finish(job).closed.succeeded).toBe(1);
  expect(world.a.peer('b').standing.finishes.firstHand.failures).toBe(0);
  world.b.spoil = { cause: 'evicted' };
  expect(world.a.finish(world.a.submit({ sites: ['b'] })).closed.lost).toBe(1);
});

test("a guest that was queued behind its host's overrunning task goes back, and runs elsewhere", () => {
  const world = new World({ a: {}, b: {} });
  world.b.finish(world.b.submit({ tasks: 5, sites: ['b'] }));
  world.b.slowness = 1_000;
  world.b.submit({ sites: ['b'] });
  world.run(300);
  const startMs = world.nowMs;
  expect(world.a.finish(world.a.submit({ tasks: 30 })).sites).toEqual({ a: 30 });
  expect(world.said().join()).toMatch('handed-back');
  expect(world.nowMs - startMs).toBeLessThan(40_000);
});
