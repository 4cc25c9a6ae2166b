import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, test, vi } from 'vitest';
import { processesWith, start } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
const workers = {};
let token = '';
const dirOf = (name) => join(net.root, name);
const listed = () => net.a.client.workers();

function startWorker(name, ...more) {
  const words = ['worker', '--dir', dirOf(name), '--name', name, '--cpus', '1', ...more];
  workers[name] = start(inject('sandboxed') ? words : [...words, '--no-sandbox']);
  return workers[name];
}

beforeAll(async () => {
  const asPool = (text) =>
    `${text.replace('# kind = "process"', 'kind = "pool"')}[tags.absent]\npaths = ["/no/such"]\n`;
  await net.up([1, 1], { edit: (text, name) => (name === 'a' ? asPool(text) : text) });
  ({ token } = await net.json(['invite', '--workers']));
  for (const name of ['w1', 'w2', 'w3']) startWorker(name, '--join', token);
  const connected = async () => (await listed()).filter((worker) => worker.connected);
  await vi.waitFor(async () => expect(await connected()).toHaveLength(3), 60_000);
});
afterAll(async () => {
  for (const { child } of Object.values(workers)) child.kill();
  await Promise.all(Object.values(workers).map(({ done }) => done));
  await net.down();
});

test('the doctor says at once that no worker has a tag', async () => {
  const { stdout } = await net.run(['doctor', '--timeout', '1h']);
  expect(stdout).toMatch(/failed +tag absent: No worker that is connected has its paths/);
});

test("the pool advertises its workers' system", async () => {
  const systemsAt = async (site) => (await site.client.site()).nodeClasses.map(({ system }) => system);
  await expect.poll(() => systemsAt(net.b)).toEqual([expect.any(String)]);
  await expect.poll(() => systemsAt(net.a)).toEqual(await systemsAt(net.b));
});

test('a task that fails everywhere is tried on two workers, or one under --at-most-once, and moves no rating', async () => {
  const failed = (attempts) => Array(6).fill({ state: 'failed', cause: 'exit-code', attempts });
  expect(await net.ended(await net.submit('--array 1-6 --local-only', 'exit 1'))).toMatchObject(failed(2));
  expect(await listed()).toMatchObject(Array(3).fill({ rating: 1, leftOut: null }));
  expect(await net.ended(await net.submit('--local-only --at-most-once', 'exit 1'))).toMatchObject([
    failed(1)[0],
  ]);
});

test('a guest that has no other site gets its second try here', async () => {
  await expect.poll(async () => (await net.b.client.peers())[0].idleCpus).toBe(3);
  const { id } = await net.b.client.submit({ command: ['false'], sites: ['a'] });
  await expect.poll(async () => (await net.b.client.job(id, 1000)).state).toBe('failed');
  expect((await net.b.client.explain(id, 0)).placements).toMatchObject(
    Array(2).fill({ site: 'a', cause: 'exit-code' }),
  );
});

test('a worker that fails every task at once gets few of them, costs none, and regains work after repair', async () => {
  startWorker('bad', '--join', token);
  const bad = async () => (await listed()).find(({ name }) => name === 'bad');
  await expect.poll(async () => (await bad())?.connected).toBe(true);
  // A task can tell its worker by where its directory lies.
  const needsMount = `! { pwd; cat /proc/self/mountinfo; } | grep -q /bad/tasks/ || [ -e ${net.gateDir}/mounted ] || exit 1`;
  const script = `${needsMount}; sleep 0.1`;
  const sweep = await net.submit('--array 1-90 --local-only --needs gate', script);
  await expect
    .poll(() => net.ok(['workers']))
    .toMatch(/^bad .* 0\.\d\d .*left out for .* in a row failed there/m);
  const tasks = await net.ended(sweep);
  expect(tasks).toMatchObject(Array(90).fill({ state: 'succeeded' }));
  const wasted = tasks.reduce((all, { attempts }) => all + attempts - 1, 0);
  expect(wasted).toBeGreaterThanOrEqual(3);
  expect(wasted).toBeLessThanOrEqual(8);
  expect((await listed()).filter(({ rating }) => rating < 1)).toMatchObject([{ name: 'bad' }]);

  // The others are kept busy, so the waiting tasks are the mended worker's once its pause ends.
  const held = await net.submit('--array 1-3 --local-only --needs gate', net.gate('mended'));
  await net.running(held, 3);
  net.open('mounted');
  const rest = await net.submit('--array 1-5 --local-only --needs gate', script);
  await expect.poll(async () => (await bad()).successes).toBeGreaterThan(4);
  expect(await net.ended(rest)).toMatchObject(Array(5).fill({ state: 'succeeded', attempts: 1 }));
  net.open('mended');
  await net.ended(held);
});

test('a removed worker ends its task and exits, and is refused when it dials again', async () => {
  const id = await net.submit('--array 1-4 --local-only --needs gate', net.gate('removed'));
  const tasksDir = join(dirOf('w1'), 'tasks');
  await expect.poll(() => processesWith(tasksDir)).not.toEqual([]);
  await net.ok(['workers', '--remove', 'w1']);
  const refused = { code: 1, stderr: expect.stringMatching('refused this worker: it was removed') };
  expect(await workers.w1.done).toMatchObject(refused);
  expect(processesWith(tasksDir)).toEqual([]);
  expect(await startWorker('w1').done).toMatchObject(refused);
  net.open('removed');
  expect(await net.ended(id)).toMatchObject(Array(4).fill({ state: 'succeeded' }));
});
