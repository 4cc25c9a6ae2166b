import { POLICIES, type Policy } from '../policies/names.ts';
import { type RunOptions, simulate } from '../policies/simulate.ts';
import type { Replay } from '../replay/replay.ts';
import type { Scenario } from '../scenario/model.ts';
import { timingsOf } from './job-stats.ts';
import { type Group, type RunReport, reportOn } from './run-report.ts';

const SHARES_TAKING_PART = [0.1, 0.5, 1];

export interface Participation {
  /** The share of each site's users who take part. */
  share: number;
  takingPart: Group;
  notTakingPart: Group;
}

export interface Comparison {
  scenario: string;
  seed: number;
  notes: string[];
  policies: RunReport[];
  /** Participation is measured under `intertie`, and is empty if that was not among the policies. */
  participation: Participation[];
}

/** Runs one policy, and measures it against every site running alone. */
export function runStudy(scenario: Scenario, options: RunOptions): { report: RunReport; replay: Replay } {
  const replay = simulate(scenario, options);
  const alone =
    options.policy === 'isolated' ? replay : simulate(scenario, { ...options, policy: 'isolated' });
  return { replay, report: reportOn(replay, options.policy, timingsOf(alone)) };
}

export function compareStudy(
  scenario: Scenario,
  options: Omit<RunOptions, 'policy' | 'forwardable'>,
  policies: readonly Policy[] = Object.keys(POLICIES) as Policy[],
): Comparison {
  const alone = timingsOf(simulate(scenario, { ...options, policy: 'isolated' }));
  const report = (policy: Policy, forwardable?: number): RunReport =>
    reportOn(simulate(scenario, { ...options, policy, forwardable }), policy, alone);
  const reports = policies.map((policy) => report(policy));

  const ours = reports.find(({ policy }) => policy === 'intertie');
  const participation = (ours ? SHARES_TAKING_PART : []).map((share) => {
    const known = scenario.sites.every(({ forwardable }) => forwardable === share) ? ours : undefined;
    const { takingPart, notTakingPart } = known ?? report('intertie', share);
    return { share, takingPart, notTakingPart };
  });
  const { name, notes } = scenario;
  return { scenario: name, seed: options.seed, notes, policies: reports, participation };
}
