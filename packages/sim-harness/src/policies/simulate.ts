import { type Broker, BrokeredGrid } from '../baselines/brokered-grid.ts';
import { central, hierarchical, isolated, leastLoaded, race, random } from '../baselines/brokers.ts';
import { centralLate } from '../baselines/central-late.ts';
import { Federation } from '../federation/federation.ts';
import { Replay } from '../replay/replay.ts';
import { jobsOf } from '../scenario/jobs.ts';
import type { Scenario } from '../scenario/model.ts';
import { strategiesWithout } from './ablations.ts';
import type { Part, Policy } from './names.ts';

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
  /** A part of the gateways' placement to switch off. */
  without?: Part;
  /** Score what the gateways would have told their users. The run then takes about twice as long. */
  forecasts?: boolean;
  onProgress?(label: string, jobs: number, total: number): void;
}

export function simulate(
  scenario: Scenario,
  { policy, seed, forwardable, without, forecasts, onProgress }: RunOptions,
): Replay {
  const jobs = jobsOf(scenario, seed, forwardable);
  const unset = (): Float64Array => new Float64Array(jobs.length).fill(Number.NaN);
  const estimates =
    forecasts && policy === 'intertie'
      ? { lateMs: unset(), deadlineChance: unset(), quotedMs: unset() }
      : undefined;
  const replay = new Replay(scenario, jobs, seed, estimates);
  const world =
    policy === 'intertie'
      ? new Federation(replay, strategiesWithout(without))
      : new BrokeredGrid(replay, BROKERS[policy]);
  replay.run(
    (job) => world.submit(job),
    (done) => onProgress?.(policy, done, jobs.length),
  );
  if (world instanceof Federation) world.network.close();
  return replay;
}
