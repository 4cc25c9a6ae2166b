import { copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { processesWith, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

let net = null;
beforeEach(() => {
  net = new Federation();
});
afterEach(() => net.down());

/** Five tasks run and wait at the gate, each having printed a number that no second run would repeat. */
async function midSweep() {
  const script = `cat /proc/sys/kernel/random/uuid; ${net.gate('go')}; cat data > out-{index}`;
  const id = await net.submit('--needs gate --array 1-15 --in data', script, scratch({ data: 'intact' }));
  await net.running(id, 5);
  const running = (await net.tasks(id)).filter(({ state }) => state === 'running');
  for (const task of running) {
    await expect.poll(() => net.log(id, task.index)).toMatch(/\n$/);
    task.nonce = await net.log(id, task.index);
  }
  return { id, running };
}

async function expectAllOutputs(id) {
  const dir = scratch();
  await net.ok(['wait', id]);
  await net.ok(['fetch', id], dir);
  expect(readdirSync(dir).map((name) => readFileSync(join(dir, name), 'utf8'))).toEqual(
    Array(15).fill('intact'),
  );
}

test.each([
  ['a', 'SIGKILL', 'end while it is down'],
  ['a', 'SIGTERM', 'run on after it is back'],
  ['b', 'SIGKILL', 'end while it is down'],
  ['b', 'SIGKILL', 'run on after it is back'],
])('site %s gets %s, and its tasks %s: none is lost or run again', async (name, signal, when) => {
  await net.up([1, 2, 2]);
  const { id, running } = await midSweep();
  await net[name].stop(signal);
  expect(existsSync(join(net[name].dir, 'daemon.pid'))).toBe(signal === 'SIGKILL');
  if (when.startsWith('end')) {
    net.open('go');
    await expect.poll(() => processesWith(join(net[name].dir, 'tasks'))).toEqual([]);
  }
  await net.restart(net[name]);
  net.open('go');

  await expectAllOutputs(id);
  expect((await net.tasks(id)).map(({ attempts }) => attempts)).toEqual(Array(15).fill(1));
  for (const { index, nonce } of running) expect(await net.log(id, index)).toBe(nonce);
  for (const site of net.testnet.sites) {
    await expect
      .poll(() => [...readdirSync(join(site.dir, 'tasks')), ...readdirSync(join(site.dir, 'files/spool'))])
      .toEqual([]);
  }
});

test('the tasks of a host that stays down are placed elsewhere', async () => {
  await net.up([1, 2, 2], { lease: '4s' });
  const { id, running } = await midSweep();
  await net.b.stop('SIGKILL');
  net.open('go');
  await expectAllOutputs(id);
  for (const { index } of running.filter(({ site }) => site === 'b')) {
    const { site, placements } = await net.a.client.explain(id, index);
    expect([site === 'b', placements[0].cause]).toEqual([false, 'host-silent']);
  }
});

test('a task outlives the runner, keeps its time limit with no daemon, and is run again if it vanishes', async () => {
  await net.up([2]);
  const wrappers = () => processesWith(join(net.a.dir, 'tasks'));
  const kept = await net.submit('--needs gate', `cat /proc/sys/kernel/random/uuid; ${net.gate('go')}`);
  await expect.poll(() => net.log(kept, 0)).toMatch(/\n$/);
  const nonce = await net.log(kept, 0);
  const [runner] = readFileSync(`/proc/${net.a.pid}/task/${net.a.pid}/children`, 'utf8').split(' ');
  process.kill(Number(runner), 'SIGKILL');
  net.open('go');
  expect([await net.ended(kept), await net.log(kept, 0)]).toMatchObject([
    [{ state: 'succeeded', attempts: 1 }],
    nonce,
  ]);

  const limited = await net.submit('--time 3s', 'sleep 600');
  await expect.poll(() => wrappers().length).toBeGreaterThan(0);
  await net.a.stop('SIGKILL');
  await expect.poll(wrappers).toEqual([]);
  await net.restart(net.a);
  expect(await net.ended(limited)).toMatchObject([{ cause: 'time-limit' }]);

  const vanishing = await net.submit('--needs gate', `echo up; ${net.gate('again')}`);
  await expect.poll(() => net.log(vanishing, 0)).toBe('up\n');
  await net.ok(['testnet', 'down', '--dir', net.testnet.dir]);
  expect(wrappers()).toEqual([]);
  net.open('again');
  await net.ok(['testnet', 'up', '--dir', net.testnet.dir]);
  await net.ended(vanishing);
  expect((await net.a.client.explain(vanishing, 0)).placements.map(({ cause }) => cause)).toEqual([
    'vanished',
    'completed',
  ]);
});

test('following a log outlasts a restart, and what was learned survives it', async () => {
  await net.up([1, 1]);
  const learned = async (id) => (await net.a.client.explain(id, 0)).placements[0].decision.candidates[0];
  const submit = () => net.submit('--needs gate --sites b', net.gate('go'));
  const first = await submit();
  const waiter = net.start(['wait', first]);
  await net.running(first, 1);
  expect(await learned(first)).toMatchObject({ basis: 'default' });
  net.open('go');
  expect((await waiter.done).code).toBe(0);

  const held = await net.submit('--needs gate --local-only', `echo up; ${net.gate('held')}`);
  const follower = net.start(['logs', held, '--follow']);
  await expect.poll(() => follower.output.stdout).toBe('up\n');
  await net.a.stop('SIGKILL');
  await net.restart(net.a);
  net.open('held');
  expect(await follower.done).toMatchObject({ code: 0, stdout: 'up\n' });

  expect((await net.a.client.peers())[0].ratings.finishes.firstHand.successes).toBeCloseTo(1);
  const second = await submit();
  await net.ended(second);
  expect(await learned(second)).toMatchObject({ basis: 'ran-there' });
});

test.each([
  ['two', [1, 1], ['ab', 'ba', 'a', 'b']],
  ['three', [1, 1, 1], ['abc', 'acb', 'bac', 'bca', 'cab', 'cba']],
])('%s gateways find each other again in every restart order', async (_, cpus, orders) => {
  await net.up(cpus);
  for (const order of orders) {
    await Promise.all([...order].map((name) => net[name].stop('SIGKILL')));
    for (const name of order) await net.restart(net[name]);
    for (const { client } of net.testnet.sites) {
      await expect
        .poll(async () => (await client.peers()).map(({ connected }) => connected), { message: order })
        .toEqual(cpus.slice(1).map(() => true));
    }
  }
});

test("a site hears by gossip of another's failures and runtimes", async () => {
  const tool = (text, name) => `${text}[tags.tool]\nsetup = "export BROKEN=${name === 'b' ? 1 : 0}"\n`;
  await net.up([1, 2, 2], { edit: tool });
  const job = { command: ['sh', '-c', 'exit $BROKEN'], tags: ['tool'], sites: ['b', 'c'] };
  const peer = async (name) => (await net.a.client.peers()).find((each) => each.name === name);
  await expect
    .poll(async () => {
      const { id } = await net.c.client.submit({ ...job, indices: [[1, 6, 1]] });
      await net.c.client.job(id, 30_000);
      return (await peer('b')).reliability;
    })
    .toBeLessThan(0.7);

  await net.idle();
  const { id } = await net.a.client.submit({ ...job, sites: ['c'] });
  await net.ended(id);
  expect((await net.a.client.explain(id, 0)).placements[0].decision.candidates).toMatchObject([
    { site: 'c', basis: 'gossiped' },
  ]);
});

test("a killed daemon's process id passes to another site's daemon, which is neither asked nor stopped for it", async () => {
  await net.up([1, 1]);
  await net.a.stop('SIGKILL');
  for (const name of ['daemon.pid', 'api.url']) copyFileSync(join(net.b.dir, name), join(net.a.dir, name));
  await expect(net.a.client.site()).rejects.toThrow('No daemon is running');
  await net.a.stop();
  expect((await net.b.client.site()).name).toBe('b');
});
