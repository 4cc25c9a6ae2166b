// The simulator's own speed, and its agreement with other models.
import { zip } from 'es-toolkit';
import { reference, traceLine, withLogs } from './support/public-logs.ts';
import { around, type Bounds, type Figure, record } from './support/record.ts';
import { meanWait, type Run, replay, replayText } from './support/simulator.ts';

function recordCost({ took, megabytes, report }: Run, time?: Bounds, memory?: Bounds): void {
  record(`seconds for ${report.jobs} jobs at ${report.sites.length} sites`, took, time);
  record('MB', megabytes, memory);
}

export const simMixed = withLogs(async () =>
  recordCost(await replay(reference('mixed-5')), { atMost: 66 }, { atMost: 1_000 }),
);

export const simGrid = withLogs(async () => {
  const scenario = `[[site]]\nname = "lcg"\n${traceLine('LCG-2005')}\nsplit = "partition"\nload = 0.7`;
  recordCost(await replayText(scenario), { atMost: 600 });
});

export async function simScaling(): Promise<void> {
  const secondsPerJob = async (days: number): Promise<number> => {
    const sites = [0.85, 0.7, 0.7, 0.6, 0.45].map(
      (load, at) =>
        `[[site]]\nname = "s${at}"\ncpus = 128\nworkload = { length = "${days}d", load = ${load} }\n`,
    );
    const run = await replayText(sites.join(''));
    recordCost(run);
    return run.took / run.report.jobs;
  };
  const [small, large] = [await secondsPerJob(28), await secondsPerJob(280)];
  record('times the time for ten times the jobs', (10 * large) / small, { atMost: 12 });
}

// Mean wait in seconds and mean bounded slowdown, from the pyss simulator on the same files.
const ALONE = {
  'KTH-SP2-1996-2.1-cln': { cpus: 100, jobs: 28_467, wait: 6_840, slowdown: 92.6 },
  'CTC-SP2-1996-3.1-cln': { cpus: 338, jobs: 77_199, wait: 14_273, slowdown: 49.6 },
  'SDSC-BLUE-2000-4.2-cln': { cpus: 1152, jobs: 232_536, wait: 7_691, slowdown: 36.5 },
  'HPC2N-2002-2.2-cln': { cpus: 240, jobs: 202_871, wait: 10_712, slowdown: 87.7 },
  'DAS2-fs1-2003-1': { cpus: 64, jobs: 38_294, wait: 186, slowdown: 3.95 },
};

// Mean wait in seconds under each of the policies, from a small independent model.
const POLICIES = ['isolated', 'least-loaded', 'central', 'race', 'central-late'];
const FEDERATED = {
  'mixed-5': { jobs: 265_357, waits: [8_771, 5_187, 1_489, 1_344, 978] },
  'ctc-11': { jobs: 71_105, waits: [12_436, 7_884, 2_126, 3_377, 1_051] },
  'kth-11': { jobs: 26_315, waits: [6_157, 3_634, 733, 525, 373] },
};

export const simReferences = withLogs(async () => {
  const compare = (label: string, value: Figure, expected: number, tolerance: number): void =>
    record(`${label}, against ${expected}`, value, around(expected, tolerance));
  for (const [log, { cpus, jobs, wait, slowdown }] of Object.entries(ALONE)) {
    const { report } = await replayText(`[[site]]\nname = "alone"\ncpus = ${cpus}\n${traceLine(log)}`);
    compare(`${log} jobs`, report.jobs, jobs, 0);
    compare(`${log} wait`, meanWait(report), wait, 0.03);
    compare(`${log} slowdown`, report.boundedSlowdown.mean, slowdown, 0.03);
  }
  for (const [name, { jobs, waits }] of Object.entries(FEDERATED)) {
    for (const [policy, wait] of zip(POLICIES, waits)) {
      const { report } = await replay(reference(name), '--policy', policy);
      compare(`${name} jobs`, report.jobs, jobs, 0);
      compare(`${name} ${policy}`, meanWait(report), wait, policy === 'isolated' ? 0.03 : 0.15);
    }
  }
});
