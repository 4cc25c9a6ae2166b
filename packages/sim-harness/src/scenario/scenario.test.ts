import { describe, expect, test } from 'vitest';
import { scenarioOf } from '../testing/files.ts';
import { jobsOf } from './jobs.ts';

const DAY = 86_400;

test('a replay takes its window, cuts runtimes to the request, and counts what it skips', async () => {
  const jobs = [
    [99, 5, 1, 9],
    [100, 50, 1, 9],
    [101, -1, 1, 9],
    [102, 5, -1, 9],
    [103, 5, 5, 9],
    [104, 5, 1, -1],
    [200, 5, 1, 9],
  ];
  const { sites, skipped, notes } = await scenarioOf({
    a: ['cpus = 4\nfrom = "100s"\nlength = "100s"', jobs],
  });
  expect(sites[0].jobs).toMatchObject([{ id: '2', submitMs: 0, runtimeMs: 9000 }]);
  expect(skipped.a).toEqual({
    'no runtime': 1,
    'no width': 1,
    'wider than the site': 1,
    'no requested time': 1,
  });
  expect(notes[0]).toMatch('skipped 4 of 5 rows');
});

test('a log with no requested times says what would mend it', async () => {
  const jobs = [[0, 5000, 1, -1]];
  await expect(scenarioOf({ a: ['cpus = 1', jobs] })).rejects.toThrow('Set default_time');
  const { sites } = await scenarioOf({ a: ['cpus = 1\ndefault_time = "1h"', jobs] });
  expect(sites[0].jobs).toMatchObject([{ runtimeMs: 3_600_000, limitMs: 3_600_000 }]);
});

test('logs that are busy at different times are pointed out', async () => {
  const from = (start) => ['cpus = 1', Array.from({ length: 30 }, (_, at) => [start + at * 3600, 1, 1, 1])];
  expect((await scenarioOf({ a: from(0), b: from(3600) })).notes).toEqual([]);
  expect((await scenarioOf({ a: from(0), b: from(9 * DAY) })).notes).toEqual([
    expect.stringMatching('Line them up'),
  ]);
});

test('a log is split by partition, with each part sized to the load and its widest job', async () => {
  const jobs = [
    [0, DAY, 10, DAY, 1, 1],
    [1, DAY, 10, DAY, 1, 1],
    [DAY, 1, 3, 9, 1, 2],
  ];
  const { sites } = await scenarioOf({ grid: ['split = "partition"\nload = 0.5', jobs] });
  expect(sites.map(({ name, cpus }) => [name, cpus])).toEqual([
    ['grid-1', 40],
    ['grid-2', 3],
  ]);
});

test.each([
  ['cpu = 4', /site\[1\].cpu is not a setting/],
  ['', /needs cpus/],
  ['cpus = 4\nspeed = "fast"', /speed must be a number/],
  ['cpus = 4\nfrom = "1d"', /has from, which needs a trace/],
  ['cpus = 4\ntrace = "missing.swf"', /There is no file .*missing.swf/],
  ['cpus = 4', /no site has jobs/],
])('the site %j is refused with its cause', (settings, message) =>
  expect(scenarioOf({ a: [settings] })).rejects.toThrow(message),
);

describe('a generated workload', () => {
  const generate = async (seed = 1) =>
    scenarioOf({ a: [`cpus = 128\nworkload = { length = "56d", load = 0.6, seed = ${seed} }`] });

  test('has its load, a daily cycle, bursts, and users who repeat themselves', async () => {
    const [{ jobs }] = (await generate()).sites;
    const share = (holds) => jobs.filter(holds).length / jobs.length;
    expect(
      jobs.reduce((sum, job) => sum + job.cpus * job.runtimeMs, 0) / (128 * 56 * DAY * 1000),
    ).toBeCloseTo(0.6, 1);
    expect(share(({ submitMs }) => Math.abs(((submitMs / 3_600_000) % 24) - 14) < 6)).toBeGreaterThan(0.65);
    expect(
      share((job, at) => jobs[at - 1]?.user === job.user && job.submitMs - jobs[at - 1].submitMs < 60_000),
    ).toBeGreaterThan(0.4);
    expect(
      new Set(jobs.map(({ user, cpus, limitMs }) => [user, cpus, limitMs].join())).size,
    ).toBeLessThanOrEqual(120);
  });

  test('follows from its seed', async () => {
    expect(await generate()).toEqual(await generate());
    expect((await generate(2)).sites[0].jobs[0]).not.toEqual((await generate()).sites[0].jobs[0]);
  });

  test('has whole users take part, and those of a small share are in every larger one', async () => {
    const scenario = await generate();
    const users = (share) =>
      new Set(
        jobsOf(scenario, 1, share)
          .filter(({ movable }) => movable)
          .map(({ user }) => user),
      );
    expect([users(0.1).size, users(0.5).size]).toEqual([4, 20]);
    expect([...users(0.1)].filter((user) => !users(0.5).has(user))).toEqual([]);
  });
});
