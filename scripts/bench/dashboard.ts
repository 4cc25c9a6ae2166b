import assert from 'node:assert';
import { join } from 'node:path';
import type { JobRecord, Progress } from '@intertie/core';
import { Level } from 'level';
import type { Locator } from 'playwright-core';
import { withBrowser } from '../support/browser.ts';
import { withTestnet } from '../support/testnet.ts';
import { medianOf, seconds } from './support/measure.ts';
import { record } from './support/record.ts';

const [TASKS, REAL_TASKS, RUNS] = [100_000, 20, 3];
const MAX = { viewSeconds: 1, searchSeconds: 5, heapMb: 50 };

/**
 * Running so many tasks would take over an hour. So the records of a small job that really ran are copied
 * until it has TASKS, with its one failure last, where a search takes longest to find it.
 */
async function inflate(siteDir: string): Promise<void> {
  const db = new Level<string, object>(join(siteDir, 'store'), { valueEncoding: 'json' });
  const table = <Row>(name: string): Promise<[string, Row][]> =>
    db.iterator<string, Row>({ gt: `${name}/`, lt: `${name}0` }).all();
  const [stored] = await table<{ record: JobRecord; progress: Progress }>('closedJob');
  const real = await table<object>('closedTask');
  const last = real.pop();
  assert(stored && last, 'the store holds no ended job');
  const [[jobKey, job], [failedKey, failed]] = [stored, last];
  const prefix = failedKey.slice(0, failedKey.lastIndexOf('/') + 1);
  const batch = db.batch();
  for (let index = 1; index <= TASKS; index++) {
    const model = index === TASKS ? failed : real[index % real.length]?.[1];
    batch.put(prefix + String(index).padStart(failedKey.length - prefix.length, '0'), { ...model, index });
  }
  job.record.indices = [[1, TASKS, 1]];
  Object.assign(job.progress, { total: TASKS, touched: TASKS });
  job.progress.closed.succeeded = TASKS - 1;
  await batch.put(jobKey, job).write();
  await db.close();
}

/** One job of 100,000 ended tasks and one of 100,000 under way. Each view is loaded afresh from its address. */
export function dashboard(): Promise<void> {
  return withTestnet([1, 4, 4], async ({ intertie, testnet, sites: [a] }) => {
    await intertie('submit', '--array', `1-${REAL_TASKS}`, '--', 'test', '{index}', '-lt', `${REAL_TASKS}`);
    // The job's last task is meant to fail.
    await intertie('wait', '1').catch(() => {});
    await testnet('down');
    await inflate(a.dir);
    await testnet('up');
    await intertie('submit', '--array', `1-${TASKS}`, '--', 'sleep', '2');

    await withBrowser(async (browser) => {
      const page = await browser.newPage();
      const { url } = JSON.parse(await intertie('dashboard', '--json'));
      await page.goto(url);
      await page.getByRole('heading', { name: 'Federation' }).waitFor();
      const task = (index: number): Locator => page.getByLabel(`Task ${index}`, { exact: true });
      const views: [name: string, address: string, shownLast: Locator, maxSeconds?: number][] = [
        ['overview', '', page.locator('.point').first()],
        ['job under way', 'jobs/2', task(50)],
        ['ended job', 'jobs/1', task(50)],
        ['its last page', `jobs/1?from=${TASKS - 50}`, task(TASKS)],
        ['its last task', `jobs/1/tasks/${TASKS}`, page.getByText('Placed at').first()],
        ['its one failure', 'jobs/1?state=failed', task(TASKS), MAX.searchSeconds],
      ];
      for (const [name, address, shownLast, atMost = MAX.viewSeconds] of views) {
        const took = await medianOf(RUNS, async () => {
          await page.goto('about:blank');
          return seconds(() => page.goto(new URL(`#/${address}`, url).href).then(() => shownLast.waitFor()));
        });
        record(`${name}, s`, took, { atMost });
      }
      const heapBytes = await page.evaluate<number>('performance.memory.usedJSHeapSize');
      record("the page's heap, MB", heapBytes / 1e6, { atMost: MAX.heapMb });
    });
  });
}
