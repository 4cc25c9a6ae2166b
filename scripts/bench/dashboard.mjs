import { join } from 'node:path';
import { Level } from 'level';
import { launchBrowser } from '../browser.mjs';
import { withTestnet } from '../testnet.mjs';
import { Findings } from './findings.mjs';
import { median, seconds } from './measure.mjs';

const [TASKS, REAL_TASKS, RUNS] = [100_000, 20, 3];
const TARGET = { viewSeconds: 1, searchSeconds: 5, heapMb: 50 };

/**
 * Running so many would take over an hour. So the records of a small job that really ran are copied
 * until it has TASKS, with its one failure last, where a search takes longest to find it.
 */
async function inflate(siteDir) {
  const db = new Level(join(siteDir, 'store'), { valueEncoding: 'json' });
  const table = (name) => db.iterator({ gt: `${name}/`, lt: `${name}0` }).all();
  const [[jobKey, job]] = await table('closedJob');
  const real = await table('closedTask');
  const [failedKey, failed] = real.pop();
  const prefix = failedKey.slice(0, failedKey.lastIndexOf('/') + 1);
  const batch = db.batch();
  for (let index = 1; index <= TASKS; index++) {
    const model = index === TASKS ? failed : real[index % real.length][1];
    batch.put(prefix + String(index).padStart(failedKey.length - prefix.length, '0'), { ...model, index });
  }
  job.record.indices = [[1, TASKS, 1]];
  Object.assign(job.progress, { total: TASKS, touched: TASKS });
  job.progress.closed.succeeded = TASKS - 1;
  await batch.put(jobKey, job).write();
  await db.close();
}

/** One job of 100,000 ended tasks and one of 100,000 under way. Each view is loaded afresh from its address. */
export function dashboard() {
  return withTestnet([1, 4, 4], async ({ intertie, root }) => {
    const net = join(root, 'net');
    await intertie('submit', '--array', `1-${REAL_TASKS}`, '--', 'test', '{index}', '-lt', `${REAL_TASKS}`);
    // It fails, as its last task is meant to.
    await intertie('wait', '1').catch(() => {});
    await intertie('testnet', 'down', '--dir', net);
    await inflate(join(net, 'a'));
    await intertie('testnet', 'up', '--dir', net);
    await intertie('submit', '--array', `1-${TASKS}`, '--', 'sleep', '2');

    const browser = await launchBrowser();
    try {
      const page = await browser.newPage();
      const { url } = JSON.parse(await intertie('dashboard', '--json'));
      await page.goto(url);
      await page.getByRole('heading', { name: 'Federation' }).waitFor();
      const task = (index) => page.getByLabel(`Task ${index}`, { exact: true });
      const views = [
        ['overview', '', page.locator('.point').first()],
        ['job under way', 'jobs/2', task(50)],
        ['ended job', 'jobs/1', task(50)],
        ['its last page', `jobs/1?from=${TASKS - 50}`, task(TASKS)],
        ['its last task', `jobs/1/tasks/${TASKS}`, page.getByText('Placed at').first()],
        ['its one failure', 'jobs/1?state=failed', task(TASKS), TARGET.searchSeconds],
      ];
      const findings = new Findings();
      for (const [name, address, sign, atMost = TARGET.viewSeconds] of views) {
        const runs = [];
        for (let run = 0; run < RUNS; run++) {
          await page.goto('about:blank');
          runs.push(
            await seconds(() => page.goto(new URL(`#/${address}`, url).href).then(() => sign.waitFor())),
          );
        }
        findings.add(`${name}, s`, median(runs), { atMost });
      }
      const heapBytes = await page.evaluate(() => performance.memory.usedJSHeapSize);
      findings.add("the page's heap, MB", heapBytes / 1e6, { atMost: TARGET.heapMb });
      return findings.result;
    } finally {
      await browser.close();
    }
  });
}
