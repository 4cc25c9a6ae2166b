// Waits, runtime predictions and forecasts, on public job logs.
import type { PredictionReport, RunReport } from '@intertie/sim-harness';
import { reference, referenceText, trace, traceLine, withLogs } from './support/public-logs.ts';
import { type Figure, record } from './support/record.ts';
import { meanWait, overSeeds, replay, replayText, sim, withScenario } from './support/simulator.ts';

const MAX_WAITS = { 'mixed-5': 1_100, 'ctc-11': 1_200, 'kth-11': 520 };
const PARTS = ['prediction', 'gossiped-estimates', 'adaptation', 'draw', 'late-binding'];

// The accuracy of plain weighted neighbours, and the bounded slowdown of EASY++ in the pyss simulator.
const LOGS: Record<string, { accuracy: number; cpus?: number; slowdown?: number }> = {
  'KTH-SP2-1996-2.1-cln': { accuracy: 0.604, cpus: 100, slowdown: 62.8 },
  'CTC-SP2-1996-3.1-cln': { accuracy: 0.613, cpus: 338, slowdown: 26.5 },
  'SDSC-BLUE-2000-4.2-cln': { accuracy: 0.646, cpus: 1152, slowdown: 16.8 },
  'HPC2N-2002-2.2-cln': { accuracy: 0.631 },
  'DAS2-fs1-2003-1': { accuracy: 0.746 },
  'LCG-2005': { accuracy: 0.596 },
  'NASA-iPSC-1993-3.1-cln': { accuracy: 0.588 },
};

// Each loss of our forecasts is divided by that of a naive forecast.
const FORECAST_LOSSES = [
  ["pinball, of the requests'", 'pinball', 'pinballOfRequests'],
  ["pinball, of the planned ends'", 'pinball', 'pinballOfPlans'],
  ["Brier, of a constant's", 'brier', 'brierOfConstant'],
] as const;

const meanTurnaround = (report: RunReport): number => report.turnaroundSeconds.mean ?? Number.NaN;
const offersPerJob = ({ traffic, jobs }: RunReport): number => traffic.offers / jobs;
const ratio = (part: Figure, whole: Figure): number => (part ?? Number.NaN) / (whole ?? Number.NaN);

/** Above zero if some site waits longer than alone by more than a tenth, and by more than two minutes. */
function worstExcess({ sites }: RunReport): number {
  return Math.max(
    ...sites.map((site) => meanWait(site) - Math.max(1.1 * meanWait(site.alone), meanWait(site.alone) + 120)),
  );
}

export const waits = withLogs(async () => {
  const longest = (all: RunReport): number => ratio(all.waitSeconds.max, all.alone.waitSeconds.max);
  const weighted = (all: RunReport): number => ratio(all.weightedWaitSeconds, all.alone.weightedWaitSeconds);
  for (const [name, atMost] of Object.entries(MAX_WAITS)) {
    const medians = await overSeeds(reference(name));
    medians.record(`${name} mean wait`, meanWait, { atMost });
    medians.record(`${name} widest jobs' mean wait`, ({ widths }) => meanWait(widths.at(-1)));
    medians.record(`${name} worst site, seconds over its bound`, worstExcess, { atMost: 0 });
    medians.record(`${name} longest wait, of that alone`, longest, { atMost: 1.1 });
    medians.record(`${name} weighted wait, of that alone`, weighted, { atMost: 0.5 });
    medians.record(`${name} offers for each job`, offersPerJob, { atMost: 2 });
  }
});

export const speeds = withLogs(async () => {
  const scenario = reference('uneven-5');
  const baseline = async (policy: string): Promise<number> =>
    meanTurnaround((await replay(scenario, '--policy', policy)).report);
  const ours = (await overSeeds(scenario)).of(meanTurnaround);
  const unlearned = (await overSeeds(scenario, '--without', 'adaptation')).of(meanTurnaround);
  record('mean turnaround', ours);
  record('without adaptation', unlearned, { atLeast: ours / 0.97 });
  for (const policy of ['central', 'race']) record(policy, await baseline(policy), { atLeast: ours });
  record('central-late', await baseline('central-late'));
});

export const runtimes = withLogs(async () => {
  for (const [log, { accuracy, cpus, slowdown }] of Object.entries(LOGS)) {
    const { report } = await sim<PredictionReport>('predict', trace(log));
    record(`${log} accuracy`, report.accuracy, { atLeast: accuracy });
    if (!cpus) continue;
    const site = `[[site]]\nname = "alone"\ncpus = ${cpus}\nplans_on = "predictions"\n${traceLine(log)}`;
    record(`${log} slowdown`, (await replayText(site)).report.boundedSlowdown.mean, { atMost: slowdown });
  }
});

export const forecasts = withLogs(async () => {
  for (const name of Object.keys(MAX_WAITS)) {
    const toml = referenceText(name).replaceAll('[[site]]', '[[site]]\ndeadline = [1, 4]');
    const ours = await withScenario(toml, (path) => overSeeds(path, '--forecasts'));
    const central = await withScenario(toml, (path) => overSeeds(path, '--policy', 'central'));
    ours.record(`${name} bound held`, (all) => all.forecasts?.boundHeld, { atLeast: 0.87, atMost: 0.95 });
    for (const [label, loss, baseline] of FORECAST_LOSSES) {
      const share = ours.of(({ forecasts }) => ratio(forecasts?.[loss], forecasts?.[baseline]));
      record(`${name} ${label}`, share, { atMost: 0.8 });
    }
    const metByCentral = central.of((all) => all.deadlinesMet);
    record(`${name} deadlines met by central`, metByCentral);
    ours.record(`${name} deadlines met`, (all) => all.deadlinesMet, { atLeast: metByCentral - 0.005 });
  }
});

/** What each part of the placement is worth, found by switching it off. */
export const parts = withLogs(async () => {
  for (const part of PARTS) {
    const even = await overSeeds(reference('kth-11'), '--without', part);
    const { report: uneven } = await replay(reference('uneven-5'), '--without', part);
    even.record(`kth-11 mean wait without ${part}`, meanWait);
    even.record(`kth-11 offers for each job without ${part}`, offersPerJob);
    record(`uneven-5 mean turnaround without ${part}`, meanTurnaround(uneven));
  }
});
