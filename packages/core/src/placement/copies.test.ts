import { describe, expect, test } from 'vitest';
import { rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

const ACCOUNT = { user: 'ada', uid: 1000, group: 'lab', gid: 1000, home: '/home/ada', shell: '/bin/sh' };
const site = (system = 'debian-1', cpuModel = 'zen3', rest = {}) => ({
  cpus: 2,
  abi: { system, cpuModel },
  ...rest,
});

function copy({ scriptKey = 'align', needs = {}, work = {}, ...rest } = {}) {
  return {
    needs: { system: 'debian-1', tags: ['intertie-feature.tracing'], ...needs },
    work: { traced: { ...ACCOUNT, scriptKey }, ...work },
    forward: true,
    ...rest,
  };
}

/** Stands in for the user's agent, whose reports keep its copies alive. */
function renewCopies(world) {
  world.after(60_000, () => {
    const report = (job) => ({ job, task: 0, sent: [] });
    const jobs = [...(world.a.tables.get('openCopy')?.keys() ?? [])];
    world.a.driver.request(
      ({ copies }) => jobs.map((job) => copies.onReport('ada', report(job))),
      () => {},
    );
    renewCopies(world);
  });
}

describe('where a copy runs', () => {
  test('it waits for a busy partner, and leaves an idle home alone', () => {
    const world = new World({ a: site(), b: site() });
    const { a, b } = world;
    b.submit({ tasks: 2, command: 'sleep 100', sites: ['b'] });
    world.runUntil(() => b.runs.length === 2);
    const job = a.submit(copy());
    expect(a.finish(job).sites).toEqual({ b: 1 });
    expect(world.nowMs).toBeGreaterThan(100_000);
    expect(a.launches).toEqual([]);
  });

  test('only on the system and the CPU that it asks for', () => {
    const { a } = new World({
      a: site(),
      other: site('rocky-9'),
      intel: site('debian-1', 'skylake'),
      same: site(),
    });
    const sitesUsed = (needs) => {
      const jobs = Array.from({ length: 12 }, () => a.submit(copy({ needs })));
      return [...new Set(jobs.flatMap((job) => Object.keys(a.finish(job).sites)))].sort();
    };
    expect(sitesUsed({})).toEqual(['intel', 'same']);
    expect(sitesUsed({ cpuModel: 'zen3' })).toEqual(['same']);
  });

  test.each([
    [site('rocky-9'), 'b runs the system rocky-9, not debian-1.'],
    [site('debian-1', 'skylake'), 'b has the CPU skylake, not zen3.'],
    [{}, "b has no node that is known to run the system of this site's nodes."],
    [
      { ...site(), rules: rulesWith({ guests: { acceptsCopies: false } }) },
      'b takes no copies of Slurm jobs.',
    ],
    [{ ...site(), isUnconfined: true }, 'b takes no copies of Slurm jobs.'],
    [undefined, 'this site has none that may receive it.'],
  ])('it is refused at once if no partner could ever run it: %#', (b, reason) => {
    const { a } = new World({ a: site(), ...(b && { b }) });
    expect(() => a.submit(copy({ needs: { cpuModel: 'zen3' } }))).toThrow(
      `No partner could run a copy: ${reason}`,
    );
  });

  test.each([{ mode: 'never' }, { to: { except: ['b'] } }, { sendsCopies: false }])(
    'the forwarding rules hold: %j',
    (forwarding) => {
      const { a } = new World({ a: { ...site(), rules: rulesWith({ forwarding }) }, b: site() });
      expect(() => a.submit(copy())).toThrow("b may not receive this job, by this site's rules");
    },
  );

  test('a host can stop and start taking copies while it runs', () => {
    const world = new World({ a: site(), b: site() });
    const advertises = () => world.a.peer('b').profile.features.includes('tracing');
    world.b.administer('applyRules', rulesWith({ guests: { acceptsCopies: false } }));
    world.runUntil(() => !advertises());
    expect(() => world.a.submit(copy())).toThrow('takes no copies');
    world.b.administer('applyRules', rulesWith());
    world.runUntil(advertises);
    expect(world.a.finish(world.a.submit(copy())).closed.succeeded).toBe(1);
  });

  test.each([
    [copy({ retries: 1 }), 'no retries'],
    [copy({ tasks: 2 }), 'no array'],
    [{ needs: { system: 'debian-1' } }, 'Only a traced job'],
  ])('a request that makes no sense is refused: %#', (job, message) => {
    expect(() => new World({ a: site(), b: site() }).a.submit(job)).toThrow(message);
  });
});

describe('how a copy ends', () => {
  const evidence = ({ a, b }) => ({
    finishes: ['b', 'c'].map((name) => a.peer(name).standing.finishes),
    rates: ['b', 'c'].map((name) => a.peer(name).failureRates),
    runtimes: [a.count('runs'), a.count('workload'), b.count('workload')],
  });

  test.each([
    { cause: 'exit-code', exitCode: 1 },
    { cause: 'signal', exitCode: 132 },
    { cause: 'exit-code', exitCode: 1, missingLibc: 'glibc-2.34' },
    { cause: 'disk-limit' },
    { cause: 'time-limit' },
  ])('a failure is final, and teaches nothing: %j', (outcome) => {
    const world = new World({ a: site(), b: site(), c: site() });
    const before = evidence(world);
    world.b.spoil = world.c.spoil = outcome;
    for (let count = 0; count < 5; count++) {
      const job = world.a.submit(copy());
      expect(world.a.finish(job).closed.failed).toBe(1);
      expect(world.a.task(job).history.map((past) => past.outcome.nodeInDoubt)).toEqual([undefined]);
    }
    expect(evidence(world)).toEqual(before);
  });

  test('a cancel teaches nothing', () => {
    const world = new World({ a: site(), b: site(), c: site() });
    const before = evidence(world);
    const job = world.a.submit(copy({ command: 'sleep 100', sites: ['b'] }));
    world.runUntil(() => world.b.runs.length === 1);
    world.a.cancel(job);
    expect(world.a.finish(job).closed.cancelled).toBe(1);
    expect(evidence(world)).toEqual(before);
  });

  test("a site's own failure has it placed again", () => {
    const world = new World({ a: site(), b: site(), c: site() });
    const { a, b, c } = world;
    const job = a.submit(copy());
    world.runUntil(() => b.runs.length + c.runs.length === 1);
    const [broken, sound] = b.runs.length > 0 ? [b, c] : [c, b];
    broken.spoil = { cause: 'vanished', exitCode: undefined };
    a.finish(job);
    expect(a.history(job)).toEqual([`${broken.name} vanished`, `${sound.name} completed`]);
  });
});

describe('many copies', () => {
  test("each script's runtime is learnt apart, whatever its copies' variables", () => {
    const world = new World({ a: site(), b: site() });
    const { a, b } = world;
    renewCopies(world);
    const run = (scriptKey, seconds, id) => {
      a.finish(
        a.submit(copy({ scriptKey, command: `sleep ${seconds}`, work: { env: [`SLURM_JOB_ID=${id}`] } })),
      );
      return b.launches.at(-1).expectedMs;
    };
    for (const id of [1, 2, 3])
      for (const [key, seconds] of [
        ['long', 600],
        ['short', 30],
      ])
        run(key, seconds, id);
    expect(run('short', 31, 4) / 30_000).toBeCloseTo(1, 0);
    expect(run('long', 601, 5) / 600_000).toBeCloseTo(1, 0);
  });

  test("they keep a partner full, and another user's few do not wait behind them", () => {
    const world = new World({ a: site(), b: site('debian-1', 'zen3', { cpus: 4 }) });
    const { a, b } = world;
    renewCopies(world);
    const submit = (owner, length) =>
      Array.from({ length }, () => a.submit(copy({ command: 'sleep 60', work: { owner } })));
    const startMs = world.nowMs;
    const jobs = [...submit('ada', 36), ...submit('bob', 4)];
    for (const job of jobs) a.finish(job);
    expect(b.launches.findLastIndex(({ owner }) => owner === 'bob')).toBeLessThan(12);
    expect(world.nowMs - startMs).toBeLessThan(1.02 * 10 * 60_000);
  });

  test('a large tree that they share is prefetched once', () => {
    const bandwidth = 1e6;
    const world = new World({ a: { ...site(), bandwidth }, b: { ...site(), bandwidth } });
    const { a, b } = world;
    renewCopies(world);
    const tree = (digit, bytes) => ({ manifest: { hash: digit.repeat(64), bytes: 100 }, bytes });
    const jobs = ['1', '2', '3', '4'].map((digit) => {
      const mounts = [
        { path: '/opt/apps', tree: tree('a', 1e9) },
        { path: '/home/ada', tree: tree(digit, 1e3), writable: true },
      ];
      return a.submit(copy({ work: { mounts } }));
    });
    const startMs = world.nowMs;
    world.runUntil(() => world.nowMs > startMs + 500_000);
    expect(b.count('guest')).toBe(0);
    for (const job of jobs) expect(a.finish(job).closed.succeeded).toBe(1);
    expect(b.fetchedBytes / 1e9).toBeCloseTo(1, 2);
  });
});
