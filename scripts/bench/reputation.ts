// Sites that fail, lie or take without giving.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunReport } from '@intertie/sim-harness';
import type { Figures } from './support/figures.ts';
import { median, sum } from './support/measure.ts';
import {
  meanWait,
  overSeeds,
  reference,
  referenceText,
  replay,
  replayText,
  SEEDS,
  withLogs,
  withScenario,
} from './support/simulator.ts';

const DAY = 86_400;

interface Attempt {
  home: string;
  site: string;
  start: number;
  outcome: string;
}

function example(name: string): string {
  return readFileSync(new URL(`../../examples/reputation/${name}.toml`, import.meta.url), 'utf8');
}

async function reportOf(toml: string, ...options: string[]): Promise<RunReport> {
  return (await replayText(toml, ...options)).report;
}

function attemptsOf(toml: string, ...options: string[]): Promise<Attempt[]> {
  return withScenario(toml, async (path, dir) => {
    await replay(path, '--attempts-csv', join(dir, 'attempts.csv'), ...options);
    const rows = readFileSync(join(dir, 'attempts.csv'), 'utf8').trim().split('\n').slice(1);
    return rows.map((row) => {
      const [home = '', , , site = '', , start, , , outcome = ''] = row.split(',');
      return { home, site, start: Number(start), outcome };
    });
  });
}

export const blackHole = withLogs(async (figures) => {
  const [withHole, healthy] = [
    await overSeeds(reference('black-hole')),
    await overSeeds(reference('kth-11')),
  ];
  figures.add(
    'jobs that failed',
    withHole(({ failed }) => failed),
    { atMost: 0 },
  );
  figures.add(
    'share of attempts at the hole',
    withHole(({ sites, attempts }) => (sites.at(-1)?.attempts ?? Number.NaN) / attempts),
    { atMost: 0.015 },
  );
  figures.add('mean wait', withHole(meanWait), { atMost: 1.1 * healthy(meanWait) });
  figures.add('that of kth-11', healthy(meanWait));

  const twin = '\n[[site]]\nname = "twin"\ncpus = 1000\n';
  const shares: number[] = [];
  for (const seed of SEEDS) {
    const attempts = await attemptsOf(
      `${referenceText('black-hole')}\nrepaired_at = "14d"\n${twin}`,
      '--seed',
      seed,
    );
    const secondDay = attempts.filter(({ start }) => start >= 15 * DAY && start < 16 * DAY);
    const at = (name: string): number => secondDay.filter(({ site }) => site === name).length;
    shares.push(at('hole') / at('twin'));
    figures.add(
      `seed ${seed}: its attempts over a twin's ${at('twin')}, in the second day after its repair`,
      at('hole') / at('twin'),
    );
  }
  figures.add('their median', median(shares), { atLeast: 0.5 });
});

export async function gossip(figures: Figures): Promise<void> {
  const [told, untold] = [
    await reportOf(example('gossip')),
    await reportOf(example('gossip'), '--without', 'gossiped-ratings'),
  ];
  figures.add('wasted attempts with first-hand ratings alone', untold.failedAttempts);
  figures.add('with gossip', told.failedAttempts, { atMost: untold.failedAttempts / 2 });
  figures.add('of all attempts', told.attempts);
  figures.add('jobs that failed', told.failed, { atMost: 0 });
}

export async function liars(figures: Figures): Promise<void> {
  const honestShare = async (toml: string): Promise<number> => {
    const guests = (await attemptsOf(toml)).filter(
      ({ home, site }) => home !== site && home.startsWith('honest'),
    );
    return guests.filter(({ site }) => site.startsWith('honest')).length / guests.length;
  };
  const fair = await honestShare(example('smear').replace('colludes = true', ''));
  figures.add("honest sites' share of honest sites' forwarded jobs, with no lies", fair);
  figures.add('under the smear', await honestShare(example('smear')), { atLeast: 0.9 * fair });

  const spoiled = (await attemptsOf(example('turncoat'))).filter(
    ({ site, outcome }) => site === 'turncoat' && outcome === 'failed',
  );
  const firstDay = spoiled.filter(({ start }) => start < (spoiled[0] as Attempt).start + DAY);
  const byGateway = firstDay.map(({ home }) => firstDay.filter((other) => other.home === home).length);
  figures.add(
    'the most attempts that one gateway lost to the turncoat in its first day, probes included',
    Math.max(...byGateway),
    { atMost: 20 },
  );
  figures.add('all ten gateways', firstDay.length);
  figures.add('and in the whole week', spoiled.length);
}

export async function verify(figures: Figures): Promise<void> {
  const runs = {
    alone: example('verify'),
    colluding: `${example('verify')}colludes = true\n`,
    'turning bad after twelve hours': `${example('verify')}breaks_at = "12h"\n`,
  };
  for (const [label, toml] of Object.entries(runs)) {
    const { jobs, failed, wrongResults, attempts } = await reportOf(toml);
    figures.add(`${label}: wrong results accepted`, wrongResults, { atMost: 0.01 * jobs });
    figures.add(`${label}: tasks that failed`, failed);
    figures.add(`${label}: runs for each task`, attempts / jobs, { atMost: 1.3 });
  }
  figures.add(
    'wrong results with no --verify',
    (await reportOf(example('verify').replace('verify = 0.99', ''))).wrongResults,
  );
}

export async function reliability(figures: Figures): Promise<void> {
  const failed: number[] = [];
  for (const objective of ['time', 'reliability']) {
    const report = await reportOf(example('reliability').replaceAll('"time"', `"${objective}"`));
    const { survival, attempts } = report;
    const errors = survival.map((band) => band.attempts * Math.abs(band.predicted - band.observed));
    for (const band of survival)
      figures.add(`${objective}: ${band.attempts} attempts given ${band.predicted} survived`, band.observed);
    figures.add(`${objective}: mean error`, sum(errors) / attempts, {
      atMost: 0.03,
    });
    figures.add(`${objective}: mean turnaround`, report.turnaroundSeconds.mean ?? Number.NaN);
    failed.push(report.failedAttempts);
  }
  const [underTime, underReliability] = failed as [number, number];
  figures.add('failed attempts under time', underTime);
  figures.add('under reliability', underReliability, {
    atMost: underTime / 2,
  });
}

export async function favours(figures: Figures): Promise<void> {
  await withScenario(example('favours'), async (path) => {
    const [fair, blind] = [await overSeeds(path), await overSeeds(path, '--without', 'favours')];
    const giver = ({ sites }: RunReport): number => meanWait(sites[0]);
    const taker = ({ sites }: RunReport): number => meanWait(sites[1]);
    figures.add("the giver's mean wait", fair(giver));
    figures.add("the taker's", fair(taker), { atLeast: fair(giver) });
    figures.add("the giver's without favours", blind(giver));
    figures.add("the taker's without favours", blind(taker));
    figures.add(
      "the taker's alone",
      fair(({ sites }) => meanWait(sites[1]?.alone)),
      { atLeast: fair(taker) },
    );
    figures.add(
      'CPU-hours lent to the taker',
      fair(({ sites }) => sites[1]?.receivedCpuHours),
    );
    figures.add(
      'without favours',
      blind(({ sites }) => sites[1]?.receivedCpuHours),
    );
  });
}
