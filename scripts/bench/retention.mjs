import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Level } from 'level';
import { INTERTIE, withTestnet } from '../testnet.mjs';
import { until } from '../until.mjs';
import { peakMb, readProc, seconds } from './measure.mjs';

const JOBS = 100_000;
const SWEEP_WAIT = { everyMs: 1_000, patienceMs: Number.POSITIVE_INFINITY };
const WORST_REPLY_MS = 1_000;

/** A site with a long history: a job is removed, the site backed up, and then all of it expires. */
export function retention() {
  return withTestnet([1], async ({ intertie, root }) => {
    const site = join(root, 'net/a');
    await intertie('run', '--', 'echo', 'log');
    await stop(site);
    const blobStore = await copyFirstJob(site);
    await start(site);
    const steps = {
      'remove one': async () => {
        await intertie('remove', '1');
        await until(() => readdirSync(blobStore).length < JOBS, SWEEP_WAIT);
      },
      'back up': () => intertie('backup', join(root, 'a.tar')),
    };
    const results = [];
    for (const [name, step] of Object.entries(steps)) results.push({ name, ...(await probing(site, step)) });

    await stop(site);
    const config = join(site, 'intertie.toml');
    writeFileSync(config, readFileSync(config, 'utf8').replace('# jobs = "30d"', 'jobs = "1s"'));
    await start(site);
    results.push({
      name: 'expire all',
      ...(await probing(site, () => until(() => readdirSync(blobStore).length === 0, SWEEP_WAIT))),
    });
    const figures = results.map(
      ({ name, tookS, worstMs }) => `${name} ${tookS.toFixed(1)} s (slowest reply ${worstMs} ms)`,
    );
    return {
      figures: `${figures.join(', ')}, ${peakMb(pidOf(site))} MB`,
      missed:
        results.some(({ worstMs }) => worstMs > WORST_REPLY_MS) && `a reply took over ${WORST_REPLY_MS} ms`,
    };
  });
}

/** Gives each copy a log of its own, and returns the shelf that those are on. */
async function copyFirstJob(site) {
  const db = new Level(join(site, 'store'), { valueEncoding: 'json' });
  const keyOf = (id) => String(id).padStart(12, '0');
  const [job, task, counters] = await db.getMany([
    `closedJob/${keyOf(1)}`,
    `closedTask/${keyOf(1)}/0000000000`,
    'counters/site',
  ]);
  const [{ outcome, site: self }] = task.history;
  const blobStore = join(site, 'files', `results-${self}`);
  const batch = db.batch().put('counters/site', { ...counters, lastJob: JOBS });
  for (let id = 2; id <= JOBS; id++) {
    const log = String(id);
    outcome.stdout = { hash: createHash('sha256').update(log).digest('hex'), bytes: log.length };
    writeFileSync(join(blobStore, outcome.stdout.hash), log);
    batch.put(`closedJob/${keyOf(id)}`, { ...job, record: { ...job.record, id } });
    batch.put(`closedTask/${keyOf(id)}/0000000000`, { ...task, job: id });
  }
  await batch.write();
  await db.close();
  return blobStore;
}

/** Times `step`, and meanwhile a question that goes through the core, asked from a process of its own. */
async function probing(site, step) {
  const script = `let worstMs = 0;
    process.stdin.resume().on('end', () => process.stdout.write(String(Math.round(worstMs)), () => process.exit()));
    const ask = async () => (await fetch(process.env.URL, { headers: { authorization: process.env.TOKEN } })).text();
    for (await ask(); ; await new Promise((resolve) => setTimeout(resolve, 20))) {
      const beganMs = performance.now();
      await ask();
      worstMs = Math.max(worstMs, performance.now() - beganMs);
    }`;
  const env = { URL: `${read(site, 'api.url')}/v1/peers`, TOKEN: `Bearer ${read(site, 'admin.token')}` };
  const prober = spawn(process.execPath, ['--input-type=module', '-e', script], { env });
  const tookS = await seconds(step).finally(() => prober.stdin.end());
  return { tookS, worstMs: Number(await text(prober.stdout)) };
}

const read = (site, name) => readFileSync(join(site, name), 'utf8').trim();
const pidOf = (site) => Number(read(site, 'daemon.pid'));

async function stop(site) {
  const pid = pidOf(site);
  process.kill(pid);
  await until(() => readProc(pid, 'cmdline') === '');
}

async function start(site) {
  spawn(process.execPath, [INTERTIE, 'daemon', '--dir', site], { detached: true, stdio: 'ignore' }).unref();
  await until(() => readdirSync(site).includes('api.url'));
}
