import { describe, expect, test } from 'vitest';
import { attemptsCsv } from '../report/attempts-csv.ts';
import { reportPage } from '../report/page.ts';
import { compareStudy, runStudy } from '../report/studies.ts';
import { waitTable } from '../report/tables.ts';
import { scenarioOf } from '../testing/files.ts';
import { POLICIES } from './names.ts';
import { simulate } from './simulate.ts';

const ALL = Object.keys(POLICIES);
const BUSY = 'cpus = 16\nworkload = { length = "3d", load = 0.9 }';

/** "site start" for each attempt of a's last job, to the second. */
async function lastJob(policy, sites, network) {
  const { jobs, attempts } = simulate(await scenarioOf(sites, network), { policy, seed: 1 });
  const job = jobs.findLast(({ home }) => home.name === 'a');
  return attempts
    .filter((attempt) => attempt.job === job)
    .map(({ site, startMs }) => `${site.name} ${Math.floor(startMs / 1000)}`);
}

describe('where a blocked job starts', () => {
  // Home is busy to 5000. b asked for longer than c, but is free at 2000, and c only at 3000.
  const sites = {
    a: [
      'cpus = 1\ngroup = "near"',
      [
        [0, 5000, 1, 5000],
        [100, 10, 1, 10],
      ],
    ],
    b: ['cpus = 1', [[0, 2000, 1, 9000]]],
    c: ['cpus = 1\ngroup = "near"', [[0, 3000, 1, 3000]]],
  };

  test.each([
    ['isolated', 'a 5000'],
    ['central', 'c 3000'],
    ['hierarchical', 'c 3000'],
    ['race', 'b 2000'],
    ['central-late', 'b 2000'],
  ])('under %s: %s', async (policy, expected) => expect(await lastJob(policy, sites)).toEqual([expected]));

  test('under intertie: in the first gap, after the start delay', async () => {
    expect(await lastJob('intertie', sites)).toEqual(['b 2030']);
  });

  test.each(['central', 'central-late', 'intertie'])(
    'under %s: at home, if its input would take longer than the wait',
    async (policy) => {
      const heavy = {
        a: [
          'cpus = 1\ninput_size = "100G"\nbandwidth = "1M"',
          [
            [0, 60, 1, 60],
            [1, 10, 1, 10],
          ],
        ],
        b: ['cpus = 1'],
      };
      expect(await lastJob(policy, heavy)).toEqual(['a 60']);
    },
  );

  test('hierarchical overflows only past its threshold', async () => {
    const withIdle = { ...sites, b: ['cpus = 1'] };
    expect(await lastJob('hierarchical', withIdle)).toEqual(['c 3000']);
    expect(await lastJob('hierarchical', withIdle, 'overflow_after = "10m"')).toEqual(['b 100']);
  });

  test('least-loaded goes by the last advert, so a burst all goes one way', async () => {
    const burst = {
      a: [
        'cpus = 1',
        [
          [0, 500, 1, 500],
          [200, 900, 1, 900],
          [200, 10, 1, 10],
        ],
      ],
      b: ['cpus = 1'],
    };
    expect(await lastJob('least-loaded', burst)).toEqual(['b 1100']);
  });
});

describe.each(ALL)('under %s', (policy) => {
  const troubled = {
    a: [`${BUSY}\nforwardable = 0.5\ninput_size = "1G"\nfailure_rate = 0.05`],
    b: [`${BUSY}\nspeed = 2\nbehaviour = "lying"`],
    hole: ['cpus = 8\nbehaviour = "black-hole"'],
    away: ['cpus = 16\nleaves_at = "1d"\njoins_at = "2d"'],
  };

  test('each job succeeds once, no site is over its capacity, and only those who take part move', async () => {
    const { jobs, attempts, scenario } = simulate(await scenarioOf(troubled), { policy, seed: 1 });
    const accepted = attempts.filter(({ outcome }) => outcome === 'succeeded');
    expect(accepted.map(({ job }) => job.number).sort((a, b) => a - b)).toEqual(
      jobs.map(({ number }) => number),
    );
    expect(
      accepted.filter(
        ({ job, site, startMs, endMs }) =>
          startMs < job.submitMs || endMs - startMs !== job.runtimeMs / site.speed,
      ),
    ).toEqual([]);
    expect(attempts.filter(({ job, site }) => !job.movable && site !== job.home)).toEqual([]);
    for (const site of scenario.sites) {
      const changes = attempts
        .filter((attempt) => attempt.site === site)
        .flatMap(({ job, heldMs, endMs }) => [
          [heldMs, job.cpus],
          [endMs, -job.cpus],
        ]);
      let used = 0;
      for (const [, cpus] of changes.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
        used += cpus;
        expect(used).toBeLessThanOrEqual(site.cpus);
      }
    }
  });

  test('the same seed gives the same attempts file', async () => {
    const csv = async (seed) =>
      [...attemptsCsv(simulate(await scenarioOf(troubled), { policy, seed }))].join('');
    expect(await csv(1)).toBe(await csv(1));
    expect(await csv(1)).not.toBe(await csv(2));
  });
});

describe('gateways', () => {
  test('leave the schedule of a site that is alone as its batch system makes it', async () => {
    const scenario = await scenarioOf({ a: [BUSY] });
    const csv = (policy) => [...attemptsCsv(simulate(scenario, { policy, seed: 1 }))].sort();
    expect(csv('intertie')).toEqual(csv('isolated'));
  });

  test('know nothing of a runtime before its task ends', async () => {
    const scenario = await scenarioOf({ a: [BUSY], b: [BUSY] });
    const startsBefore = (atMs) =>
      simulate(scenario, { policy: 'intertie', seed: 1 })
        .attempts.filter(({ heldMs }) => heldMs < atMs)
        .map(({ job, site, startMs }) => [job.number, site.name, startMs]);
    const HALF_WAY_MS = 36 * 3_600_000;
    const before = startsBefore(HALF_WAY_MS);
    const unfinished = simulate(scenario, { policy: 'intertie', seed: 1 }).attempts.filter(
      ({ endMs }) => endMs > HALF_WAY_MS,
    );
    for (const { job } of unfinished)
      Object.assign(
        job.home.jobs.find(({ id }) => id === job.id),
        { runtimeMs: job.limitMs },
      );
    expect(before.length).toBeGreaterThan(50);
    expect(startsBefore(HALF_WAY_MS)).toEqual(before);
  });

  test('place a task again when its host leaves for longer than a lease', async () => {
    const sites = {
      a: [
        'cpus = 1',
        [
          [0, 2000, 1, 2000],
          [1, 9000, 1, 9000],
        ],
      ],
      b: ['cpus = 1\nleaves_at = "100s"'],
    };
    expect(await lastJob('intertie', sites)).toEqual([expect.stringMatching(/^b /), 'a 2000']);
  });
});

test('a site slows down, and returns wrong results, only while it is broken', async () => {
  const jobs = [0, 1000, 2000].map((submit) => [submit, 100, 1, 100]);
  const scenario = await scenarioOf({
    a: ['cpus = 1\nslowdown = 3\nwrong_results = 1\nbreaks_at = "500s"\nrepaired_at = "1500s"', jobs],
  });
  const { attempts } = simulate(scenario, { policy: 'intertie', seed: 1 });
  expect(attempts.map(({ startMs, endMs, wrong }) => [endMs - startMs, wrong])).toEqual([
    [100_000, false],
    [300_000, true],
    [100_000, false],
  ]);
});

describe('the report', () => {
  // The second job waits 100 s at home, unless it moves.
  const sites = {
    a: [
      'cpus = 2\ndeadline = [1.5, 1.5]',
      [
        [0, 200, 2, 200],
        [100, 100, 1, 100],
        [400, 5, 1, 5],
      ],
    ],
    b: ['cpus = 2'],
  };

  test('has the figures that can be worked out by hand', async () => {
    const { report, replay } = runStudy(await scenarioOf(sites), { policy: 'central', seed: 1 });
    expect(report).toMatchObject({
      ...{ jobs: 3, failed: 0, forwarded: 1, deadlinesMet: 1, utilisation: 0.3125, waitSeconds: { max: 0 } },
      alone: {
        waitSeconds: { mean: 33.333, median: 0, p99: 100, max: 100 },
        boundedSlowdown: { mean: 1.333, max: 2 },
        turnaroundSeconds: { mean: 135 },
        weightedWaitSeconds: 19.802,
        deadlinesMet: 0.6667,
      },
      sites: [{ receivedCpuHours: 0.028, givenCpuHours: 0 }, { givenCpuHours: 0.028 }],
      widths: [
        { cpus: '1', jobs: 2 },
        { cpus: '2-7', jobs: 1 },
      ],
    });
    expect([...attemptsCsv(replay)].slice(0, 3)).toEqual([
      'home,job,attempt,site,submit,start,end,cpus,outcome\n',
      'a,1,1,a,0,0,200,2,succeeded\n',
      'a,2,1,b,100,100,200,1,succeeded\n',
    ]);
  });

  test('has no times, rather than times of zero, where no job succeeded', async () => {
    const scenario = await scenarioOf({ a: ['cpus = 1\nbehaviour = "black-hole"', [[0, 10, 1, 10]]] });
    const { report } = runStudy(scenario, { policy: 'intertie', seed: 1, forecasts: true });
    const none = { mean: null, median: null, p99: null, max: null };
    const times = {
      waitSeconds: none,
      boundedSlowdown: none,
      turnaroundSeconds: none,
      weightedWaitSeconds: null,
    };
    expect(report).toMatchObject({
      ...times,
      failed: 1,
      alone: times,
      notTakingPart: times,
      forecasts: null,
      waitCurve: [],
    });
    expect(waitTable([report]).rows).toEqual([['intertie', ...Array(8).fill('-'), '1']]);
    expect(reportPage(compareStudy(scenario, { seed: 1 }))).not.toMatch(/NaN|>0 s</);
  });

  test.each([{ policy: 'central' }, { policy: 'intertie', without: 'prefetch' }])(
    'counts the CPUs that wait for an input as wasted, under $policy',
    async (options) => {
      const staged = {
        a: [
          'cpus = 1\ninput_size = "1G"\nbandwidth = "1M"',
          [
            [0, 90_000, 1, 90_000],
            [1, 10, 1, 10],
          ],
        ],
        b: ['cpus = 1'],
      };
      const { report } = runStudy(await scenarioOf(staged, 'start_delay = "0s"'), { ...options, seed: 1 });
      expect(report.forwarded).toBe(1);
      expect(report.wastedCpuHours).toBeCloseTo(report.traffic.fileBytes / 2 ** 20 / 3600, 2);
    },
  );

  test("fails a black hole's own jobs under every policy that leaves them there, and says so", async () => {
    const hole = await scenarioOf({
      a: ['cpus = 1\nbehaviour = "black-hole"', [[0, 10, 1, 10]]],
      b: ['cpus = 1'],
    });
    const comparison = compareStudy(hole, { seed: 1 }, ['central', 'race', 'central-late', 'intertie']);
    expect(comparison.policies.map(({ failed }) => failed)).toEqual([1, 1, 1, 1]);
    expect(reportPage(comparison)).toMatch('There are no waits to compare. Failed jobs are left out: 1');
  });

  test('is one page that loads nothing, and keeps names as text', async () => {
    const comparison = compareStudy(
      { ...(await scenarioOf(sites)), name: '<script>x</script>' },
      { seed: 1 },
    );
    expect(comparison.policies.map(({ policy }) => policy)).toEqual(ALL);
    expect(comparison.participation.map(({ share }) => share)).toEqual([0.1, 0.5, 1]);
    expect(reportPage(comparison)).not.toMatch(/<script|https?:|src=|NaN|undefined|Infinity/);
  });
});
