// Sites that fail, lie or take without giving.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunReport } from '@intertie/sim-harness';
import { countBy, sumBy } from 'es-toolkit';
import { median } from './support/measure.ts';
import { reference, referenceText, withLogs } from './support/public-logs.ts';
import { record } from './support/record.ts';
import { meanWait, overSeeds, replay, replayText, SEEDS, withScenario } from './support/simulator.ts';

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

/** A black hole is a site that accepts every task and fails it. */
export const blackHole = withLogs(async () => {
  const withHole = await overSeeds(reference('black-hole'));
  const healthyWait = (await overSeeds(reference('kth-11'))).of(meanWait);
  const holeShare = withHole.of(({ sites, attempts }) => (sites.at(-1)?.attempts ?? Number.NaN) / attempts);
  withHole.record('jobs that failed', ({ failed }) => failed, { atMost: 0 });
  record('share of attempts at the hole', holeShare, { atMost: 0.015 });
  withHole.record('mean wait', meanWait, { atMost: 1.1 * healthyWait });
  record('that of kth-11', healthyWait);

  const repaired = `${referenceText('black-hole')}\nrepaired_at = "14d"\n[[site]]\nname = "twin"\ncpus = 1000\n`;
  const shares: number[] = [];
  for (const seed of SEEDS) {
    const attempts = await attemptsOf(repaired, '--seed', seed);
    const secondDay = attempts.filter(({ start }) => start >= 15 * DAY && start < 16 * DAY);
    const { hole = 0, twin = 0 } = countBy(secondDay, ({ site }) => site);
    shares.push(hole / twin);
    record(`seed ${seed}: its attempts over a twin's ${twin}, in the second day after repair`, hole / twin);
  }
  record('their median', median(shares), { atLeast: 0.5 });
});

export async function gossip(): Promise<void> {
  const gossiped = await reportOf(example('gossip'));
  const firstHand = await reportOf(example('gossip'), '--without', 'gossiped-ratings');
  record('wasted attempts with first-hand ratings alone', firstHand.failedAttempts);
  record('with gossip', gossiped.failedAttempts, { atMost: firstHand.failedAttempts / 2 });
  record('of all attempts', gossiped.attempts);
  record('jobs that failed', gossiped.failed, { atMost: 0 });
}

export async function liars(): Promise<void> {
  const honestShare = async (toml: string): Promise<number> => {
    const guests = (await attemptsOf(toml)).filter(
      ({ home, site }) => home !== site && home.startsWith('honest'),
    );
    return guests.filter(({ site }) => site.startsWith('honest')).length / guests.length;
  };
  const fair = await honestShare(example('smear').replace('colludes = true', ''));
  record("honest sites' share of honest sites' forwarded jobs, with no lies", fair);
  record('under the smear', await honestShare(example('smear')), { atLeast: 0.9 * fair });

  // The turncoat is a site that earns a good rating and then fails every task. Probes of it count as lost too.
  const lost = (await attemptsOf(example('turncoat'))).filter(
    ({ site, outcome }) => site === 'turncoat' && outcome === 'failed',
  );
  const firstDay = lost.filter(({ start }) => start < (lost[0] as Attempt).start + DAY);
  const most = Math.max(...Object.values(countBy(firstDay, ({ home }) => home)));
  record("the most attempts that one gateway lost in the turncoat's first day", most, { atMost: 20 });
  record('all ten gateways', firstDay.length);
  record('and in the whole week', lost.length);
}

export async function verify(): Promise<void> {
  const runs = {
    alone: example('verify'),
    colluding: `${example('verify')}colludes = true\n`,
    'turning bad after twelve hours': `${example('verify')}breaks_at = "12h"\n`,
  };
  for (const [label, toml] of Object.entries(runs)) {
    const { jobs, failed, wrongResults, attempts } = await reportOf(toml);
    record(`${label}: wrong results accepted`, wrongResults, { atMost: 0.01 * jobs });
    record(`${label}: tasks that failed`, failed);
    record(`${label}: runs for each task`, attempts / jobs, { atMost: 1.3 });
  }
  const unverified = await reportOf(example('verify').replace('verify = 0.99', ''));
  record('wrong results with no --verify', unverified.wrongResults);
}

export async function reliability(): Promise<void> {
  const failedAttemptsUnder = async (objective: string): Promise<number> => {
    const report = await reportOf(example('reliability').replaceAll('"time"', `"${objective}"`));
    for (const { attempts, predicted, observed } of report.survival)
      record(`${objective}: ${attempts} attempts given ${predicted} survived`, observed);
    const error = sumBy(report.survival, (band) => band.attempts * Math.abs(band.predicted - band.observed));
    record(`${objective}: mean error`, error / report.attempts, { atMost: 0.03 });
    record(`${objective}: mean turnaround`, report.turnaroundSeconds.mean);
    return report.failedAttempts;
  };
  const [time, reliability] = [await failedAttemptsUnder('time'), await failedAttemptsUnder('reliability')];
  record('failed attempts under time', time);
  record('under reliability', reliability, { atMost: time / 2 });
}

export async function favours(): Promise<void> {
  const fair = await withScenario(example('favours'), (path) => overSeeds(path));
  const without = await withScenario(example('favours'), (path) => overSeeds(path, '--without', 'favours'));
  const giver = ({ sites }: RunReport): number => meanWait(sites[0]);
  const taker = ({ sites }: RunReport): number => meanWait(sites[1]);
  fair.record("the giver's mean wait", giver);
  fair.record("the taker's", taker, { atLeast: fair.of(giver) });
  without.record("the giver's without favours", giver);
  without.record("the taker's without favours", taker);
  fair.record("the taker's alone", ({ sites }) => meanWait(sites[1]?.alone), { atLeast: fair.of(taker) });
  fair.record('CPU-hours lent to the taker', ({ sites }) => sites[1]?.receivedCpuHours);
  without.record('without favours', ({ sites }) => sites[1]?.receivedCpuHours);
}
