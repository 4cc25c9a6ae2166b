import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { endpointOf } from '@intertie/api';
import { SITE_FILES } from '@intertie/common';
import { execa } from 'execa';
import { Level } from 'level';
import { withTestnet } from '../support/testnet.ts';
import { until } from '../support/until.ts';
import { seconds, sizeFrom } from './support/measure.ts';
import { record } from './support/record.ts';
import { WatchedGateway } from './support/watched-gateway.ts';

const SWEEP_WAIT = { everyMs: 1_000, timeoutMs: Number.POSITIVE_INFINITY };
const WORST_REPLY_MS = 1_000;

/** Asks a question that goes through the core until its stdin ends, and prints the slowest reply's milliseconds. */
const PROBE = `let worstMs = 0;
  process.stdin.resume().on('end', () => process.stdout.write(String(Math.round(worstMs)), () => process.exit()));
  const ask = async () => (await fetch(process.env.URL, { headers: { authorization: process.env.TOKEN } })).text();
  for (await ask(); ; await new Promise((resolve) => setTimeout(resolve, 20))) {
    const beganMs = performance.now();
    await ask();
    worstMs = Math.max(worstMs, performance.now() - beganMs);
  }`;

/** A site with a long history: a job is removed, the site backed up, and then all of it expires. */
export function retention(): Promise<void> {
  const jobs = sizeFrom('BENCH_JOBS', 100_000);
  return withTestnet([1], async ({ intertie, sites: [{ dir }] }) => {
    // The probe has a process of its own, so that this one's work is not taken for the gateway's.
    const measure = async (name: string, step: () => Promise<unknown>): Promise<void> => {
      const { url, token } = endpointOf(dir);
      const env = { URL: `${url}/v1/peers`, TOKEN: `Bearer ${token}` };
      const probe = execa(process.execPath, ['--input-type=module', '-e', PROBE], { env, reject: false });
      record(`seconds to ${name}`, await seconds(step).finally(() => probe.stdin.end()));
      const slowestMs = Number.parseFloat((await probe).stdout);
      record('the slowest reply meanwhile, ms', slowestMs, { atMost: WORST_REPLY_MS });
    };
    const gateway = new WatchedGateway(dir);
    await intertie('run', '--', 'echo', 'log');
    await gateway.stop();
    const logsDir = await copyFirstJob(dir, jobs);
    const untilLogsAtMost = (count: number): Promise<void> =>
      until(() => readdirSync(logsDir).length <= count, SWEEP_WAIT);
    await gateway.start();
    await measure('remove one', () => intertie('remove', '1').then(() => untilLogsAtMost(jobs - 1)));
    await measure('back up', () => intertie('backup', 'a.tar'));

    await gateway.stop();
    const config = join(dir, SITE_FILES.config);
    writeFileSync(config, readFileSync(config, 'utf8').replace('# jobs = "30d"', 'jobs = "1s"'));
    await gateway.start();
    await measure('expire all', () => untilLogsAtMost(0));
    record('peak memory, MB', gateway.peakMb);
  });
}

/** Fills the store with copies of job 1, each with a log of its own. Returns the directory of the logs. */
async function copyFirstJob(siteDir: string, jobs: number): Promise<string> {
  const store = new Level(join(siteDir, SITE_FILES.store));
  const jobKey = (id: number): string => `closedJob/${String(id).padStart(12, '0')}`;
  const taskKey = (id: number): string => `closedTask/${String(id).padStart(12, '0')}/0000000000`;
  const [job, task, counters] = (await store.getMany([jobKey(1), taskKey(1), 'counters/site'])).map((text) =>
    JSON.parse(text as string),
  );
  const [{ outcome, site }] = task.history;
  const logsDir = join(siteDir, 'files', `results-${site}`);
  const batch = store.batch().put('counters/site', JSON.stringify({ ...counters, lastJob: jobs }));
  for (let id = 2; id <= jobs; id++) {
    const log = String(id);
    outcome.stdout = { hash: createHash('sha256').update(log).digest('hex'), bytes: log.length };
    writeFileSync(join(logsDir, outcome.stdout.hash), log);
    batch.put(jobKey(id), JSON.stringify({ ...job, record: { ...job.record, id } }));
    batch.put(taskKey(id), JSON.stringify({ ...task, job: id }));
  }
  await batch.write();
  await store.close();
  return logsDir;
}
