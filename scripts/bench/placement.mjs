// The figures of docs/prediction.md.
import { Findings } from './findings.mjs';
import {
  overSeeds,
  reference,
  referenceText,
  replay,
  replayText,
  sim,
  trace,
  traceLine,
  withFile,
  withLogs,
} from './replay.mjs';

const WAIT_TARGETS = { 'mixed-5': 1_100, 'ctc-11': 1_200, 'kth-11': 520 };
const PARTS = ['prediction', 'gossiped-estimates', 'adaptation', 'draw', 'late-binding'];

// The accuracy of plain weighted neighbours, and the bounded slowdown of EASY++ in the pyss simulator.
const LOGS = {
  'KTH-SP2-1996-2.1-cln': { accuracy: 0.604, cpus: 100, slowdown: 62.8 },
  'CTC-SP2-1996-3.1-cln': { accuracy: 0.613, cpus: 338, slowdown: 26.5 },
  'SDSC-BLUE-2000-4.2-cln': { accuracy: 0.646, cpus: 1152, slowdown: 16.8 },
  'HPC2N-2002-2.2-cln': { accuracy: 0.631 },
  'DAS2-fs1-2003-1': { accuracy: 0.746 },
  'LCG-2005': { accuracy: 0.596 },
  'NASA-iPSC-1993-3.1-cln': { accuracy: 0.588 },
};

const meanWait = ({ waitSeconds }) => waitSeconds.mean;
const meanTurnaround = ({ turnaroundSeconds }) => turnaroundSeconds.mean;

/** Above zero if some site waits longer than alone by more than a tenth, and by more than two minutes. */
function worstExcess({ sites }) {
  return Math.max(
    ...sites.map((site) => meanWait(site) - Math.max(1.1 * meanWait(site.alone), meanWait(site.alone) + 120)),
  );
}

export const waits = withLogs(async () => {
  const found = new Findings();
  for (const [name, atMost] of Object.entries(WAIT_TARGETS)) {
    const median = await overSeeds(reference(name));
    const ofAlone = (figure) => median((report) => figure(report) / figure(report.alone));
    found.add(`${name} mean wait`, median(meanWait), { atMost });
    found.add(
      `${name} widest jobs' mean wait`,
      median(({ widths }) => meanWait(widths.at(-1))),
    );
    found.add(`${name} worst site, seconds over its bound`, median(worstExcess), { atMost: 0 });
    found.add(
      `${name} longest wait, of that alone`,
      ofAlone(({ waitSeconds }) => waitSeconds.max),
      { atMost: 1.1 },
    );
    found.add(
      `${name} weighted wait, of that alone`,
      ofAlone((all) => all.weightedWaitSeconds),
      { atMost: 0.5 },
    );
    found.add(
      `${name} offers for each job`,
      median(({ traffic, jobs }) => traffic.offers / jobs),
      { atMost: 2 },
    );
  }
  return found.result;
});

export const speeds = withLogs(async () => {
  const found = new Findings();
  const scenario = reference('uneven-5');
  const rival = async (policy) => meanTurnaround((await replay(scenario, '--policy', policy)).report);
  const ours = (await overSeeds(scenario))(meanTurnaround);
  const unlearned = (await overSeeds(scenario, '--without', 'adaptation'))(meanTurnaround);
  found.add('mean turnaround', ours);
  found.add('without adaptation', unlearned, { atLeast: ours / 0.97 });
  for (const policy of ['central', 'race']) found.add(policy, await rival(policy), { atLeast: ours });
  found.add('central-late', await rival('central-late'));
  return found.result;
});

export const runtimes = withLogs(async () => {
  const found = new Findings();
  for (const [log, { accuracy, cpus, slowdown }] of Object.entries(LOGS)) {
    found.add(`${log} accuracy`, (await sim('predict', trace(log))).report.accuracy, { atLeast: accuracy });
    if (!cpus) continue;
    const site = `[[site]]\nname = "alone"\ncpus = ${cpus}\nplans_on = "predictions"\n${traceLine(log)}`;
    found.add(`${log} slowdown`, (await replayText(site)).report.boundedSlowdown.mean, { atMost: slowdown });
  }
  return found.result;
});

export const forecasts = withLogs(async () => {
  const found = new Findings();
  for (const name of Object.keys(WAIT_TARGETS)) {
    await withFile(
      referenceText(name).replaceAll('[[site]]', '[[site]]\ndeadline = [1, 4]'),
      async (path) => {
        const median = await overSeeds(path, '--forecasts');
        const score = (figure) => median(({ forecasts }) => figure(forecasts));
        const central = (await overSeeds(path, '--policy', 'central'))(({ deadlinesMet }) => deadlinesMet);
        found.add(
          `${name} bound held`,
          score(({ boundHeld }) => boundHeld),
          { atLeast: 0.87, atMost: 0.95 },
        );
        found.add(
          `${name} pinball, of the requests'`,
          score((all) => all.pinball / all.pinballOfRequests),
          { atMost: 0.8 },
        );
        found.add(
          `${name} pinball, of the planned ends'`,
          score((all) => all.pinball / all.pinballOfPlans),
          { atMost: 0.8 },
        );
        found.add(
          `${name} Brier, of a constant's`,
          score((all) => all.brier / all.brierOfConstant),
          { atMost: 0.8 },
        );
        found.add(`${name} deadlines met by central`, central);
        found.add(
          `${name} deadlines met`,
          median(({ deadlinesMet }) => deadlinesMet),
          { atLeast: central - 0.005 },
        );
      },
    );
  }
  return found.result;
});

export const parts = withLogs(async () => {
  const found = new Findings();
  for (const part of PARTS) {
    const even = await overSeeds(reference('kth-11'), '--without', part);
    const { report: uneven } = await replay(reference('uneven-5'), '--without', part);
    found.add(`kth-11 mean wait without ${part}`, even(meanWait));
    found.add(
      `kth-11 offers for each job without ${part}`,
      even(({ traffic, jobs }) => traffic.offers / jobs),
    );
    found.add(`uneven-5 mean turnaround without ${part}`, meanTurnaround(uneven));
  }
  return found.result;
});
