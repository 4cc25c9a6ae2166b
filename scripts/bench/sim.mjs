// The simulator's own speed, and its agreement with other models.
import { reference, replay, replayText, traceLine, withLogs } from './replay.mjs';

export const simMixed = withLogs(async () => {
  const { took, megabytes, text } = await replay(reference('mixed-5'));
  return {
    figures: text,
    missed: (took > 66 || megabytes >= 1000) && 'the target is about a minute, and under 1 GB',
  };
});

export const simGrid = withLogs(async () => {
  const { took, text } = await replayText(
    `[[site]]\nname = "lcg"\n${traceLine('LCG-2005')}\nsplit = "partition"\nload = 0.7`,
  );
  return { figures: text, missed: took > 600 && 'the target is minutes' };
});

export async function simScaling() {
  const sites = (days) =>
    [0.85, 0.7, 0.7, 0.6, 0.45].map(
      (load, at) =>
        `[[site]]\nname = "s${at}"\ncpus = 128\nworkload = { length = "${days}d", load = ${load} }\n`,
    );
  const [small, large] = [await replayText(sites(28).join('')), await replayText(sites(280).join(''))];
  const ratio = (10 * (large.took / large.report.jobs)) / (small.took / small.report.jobs);
  return {
    figures: `${small.text}; ${large.text}; ${ratio.toFixed(1)} times the time for ten times the jobs`,
    missed: ratio > 12 && 'the target is 12',
  };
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

export const simReferences = withLogs(async () => {
  const [lines, misses] = [[], []];
  const compare = (label, value, reference, tolerance) => {
    const off = value / reference - 1;
    if (tolerance > 0) lines.push(`${label}: ${value} against ${reference} (${(100 * off).toFixed(2)}%)`);
    if (Math.abs(off) > tolerance) misses.push(label);
  };
  for (const [log, { cpus, jobs, wait, slowdown }] of Object.entries(ALONE)) {
    const { report } = await replayText(`[[site]]\nname = "alone"\ncpus = ${cpus}\n${traceLine(log)}`);
    compare(`${log} jobs`, report.jobs, jobs, 0);
    compare(`${log} wait`, report.waitSeconds.mean, wait, 0.03);
    compare(`${log} slowdown`, report.boundedSlowdown.mean, slowdown, 0.03);
  }
  for (const [name, { jobs, ...waits }] of Object.entries(FEDERATED)) {
    for (const [policy, wait] of Object.entries(waits)) {
      const { report } = await replay(reference(name), '--policy', policy);
      compare(`${name} jobs`, report.jobs, jobs, 0);
      compare(`${name} ${policy}`, report.waitSeconds.mean, wait, policy === 'isolated' ? 0.03 : 0.15);
    }
  }
  return { figures: ['', ...lines].join('\n  '), missed: misses.join(', ') };
});
