import { expect, test } from 'vitest';
import { runStudy } from '../report/studies.ts';
import { scenarioOf } from '../testing/files.ts';

const GiB = 2 ** 30;
/** A gibibyte crosses in 1,024 s. */
const DATA = 'cpus = 1\nbandwidth = "1M"\ndatasets = { count = 2, size = "1G" }';

/** Runs ten-second jobs of these users, two hours apart, while home's one CPU is busy for `busy` seconds. */
async function reportOf({ users, busy = 900_000, partner = '' }, options) {
  const jobs = users.map((user, at) => [1 + 7_200 * at, 10, 1, 10, user]);
  const sites = { a: [DATA, [[0, busy, 1, busy, 1], ...jobs]], b: [`cpus = 1\n${partner}`] };
  return runStudy(await scenarioOf(sites, 'start_delay = "0s"'), { policy: 'intertie', seed: 1, ...options })
    .report;
}

test.each(['central', 'intertie'])(
  'under %s a data set crosses once, unless the cache is too small to keep it',
  async (policy) => {
    const copies = async (partner) =>
      (await reportOf({ users: [2, 3, 2, 3], partner }, { policy })).traffic.fileBytes / GiB;
    expect([await copies(''), await copies('cache = "1G"')]).toEqual([2, 4]);
  },
);

test('weighing the transfer keeps a short job at a home that is soon free', async () => {
  const scenario = { users: [2], busy: 60 };
  const [weighed, blind] = [await reportOf(scenario), await reportOf(scenario, { without: 'transfer-cost' })];
  expect([weighed.traffic.fileBytes, blind.traffic.fileBytes]).toEqual([0, GiB]);
  expect([weighed.waitSeconds.max, blind.waitSeconds.max].map(Math.round)).toEqual([59, 1_024]);
});

test('prefetching leaves the CPUs of a host free while the data crosses', async () => {
  const scenario = { users: [2] };
  const reports = [await reportOf(scenario), await reportOf(scenario, { without: 'prefetch' })];
  expect(reports.map(({ forwarded }) => forwarded)).toEqual([1, 1]);
  expect(reports[0].wastedCpuHours).toBeCloseTo(0, 2);
  expect(reports[1].wastedCpuHours).toBeCloseTo(1_024 / 3_600, 2);
});
