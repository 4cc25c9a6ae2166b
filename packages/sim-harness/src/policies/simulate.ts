import { jobsOf } from '../scenario/jobs.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { type Broker, BrokeredGrid } from './brokered-grid.ts';
import { central, hierarchical, isolated, leastLoaded, race, random } from './brokers.ts';
import { centralLate } from './central-late.ts';
import { Federation } from './federation.ts';
import type { Policy } from './names.ts';
import { Replay } from './replay.ts';

const BROKERS: Record<Exclude<Policy, 'intertie'>, (grid: BrokeredGrid) => Broker> = {
  isolated,
  random,
  'least-loaded': leastLoaded,
  central,
  hierarchical,
  race,
  'central-late': centralLate,
};

export interface RunOptions {
  policy: Policy;
  seed: number;
  /** Replaces each site's own share of users who take part. */
  forwardable?: number;
  onProgress?(label: string, jobs: number, total: number): void;
}

export function simulate(scenario: Scenario, { policy, seed, forwardable, onProgress }: RunOptions): Replay {
  const replay = new Replay(scenario, jobsOf(scenario, seed, forwardable), seed);
  const world = policy === 'intertie' ? new Federation(replay) : new BrokeredGrid(replay, BROKERS[policy]);
  replay.run(
    (job) => world.submit(job),
    (jobs) => onProgress?.(policy, jobs, replay.jobs.length),
  );
  return replay;
}
