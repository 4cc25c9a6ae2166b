// Waits, runtime predictions and forecasts, on public job logs.
import type { PredictionReport, RunReport } from '@intertie/sim-harness';
import {
  meanWait,
  overSeeds,
  reference,
  referenceText,
  replay,
  replayText,
  sim,
  trace,
  traceLine,
  withLogs,
  withScenario,
} from './support/simulator.ts';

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

const meanTurnaround = (report: RunReport): number => report.turnaroundSeconds.mean ?? Number.NaN;

/** Above zero if some site waits longer than alone by more than a tenth, and by more than two minutes. */
function worstExcess({ sites }: RunReport): number {
  return Math.max(
    ...sites.map((site) => meanWait(site) - Math.max(1.1 * meanWait(site.alone), meanWait(site.alone) + 120)),
  );
}

export const waits = withLogs(async (figures) => {
  for (const [name, atMost] of Object.entries(MAX_WAITS)) {
    const median = await overSeeds(reference(name));
    const ofAlone = (figure: (group: RunReport['alone']) => number | null): number =>
      median((report) => (figure(report) ?? Number.NaN) / (figure(report.alone) ?? Number.NaN));
    figures.add(`${name} mean wait`, median(meanWait), { atMost });
    figures.add(
      `${name} widest jobs' mean wait`,
      median(({ widths }) => meanWait(widths.at(-1))),
    );
    figures.add(`${name} worst site, seconds over its bound`, median(worstExcess), { atMost: 0 });
    figures.add(
      `${name} longest wait, of that alone`,
      ofAlone(({ waitSeconds }) => waitSeconds.max),
      { atMost: 1.1 },
    );
    figures.add(
      `${name} weighted wait, of that alone`,
      ofAlone((all) => all.weightedWaitSeconds),
      { atMost: 0.5 },
    );
    figures.add(
      `${name} offers for each job`,
      median(({ traffic, jobs }) => traffic.offers / jobs),
      { atMost: 2 },
    );
  }
});

export const speeds = withLogs(async (figures) => {
  const scenario = reference('uneven-5');
  const rival = async (policy: string): Promise<number> =>
    meanTurnaround((await replay(scenario, '--policy', policy)).report);
  const ours = (await overSeeds(scenario))(meanTurnaround);
  const unlearned = (await overSeeds(scenario, '--without', 'adaptation'))(meanTurnaround);
  figures.add('mean turnaround', ours);
  figures.add('without adaptation', unlearned, { atLeast: ours / 0.97 });
  for (const policy of ['central', 'race']) figures.add(policy, await rival(policy), { atLeast: ours });
  figures.add('central-late', await rival('central-late'));
});

export const runtimes = withLogs(async (figures) => {
  for (const [log, { accuracy, cpus, slowdown }] of Object.entries(LOGS)) {
    figures.add(`${log} accuracy`, (await sim<PredictionReport>('predict', trace(log))).report.accuracy, {
      atLeast: accuracy,
    });
    if (!cpus) continue;
    const site = `[[site]]\nname = "alone"\ncpus = ${cpus}\nplans_on = "predictions"\n${traceLine(log)}`;
    figures.add(`${log} slowdown`, (await replayText(site)).report.boundedSlowdown.mean ?? Number.NaN, {
      atMost: slowdown,
    });
  }
});

export const forecasts = withLogs(async (figures) => {
  for (const name of Object.keys(MAX_WAITS)) {
    await withScenario(
      referenceText(name).replaceAll('[[site]]', '[[site]]\ndeadline = [1, 4]'),
      async (path) => {
        const median = await overSeeds(path, '--forecasts');
        const score = (figure: (scores: NonNullable<RunReport['forecasts']>) => number | null): number =>
          median(({ forecasts }) => forecasts && figure(forecasts));
        const central = (await overSeeds(path, '--policy', 'central'))(({ deadlinesMet }) => deadlinesMet);
        figures.add(
          `${name} bound held`,
          score(({ boundHeld }) => boundHeld),
          { atLeast: 0.87, atMost: 0.95 },
        );
        figures.add(
          `${name} pinball, of the requests'`,
          score((all) => all.pinball / all.pinballOfRequests),
          { atMost: 0.8 },
        );
        figures.add(
          `${name} pinball, of the planned ends'`,
          score((all) => all.pinball / all.pinballOfPlans),
          { atMost: 0.8 },
        );
        figures.add(
          `${name} Brier, of a constant's`,
          score((all) => (all.brier ?? Number.NaN) / (all.brierOfConstant ?? Number.NaN)),
          { atMost: 0.8 },
        );
        figures.add(`${name} deadlines met by central`, central);
        figures.add(
          `${name} deadlines met`,
          median(({ deadlinesMet }) => deadlinesMet),
          { atLeast: central - 0.005 },
        );
      },
    );
  }
});

export const parts = withLogs(async (figures) => {
  for (const part of PARTS) {
    const even = await overSeeds(reference('kth-11'), '--without', part);
    const { report: uneven } = await replay(reference('uneven-5'), '--without', part);
    figures.add(`kth-11 mean wait without ${part}`, even(meanWait));
    figures.add(
      `kth-11 offers for each job without ${part}`,
      even(({ traffic, jobs }) => traffic.offers / jobs),
    );
    figures.add(`uneven-5 mean turnaround without ${part}`, meanTurnaround(uneven));
  }
});
