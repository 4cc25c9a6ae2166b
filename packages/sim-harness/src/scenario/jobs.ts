import { LIMITS } from '@intertie/protocol';
import { randomLogNormal } from 'd3-random';
import { hashOf, logUniform, seedFor, uniformFor } from '../util/seeds.ts';
import type { CacheItem } from '../world/file-cache.ts';
import type { Scenario, Site } from './model.ts';
import type { ReplayedJob } from './usable-rows.ts';

const INPUT_SPREAD = 1;

export interface Job extends ReplayedJob {
  /** The job's position among all the scenario's jobs, in order of submission. */
  number: number;
  home: Site;
  /** Whether the job's user submits through the gateway. */
  movable: boolean;
  inputBytes: number;
  /** The data set that it shares with other jobs of its site. */
  dataset: CacheItem | undefined;
  /** The deadline is counted from the job's submission. */
  deadlineMs: number | undefined;
}

/** All the jobs of one run. `forwardable` replaces each site's own share of users who take part. */
export function jobsOf({ sites }: Scenario, seed: number, forwardable?: number): Job[] {
  const jobs = sites.flatMap((home) => {
    const takingPart = participants(home, seed, forwardable ?? home.forwardable);
    const inputFactor = randomLogNormal.source(uniformFor(seed, `inputs/${home.name}`))(0, INPUT_SPREAD);
    const urgency = uniformFor(seed, `deadlines/${home.name}`);
    const datasetOf = datasetsByUser(home);
    return home.jobs.map((job): Job => {
      const inputBytes = home.input_size
        ? Math.min(Math.ceil(home.input_size * inputFactor()), LIMITS.fileSetBytes)
        : 0;
      const deadlineMs =
        home.deadline &&
        Math.min(Math.ceil(job.runtimeMs * logUniform(...home.deadline, urgency)), LIMITS.durationMs);
      return {
        number: 0,
        home,
        ...job,
        movable: takingPart.has(job.user),
        inputBytes,
        dataset: datasetOf.get(job.user),
        deadlineMs,
      };
    });
  });
  jobs.sort((a, b) => a.submitMs - b.submitMs);
  for (const [number, job] of jobs.entries()) job.number = number;
  return jobs;
}

/** The site's users take its data sets in turn, in the order of their first jobs. */
function datasetsByUser({ name, jobs, datasets }: Site): Map<string, CacheItem> {
  if (!datasets?.size) return new Map();
  const users = [...new Set(jobs.map(({ user }) => user))];
  const bytes = Math.min(datasets.size, LIMITS.fileSetBytes);
  return new Map(users.map((user, at) => [user, { id: hashOf(`${name}/${at % datasets.count}`), bytes }]));
}

/** Users are ranked once for each seed, so those who take part at 10% still do at 50%. */
function participants({ name, jobs }: Site, seed: number, share: number): Set<string> {
  const ranked = [...new Set(jobs.map(({ user }) => user))]
    .map((user) => ({ user, rank: seedFor(seed, `users/${name}/${user}`) }))
    .sort((a, b) => a.rank - b.rank);
  return new Set(ranked.slice(0, Math.round(share * ranked.length)).map(({ user }) => user));
}
