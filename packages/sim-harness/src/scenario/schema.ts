import { setting } from '@intertie/common';
import { DAY_MS, HOUR_MS } from '@intertie/core';
import { LIMITS, nameSchema } from '@intertie/protocol';
import * as z from 'zod';

export const MAX_SITES = 1_000;

const { count, number, oneOf } = setting;
const moment = setting.duration(0, 36_500 * DAY_MS);
const share = number(0, 1);
const load = number(0.01, 2);

const network = z.strictObject({
  latency: setting.duration(0, 10_000).prefault('50ms'),
  advert_interval: setting.duration(100, DAY_MS).prefault('60s'),
  start_delay: setting.duration(0, DAY_MS).prefault('30s'),
  lease: setting.duration(LIMITS.minLeaseMs, LIMITS.durationMs).prefault('10m'),
  overflow_after: moment.prefault('1h'),
});

const workload = z.strictObject({
  length: setting.duration(HOUR_MS, 3_650 * DAY_MS).prefault('28d'),
  load: load.default(0.7),
  users: count(1, 100_000).default(40),
  seed: count(0, 2 ** 32).default(1),
  like: nameSchema.optional(),
});

const sweep = z.strictObject({
  tasks: count(1, 1_000_000),
  runtime: setting.duration(1_000, LIMITS.durationMs).prefault('10m'),
  at: moment.prefault('0s'),
});
const datasets = z.strictObject({ count: count(1, 100_000).default(1), size: setting.size() });
const chance = number(0.000001, 0.999999);
const mtbf = setting.duration(60_000, 365_000 * DAY_MS);

const columns = z.preprocess(
  (value) => (typeof value === 'string' ? value.split(/[,|]/) : value),
  z
    .array(z.string(), 'must be a list of names, as in "JobID,Submit,Elapsed,NCPUS"')
    .min(2, 'must name every column'),
);

const siteFields = z.strictObject({
  name: z.string('must be set, in quotes').pipe(nameSchema),
  count: count(1, MAX_SITES).optional(),
  cpus: count(1, LIMITS.cpus).optional(),
  load: load.optional(),
  speed: number(0.01, 100).default(1),
  bandwidth: setting.size().prefault('100M'),
  cache: setting.size().prefault('500G'),
  plans_on: oneOf(['limits', 'predictions']).default('limits'),
  group: nameSchema.optional(),

  trace: z.string('must be a path, in quotes').min(1, 'must be a path').optional(),
  columns: columns.optional(),
  from: moment.optional(),
  length: moment.optional(),
  default_time: setting.duration(1_000, LIMITS.durationMs).optional(),
  split: oneOf(['partition']).optional(),
  workload: workload.optional(),
  sweep: sweep.optional(),

  forwardable: share.default(1),
  input_size: setting.size().optional(),
  datasets: datasets.optional(),
  deadline: z.tuple([number(1, 1_000), number(1, 1_000)], 'must be two numbers, as in [1, 4]').optional(),
  objective: oneOf(['time', 'reliability']).default('time'),
  verify: chance.optional(),

  takes_guests: z.boolean('must be true or false, without quotes').default(true),
  node_cpus: count(1, LIMITS.cpus).optional(),
  node_mtbf: mtbf.optional(),
  declared_mtbf: mtbf.optional(),
  colludes: z.boolean('must be true or false, without quotes').default(false),
  behaviour: oneOf(['honest', 'black-hole', 'lying']).default('honest'),
  failure_rate: share.default(0),
  wrong_results: share.default(0),
  slowdown: number(1, 100).default(1),
  breaks_at: moment.optional(),
  repaired_at: moment.optional(),
  joins_at: moment.optional(),
  leaves_at: moment.optional(),
});

export type SiteSettings = z.output<typeof siteFields>;

function contradiction(site: SiteSettings): string | undefined {
  const forTraces = (['columns', 'from', 'length', 'default_time', 'split', 'load'] as const).find(
    (key) => site[key] !== undefined,
  );
  const sources = (['trace', 'workload', 'sweep'] as const).filter((key) => site[key] !== undefined);
  if (sources.length > 1) return `has both a ${sources[0]} and a ${sources[1]}. Keep one`;
  if (site.count !== undefined && site.trace !== undefined)
    return 'has a count, which cannot go with a trace. Give each site its own part of the log';
  if (site.trace === undefined && forTraces) return `has ${forTraces}, which needs a trace`;
  if (site.cpus !== undefined && site.load !== undefined) return 'has both cpus and load. Keep one';
  if (site.split && site.load === undefined)
    return 'is split, so it needs a load to size its parts by, as in load = 0.7';
  if (site.cpus === undefined && site.load === undefined)
    return 'needs cpus, or a trace and a load to size it by';
  if ((site.repaired_at ?? Number.POSITIVE_INFINITY) <= (site.breaks_at ?? 0))
    return 'is repaired before it breaks';
  return undefined;
}

const site = siteFields.superRefine((settings, context) => {
  const problem = contradiction(settings);
  if (problem) context.addIssue(`(${settings.name}) ${problem}`);
});

export const scenarioSchema = z.strictObject({
  network: network.prefault({}),
  site: z
    .array(site, 'must be given once for each site, as [[site]]')
    .min(1)
    .max(MAX_SITES, `may come at most ${MAX_SITES} times`),
});

export type NetworkSettings = z.output<typeof network>;
