import { describe, expect, test } from 'vitest';
import { GiB, rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

function whereItRuns(site, options) {
  return Object.keys(site.finish(site.submit(options)).sites).join();
}

function decisionOf(site, options) {
  const job = site.submit(options);
  site.finish(job);
  return site.task(job).history[0].decision;
}

describe('where a task goes', () => {
  test('with idle CPUs at home and no better site known, it stays', () => {
    for (let seed = 1; seed <= 30; seed++) {
      const world = new World({ a: {}, b: { cpus: 8 } }, seed);
      expect(decisionOf(world.a).ground).toBe('idle-at-home');
      expect(world.b.runs).toEqual([]);
    }
  });

  test('a sweep keeps every slot of three sites busy', () => {
    const world = new World({ a: {}, b: { cpus: 4 }, c: { cpus: 4 } });
    const startMs = world.nowMs;
    world.a.finish(world.a.submit({ command: 'sleep 0.5', tasks: 200 }));
    expect(world.nowMs - startMs).toBeLessThan((1.1 * 200 * 500) / 9);
  });

  test('equal peers are each drawn about half of the time', () => {
    let atB = 0;
    for (let seed = 1; seed <= 100; seed++) {
      if (whereItRuns(new World({ a: {}, b: {}, c: {} }, seed * 7919).a, { sites: ['b', 'c'] }) === 'b')
        atB++;
    }
    expect(atB).toBeGreaterThan(30);
    expect(atB).toBeLessThan(70);
  });

  test('one task stays with data that takes longer to move than it would wait, but a sweep spreads', () => {
    const world = new World({ a: {}, b: { cpus: 4 } });
    const work = { inputs: { manifest: { hash: 'a'.repeat(64), bytes: 1 }, bytes: 80 * GiB } };
    world.a.submit({ command: 'sleep 30', sites: ['a'] });
    expect(whereItRuns(world.a, { command: 'sleep 30', work })).toBe('a');
    expect(world.a.finish(world.a.submit({ command: 'sleep 30', tasks: 500, work })).sites.b).toBeGreaterThan(
      300,
    );
  });

  test('a new host holds few tasks, and more as it proves itself', () => {
    const world = new World({ a: {}, b: { cpus: 200 } });
    world.a.submit({ command: 'sleep 60', tasks: 2000 });
    world.run(30_000);
    expect(world.a.peer('b').holds).toBe(16);
    world.run(120_000);
    expect(world.a.peer('b').holds).toBe(200);
  });

  test("an array's limit holds across all sites", () => {
    const world = new World({ a: { cpus: 2 }, b: { cpus: 8 } });
    const job = world.a.submit({ tasks: 30, concurrency: 3 });
    let most = 0;
    world.runUntil(() => {
      most = Math.max(
        most,
        world.sites.flatMap((site) => [...site.tasks.values()]).filter((task) => !task.outcome).length,
      );
      return world.a.count('closedJob') === 1;
    });
    expect([most, world.a.finish(job).closed.succeeded]).toEqual([3, 30]);
  });

  test('a later job is not buried under a sweep', () => {
    const world = new World({ a: {} });
    world.a.submit({ tasks: 10_000 });
    world.a.finish(world.a.submit({ command: 'sleep 2' }));
    expect(world.a.runs.length).toBeLessThan(10);
  });

  test("more jobs than the back end's window all run, in order", () => {
    const world = new World({ a: {} });
    world.a.submit({ command: 'sleep 60' });
    const indices = Array.from({ length: 2100 }, (_, at) => at + 2);
    const jobs = indices.map((index) => world.a.submit({ indices: [[index, index, 1]] }));
    world.a.finish(jobs.at(-1));
    expect(world.a.runs).toEqual([1, ...indices]);
  });
});

describe('matchmaking', () => {
  const sites = { a: {}, b: { cpus: 4 }, c: { gpus: 1, tags: ['bwa'] }, d: { platform: 'linux-arm64' } };

  test.each([
    [{ cpus: 2 }, 'b'],
    [{ gpus: 1 }, 'c'],
    [{ tags: ['bwa'] }, 'c'],
    [{ platform: 'linux-arm64' }, 'd'],
  ])('%j goes to %s', (needs, site) => {
    expect(whereItRuns(new World(sites).a, { needs })).toBe(site);
  });

  test("a site with no sandbox sends other users' jobs to partners, or refuses them", () => {
    const world = new World({ a: { soleUser: 'root' }, b: {} });
    expect(() => world.a.submit({ sites: ['a'] })).toThrow(/a has no sandbox.*install bubblewrap/);
    expect(whereItRuns(world.a, {})).toBe('b');
    expect(whereItRuns(world.a, { work: { owner: 'root' }, sites: ['a'] })).toBe('a');
  });

  test('a job with mounts avoids a site with no sandbox, which is not called out of date', () => {
    const world = new World({ a: { isUnconfined: true }, b: { isUnconfined: true }, c: {} });
    const needs = { tags: ['intertie-feature.mounts'] };
    expect(() => world.a.submit({ needs, sites: ['a', 'b'] })).toThrow(
      /a has no sandbox, which an image.*; b has no sandbox.*install bubblewrap/,
    );
    expect(whereItRuns(world.a, { needs })).toBe('c');
  });

  test('the decision keeps why each other site was ruled out', () => {
    const { ruledOut } = decisionOf(new World({ ...sites, d: { takesGuests: false } }).a, {
      needs: { cpus: 2 },
      sites: ['a', 'b', 'd'],
    });
    expect(ruledOut.map(({ site, obstacle }) => `${site} ${obstacle}`)).toEqual([
      'a cpus',
      'c not-permitted',
      'd no-guests',
    ]);
  });

  test.each([
    [{ cpus: 5 }, /b has at most 4 CPUs.*lower --cpus/],
    [{ memoryBytes: 9 * GiB }, /at most 8192 MiB.*lower --mem/],
    [{ tags: ['blast'] }, /lacks the tag blast.*check --needs/],
    [{ cpus: 2, gpus: 1 }, /b has at most 0 GPUs.*c has at most 1 CPU on/],
  ])('%j is refused at once', (needs, message) => {
    expect(() => new World(sites).a.submit({ needs })).toThrow(message);
  });

  test('inputs that no permitted site would ever take are refused at once', () => {
    const world = new World({ a: {}, b: { rules: rulesWith({ guests: { each: { spoolBytes: GiB } } }) } });
    const work = { inputs: { manifest: { hash: 'a'.repeat(64), bytes: 1 }, bytes: 101 * GiB } };
    expect(() => world.a.submit({ sites: ['b'], work })).toThrow('b takes no guest with inputs this large');
  });

  test('a job for a site that is down waits for it, even after a restart', () => {
    const world = new World(sites);
    world.crash(world.b);
    world.restart(world.a);
    const job = world.a.submit({ needs: { cpus: 4 } });
    expect(world.a.gateway.jobQueries.whyWaiting(job, 1).ruledOut[0]).toEqual({
      site: 'b',
      obstacle: 'disconnected',
    });
    world.restart(world.b);
    expect(world.a.finish(job).sites).toEqual({ b: 1 });
  });
});

describe('what is learned changes a placement', () => {
  const command = 'sleep 10';
  const teach = (site, where) => site.finish(site.submit({ command, tasks: 8, sites: [where] }));

  test('a runtime, also after a restart', () => {
    const world = new World({ a: {}, b: { slowness: 0.2 } });
    // With no estimates from b, only a's own experience is left to explain the change.
    world.tamper = (message) => {
      if (message.kind === 'advert') message.runtimes = [];
      return true;
    };
    expect(whereItRuns(world.a, { command })).toBe('a');
    teach(world.a, 'b');
    const [chosen] = decisionOf(world.a, { command }).candidates;
    expect(chosen).toMatchObject({ site: 'b', basis: 'ran-there' });
    expect(chosen.runtimeMs / 2000).toBeCloseTo(1, 1);
    world.restart(world.a);
    world.run(100);
    expect(world.a.peer('b').standing.proven).toBe(true);
    expect(decisionOf(world.a, { command }).candidates[0]).toMatchObject({ site: 'b', basis: 'ran-there' });
  });

  test('but not a difference between sites that is only the noise of the workload', () => {
    const world = new World({ a: {}, b: {} });
    const runs = { a: [1, 30, 3, 10], b: [3, 1, 10, 0.3] };
    for (const [site, slownesses] of Object.entries(runs)) {
      for (const slowness of slownesses) {
        world[site].slowness = slowness;
        world.a.finish(world.a.submit({ command, sites: [site] }));
      }
    }
    const { ground, ruledOut } = decisionOf(world.a, { command });
    expect([ground, ruledOut]).toEqual(['idle-at-home', [{ site: 'b', obstacle: 'no-quicker' }]]);
  });

  test('a gossiped estimate from a site that we have never used', () => {
    const world = new World({ a: {}, b: { slowness: 0.2 } });
    expect(whereItRuns(world.a, { command })).toBe('a');
    teach(world.b, 'b');
    world.run(1000);
    expect(decisionOf(world.a, { command }).candidates[0]).toMatchObject({ site: 'b', basis: 'gossiped' });
  });

  test("another site's gossip of failures, also after a restart", () => {
    const world = new World({ a: {}, b: { cpus: 4 }, c: { cpus: 4 }, d: {} });
    const sweep = { command, tasks: 8, sites: ['b', 'c'] };
    // b blames the task each time, so its own advert admits nothing.
    world.b.spoil = { cause: 'exit-code', exitCode: 1 };
    world.d.finish(world.d.submit({ command, tasks: 40, sites: ['b', 'd'] }));
    world.run(1000);
    world.crash(world.d);
    world.restart(world.a);
    world.run(1000);
    world.b.runs = [];
    const { standing } = world.a.peer('b');
    expect([standing.finishes.firstHand.failures, standing.finishes.chance < 0.5]).toEqual([0, true]);
    expect(decisionOf(world.a, sweep).ruledOut).toContainEqual({ site: 'b', obstacle: 'distrusted' });
    expect(world.b.runs.length).toBeLessThan(2);

    const unwarned = new World({ a: {}, b: { cpus: 4 }, c: { cpus: 4 } });
    expect(whereItRuns(unwarned.a, sweep)).toMatch('b');
  });
});

test('a task does not wait beside an idle peer for one at home that has long outlived its prediction', () => {
  const world = new World({ a: {}, b: {} });
  world.a.finish(world.a.submit({ tasks: 50, command: 'sleep 0.01', sites: ['a'] }));
  world.a.slowness = 1e6;
  world.a.submit({ command: 'sleep 0.01', sites: ['a'] });
  const [job, startMs] = [world.a.submit({ command: 'sleep 0.01' }), world.nowMs];
  expect([world.a.finish(job).sites, world.nowMs - startMs < 2_000]).toEqual([{ b: 1 }, true]);
});
