// The simulator's own speed, and its agreement with other models.
import type { Bounds, Figures } from './support/figures.ts';
import {
  meanWait,
  type Run,
  reference,
  replay,
  replayText,
  traceLine,
  withLogs,
} from './support/simulator.ts';

function addCost(figures: Figures, { took, megabytes, report }: Run, time?: Bounds, memory?: Bounds): void {
  figures.add(`seconds for ${report.jobs} jobs at ${report.sites.length} sites`, took, time);
  figures.add('MB', megabytes, memory);
}

export const simMixed = withLogs(async (figures) =>
  addCost(figures, await replay(reference('mixed-5')), { atMost: 66 }, { atMost: 1_000 }),
);

export const simGrid = withLogs(async (figures) => {
  const scenario = `[[site]]\nname = "lcg"\n${traceLine('LCG-2005')}\nsplit = "partition"\nload = 0.7`;
  addCost(figures, await replayText(scenario), { atMost: 600 });
});

export async function simScaling(figures: Figures): Promise<void> {
  const secondsPerJob = async (days: number): Promise<number> => {
    const sites = [0.85, 0.7, 0.7, 0.6, 0.45].map(
      (load, at) =>
        `[[site]]\nname = "s${at}"\ncpus = 128\nworkload = { length = "${days}d", load = ${load} }\n`,
    );
    const run = await replayText(sites.join(''));
    addCost(figures, run);
    return run.took / run.report.jobs;
  };
  const [small, large] = [await secondsPerJob(28), await secondsPerJob(280)];
  figures.add('times the time for ten times the jobs', (10 * large) / small, { atMost: 12 });
}

// Mean wait in seconds and mean bounded slowdown, from the pyss simulator on the same files.
const ALONE = {
  'KTH-SP2-1996-2.1-cln': { cpus: 100, jobs: 28_467, wait: 6_840, slowdown: 92.6 },
  'CTC-SP2-1996-3.1-cln': { cpus: 338, jobs: 77_199, wait: 14_273, slowdown: 49.6 },
  'SDSC-BLUE-2000-4.2-cln': { cpus: 1152, jobs: 232_536, wait: 7_691, slowdown: 36.5 },
  'HPC2N-2002-2.2-cln': { cpus: 240, jobs: 202_871, wait: 10_712, slowdown: 87.7 },
  'DAS2-fs1-2003-1': { cpus: 64, jobs: 38_294, wait: 186, slowdown: 3.95 },
};

// Mean wait in seconds, from a small independent model.
const FEDERATED = {
  'mixed-5': {
    jobs: 265_357,
    isolated: 8_771,
    'least-loaded': 5_187,
    central: 1_489,
    race: 1_344,
    'central-late': 978,
  },
  'ctc-11': {
    jobs: 71_105,
    isolated: 12_436,
    'least-loaded': 7_884,
    central: 2_126,
    race: 3_377,
    'central-late': 1_051,
  },
  'kth-11': {
    jobs: 26_315,
    isolated: 6_157,
    'least-loaded': 3_634,
    central: 733,
    race: 525,
    'central-late': 373,
  },
};

export const simReferences = withLogs(async (figures) => {
  const compare = (label: string, value: number | null, expected: number, tolerance: number): void =>
    figures.add(`${label}, against ${expected}`, value ?? Number.NaN, {
      atLeast: (1 - tolerance) * expected,
      atMost: (1 + tolerance) * expected,
    });
  for (const [log, { cpus, jobs, wait, slowdown }] of Object.entries(ALONE)) {
    const { report } = await replayText(`[[site]]\nname = "alone"\ncpus = ${cpus}\n${traceLine(log)}`);
    compare(`${log} jobs`, report.jobs, jobs, 0);
    compare(`${log} wait`, meanWait(report), wait, 0.03);
    compare(`${log} slowdown`, report.boundedSlowdown.mean, slowdown, 0.03);
  }
  for (const [name, { jobs, ...waits }] of Object.entries(FEDERATED)) {
    for (const [policy, wait] of Object.entries(waits)) {
      const { report } = await replay(reference(name), '--policy', policy);
      compare(`${name} jobs`, report.jobs, jobs, 0);
      compare(`${name} ${policy}`, meanWait(report), wait, policy === 'isolated' ? 0.03 : 0.15);
    }
  }
});
