import { DiskUsageReader } from '@intertie/files';
import { expect, test, vi } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { Store } from '../store/store.ts';
import { Health } from './health.ts';
import { StoreMonitor } from './store-monitor.ts';

const backend = { problem: () => undefined };
const disk = { storeIsFull: false };
const roomy = { bsize: 4096, blocks: 1e6, bavail: 1e6, files: 10, ffree: 10 };

test('a store that has failed is unhealthy', async () => {
  const store = await Store.open(scratchDir());
  const watch = new StoreMonitor(store);
  const health = new Health(watch, backend, new DiskUsageReader('', async () => roomy), disk);
  await watch.write([{ table: 'user', key: 'ada' }]);
  expect(health.liveness()).toEqual({ store: true });
  await store.close();
  await expect(watch.write([])).rejects.toThrow();
  expect(await health.readiness()).toEqual({ store: false, backend: true, spool: true, disk: true });
});

test('a store that hangs is unhealthy until it answers', async () => {
  let [nowMs, answer] = [0, undefined];
  const hanging = new Promise((resolve) => {
    answer = resolve;
  });
  const watch = new StoreMonitor(
    { write: () => hanging, database: { isWaitingForRoom: false } },
    () => nowMs,
  );
  const writing = watch.write([]);
  expect(watch.isWorking).toBe(true);
  nowMs = 30_000;
  expect(watch.isWorking).toBe(false);
  answer();
  await writing;
  expect(watch.isWorking).toBe(true);
});

test.each([
  [{ bavail: 100 }, false],
  [{ blocks: 16_000, bavail: 8_000 }, true],
  [{ ffree: 0 }, false],
  [{ files: 0, ffree: 0 }, true],
])('a spool with %j is ready: %s', async (stats, spool) => {
  const gauge = new DiskUsageReader('', async () => ({ ...roomy, ...stats }));
  expect(await new Health({ isWorking: true }, backend, gauge, disk).readiness()).toMatchObject({ spool });
});

test('a spool that hangs is asked once, however many probes come', async () => {
  const measure = vi.fn(() => new Promise(() => {}));
  const gauge = new DiskUsageReader('', measure);
  expect([await gauge.read(), await gauge.read()]).toEqual([undefined, undefined]);
  expect(measure).toHaveBeenCalledOnce();
});
