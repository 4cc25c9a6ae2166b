// The figures of docs/reputation.md.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Findings } from './findings.mjs';
import { overSeeds, reference, referenceText, replay, replayText, withFile, withLogs } from './replay.mjs';

const DAY = 86_400;
const meanWait = ({ waitSeconds }) => waitSeconds.mean;
const sum = (items, value) => items.reduce((all, item) => all + value(item), 0);

function example(name) {
  return readFileSync(new URL(`../../examples/reputation/${name}.toml`, import.meta.url), 'utf8');
}

async function reportOf(toml, ...options) {
  return (await replayText(toml, ...options)).report;
}

function attemptsOf(toml, ...options) {
  return withFile(toml, async (path, dir) => {
    await replay(path, '--attempts-csv', join(dir, 'attempts.csv'), ...options);
    const rows = readFileSync(join(dir, 'attempts.csv'), 'utf8').trim().split('\n').slice(1);
    return rows.map((row) => {
      const [home, , , site, , start, , , outcome] = row.split(',');
      return { home, site, start: Number(start), outcome };
    });
  });
}

export const blackHole = withLogs(async () => {
  const found = new Findings();
  const [median, healthy] = [await overSeeds(reference('black-hole')), await overSeeds(reference('kth-11'))];
  found.add(
    'jobs that failed',
    median(({ failed }) => failed),
    { atMost: 0 },
  );
  found.add(
    'share of attempts at the hole',
    median(({ sites, attempts }) => sites.at(-1).attempts / attempts),
    { atMost: 0.015 },
  );
  found.add('mean wait', median(meanWait), { atMost: 1.1 * healthy(meanWait) });
  found.add('that of kth-11', healthy(meanWait));

  const twin = '\n[[site]]\nname = "twin"\ncpus = 1000\n';
  const shares = [];
  for (const seed of ['1', '2', '3']) {
    const attempts = await attemptsOf(
      `${referenceText('black-hole')}\nrepaired_at = "14d"\n${twin}`,
      '--seed',
      seed,
    );
    const secondDay = attempts.filter(({ start }) => start >= 15 * DAY && start < 16 * DAY);
    const at = (name) => secondDay.filter(({ site }) => site === name).length;
    shares.push(at('hole') / at('twin'));
    found.add(
      `seed ${seed}: its attempts over a twin's ${at('twin')}, in the second day after its repair`,
      shares.at(-1),
    );
  }
  found.add('their median', shares.sort((a, b) => a - b)[1], { atLeast: 0.5 });
  return found.result;
});

export async function gossip() {
  const found = new Findings();
  const [told, untold] = [
    await reportOf(example('gossip')),
    await reportOf(example('gossip'), '--without', 'gossiped-ratings'),
  ];
  found.add('wasted attempts with first-hand ratings alone', untold.failedAttempts);
  found.add('with gossip', told.failedAttempts, { atMost: untold.failedAttempts / 2 });
  found.add('of all attempts', told.attempts);
  found.add('jobs that failed', told.failed, { atMost: 0 });
  return found.result;
}

export async function liars() {
  const found = new Findings();
  const honestShare = async (toml) => {
    const guests = (await attemptsOf(toml)).filter(
      ({ home, site }) => home !== site && home.startsWith('honest'),
    );
    return guests.filter(({ site }) => site.startsWith('honest')).length / guests.length;
  };
  const fair = await honestShare(example('smear').replace('colludes = true', ''));
  found.add("honest sites' share of honest sites' forwarded jobs, with no lies", fair);
  found.add('under the smear', await honestShare(example('smear')), { atLeast: 0.9 * fair });

  const spoiled = (await attemptsOf(example('turncoat'))).filter(
    ({ site, outcome }) => site === 'turncoat' && outcome === 'failed',
  );
  const firstDay = spoiled.filter(({ start }) => start < spoiled[0].start + DAY);
  const byGateway = firstDay.map(({ home }) => firstDay.filter((other) => other.home === home).length);
  found.add(
    'the most attempts that one gateway lost to the turncoat in its first day, probes included',
    Math.max(...byGateway),
    { atMost: 20 },
  );
  found.add('all ten gateways', firstDay.length);
  found.add('and in the whole week', spoiled.length);
  return found.result;
}

export async function verify() {
  const found = new Findings();
  const runs = {
    alone: example('verify'),
    colluding: `${example('verify')}colludes = true\n`,
    'turning bad after twelve hours': `${example('verify')}breaks_at = "12h"\n`,
  };
  for (const [label, toml] of Object.entries(runs)) {
    const { jobs, failed, wrongResults, attempts } = await reportOf(toml);
    found.add(`${label}: wrong results accepted`, wrongResults, { atMost: 0.01 * jobs });
    found.add(`${label}: tasks that failed`, failed);
    found.add(`${label}: runs for each task`, attempts / jobs, { atMost: 1.3 });
  }
  found.add(
    'wrong results with no --verify',
    (await reportOf(example('verify').replace('verify = 0.99', ''))).wrongResults,
  );
  return found.result;
}

export async function reliability() {
  const found = new Findings();
  const reports = {};
  for (const objective of ['time', 'reliability']) {
    const report = await reportOf(example('reliability').replaceAll('"time"', `"${objective}"`));
    const { survival, attempts } = report;
    const error = ({ predicted, observed }) => Math.abs(predicted - observed);
    for (const band of survival)
      found.add(`${objective}: ${band.attempts} attempts given ${band.predicted} survived`, band.observed);
    found.add(`${objective}: mean error`, sum(survival, (band) => band.attempts * error(band)) / attempts, {
      atMost: 0.03,
    });
    found.add(`${objective}: mean turnaround`, report.turnaroundSeconds.mean);
    reports[objective] = report;
  }
  found.add('failed attempts under time', reports.time.failedAttempts);
  found.add('under reliability', reports.reliability.failedAttempts, {
    atMost: reports.time.failedAttempts / 2,
  });
  return found.result;
}

export async function favours() {
  const found = new Findings();
  await withFile(example('favours'), async (path) => {
    const [fair, blind] = [await overSeeds(path), await overSeeds(path, '--without', 'favours')];
    const [giver, taker] = [({ sites }) => meanWait(sites[0]), ({ sites }) => meanWait(sites[1])];
    found.add("the giver's mean wait", fair(giver));
    found.add("the taker's", fair(taker), { atLeast: fair(giver) });
    found.add("the giver's without favours", blind(giver));
    found.add("the taker's without favours", blind(taker));
    found.add(
      "the taker's alone",
      fair(({ sites }) => meanWait(sites[1].alone)),
      { atLeast: fair(taker) },
    );
    found.add(
      'CPU-hours lent to the taker',
      fair(({ sites }) => sites[1].receivedCpuHours),
    );
    found.add(
      'without favours',
      blind(({ sites }) => sites[1].receivedCpuHours),
    );
  });
  return found.result;
}
