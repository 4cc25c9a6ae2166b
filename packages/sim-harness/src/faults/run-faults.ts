import type { Bug } from './faulty-site.ts';
import { runPhases } from './phases.ts';
import { Simulation } from './simulation.ts';

/** A run stops after this many failing seeds, which are enough to show whether they share a cause. */
const MAX_FAILURES = 10;

export interface FaultReport {
  firstSeed: number;
  /** The number of seeds run, which is fewer than were asked for if the run stopped at too many failures. */
  seeds: number;
  failures: { seed: number; violations: string[] }[];
  /** How often each fault and each ending came up. */
  covered: Record<string, number>;
}

export function runFaults(
  firstSeed: number,
  seeds: number,
  options: { bug?: Bug; onProgress?(done: number): void } = {},
): FaultReport {
  const report: FaultReport = { firstSeed, seeds: 0, failures: [], covered: {} };
  while (report.seeds < seeds && report.failures.length < MAX_FAILURES) {
    const seed = firstSeed + report.seeds++;
    const violations = violationsIn(new Simulation(seed, report.covered, options.bug));
    if (violations.length > 0) report.failures.push({ seed, violations });
    options.onProgress?.(report.seeds);
  }
  return report;
}

function violationsIn(simulation: Simulation): string[] {
  try {
    return runPhases(simulation);
  } catch (error) {
    return [...simulation.checker.violations, `a gateway threw: ${(error as Error).stack}`];
  }
}
