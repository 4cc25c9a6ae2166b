import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, test, vi } from 'vitest';
import { processesWith, start } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
const workers = {};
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
  const { token } = await net.json(['invite', '--workers']);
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

test('a removed worker ends its task and exits, and is refused when it dials again', async () => {
  const id = await net.submit('--array 1-3 --local-only --needs gate', net.gate('removed'));
  const tasksDir = join(dirOf('w1'), 'tasks');
  await expect.poll(() => processesWith(tasksDir)).not.toEqual([]);
  await net.ok(['workers', '--remove', 'w1']);
  const refused = { code: 1, stderr: expect.stringMatching('refused this worker: it was removed') };
  expect(await workers.w1.done).toMatchObject(refused);
  expect(processesWith(tasksDir)).toEqual([]);
  expect(await startWorker('w1').done).toMatchObject(refused);
  net.open('removed');
  expect(await net.ended(id)).toMatchObject(Array(3).fill({ state: 'succeeded' }));
});
