// A pool's gateway revokes one user, one partner and one worker after its backup, and is then restored.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, test, vi } from 'vitest';
import { intertie, start } from './support/command.ts';
import { Federation } from './support/federation.ts';
import { ask, newUser } from './support/users.ts';

const net = new Federation();
const workers = {};
const TOKENS = { 'admin.token': '/v1/site', 'metrics.token': '/metrics' };
let [ada, eve, oldTokens, restoreSaid] = [];

const readTokens = () =>
  Object.keys(TOKENS).map((name) => readFileSync(join(net.a.dir, name), 'utf8').trim());
const connectedWorkers = async () =>
  (await net.a.client.workers()).filter(({ connected }) => connected).map(({ name }) => name);

function startWorker(name, ...more) {
  const words = ['worker', '--dir', join(net.root, name), '--name', name, '--cpus', '1', ...more];
  workers[name] = start(inject('sandboxed') ? words : [...words, '--no-sandbox']);
}

beforeAll(async () => {
  const edit = (text, name) => (name === 'a' ? text.replace('# kind = "process"', 'kind = "pool"') : text);
  const { a } = await net.up([1, 1, 1], { edit });
  const { token } = await a.client.invite(600_000, 'workers');
  for (const name of ['kept', 'stolen']) startWorker(name, '--join', token);
  await vi.waitUntil(async () => (await connectedWorkers()).length === 2, 60_000);
  [ada, eve] = [await newUser(a, 'ada'), await newUser(a, 'eve', 'admin')];
  const backup = join(net.root, 'a.tar');
  await net.ok(['backup', backup], net.root);
  oldTokens = readTokens();

  await Promise.all([a.client.removeUser('eve'), a.client.removePeer('c'), a.client.removeWorker('stolen')]);
  await workers.stolen.done;
  await a.stop('SIGKILL');
  rmSync(a.dir, { recursive: true });
  restoreSaid = (await intertie(['restore', backup, '--dir', a.dir])).stderr;
  await net.restart(a);
  startWorker('stolen');
});
afterAll(async () => {
  for (const { child } of Object.values(workers)) child.kill();
  await Promise.all(Object.values(workers).map(({ done }) => done));
  await net.down();
});

test('no token of the backup works, and a user is told why', async () => {
  for (const { client } of [ada, eve])
    await expect(client.site()).rejects.toThrow(/suspended.*restored.*administrator.*intertie confirm/);
  const statuses = (tokens) =>
    Promise.all(
      Object.values(TOKENS).map(
        async (path, at) => (await ask(net.a, 'GET', path, { token: tokens[at] })).status,
      ),
    );
  expect([await statuses(oldTokens), await statuses(readTokens())]).toEqual([
    [401, 401],
    [200, 200],
  ]);
});

test('partners and workers are told why, and the workers go on waiting', async () => {
  await expect
    .poll(() => net.c.client.peers())
    .toContainEqual(expect.objectContaining({ name: 'a', suspendsUs: true }));
  expect((await intertie(['peers', '--dir', net.c.dir])).stdout).toMatch(
    /^a: .*has suspended this site. Its administrator .*intertie confirm/m,
  );
  for (const { output } of Object.values(workers))
    await expect
      .poll(() => output.stderr)
      .toMatch(/administrator.*intertie confirm.*this worker is suspended/);
  expect(await connectedWorkers()).toEqual([]);
});

test('the administrator sees it everywhere, with the next step', async () => {
  expect(restoreSaid).toMatch(/Suspended.*: 2 users, 2 partners, 2 workers\.\n.*intertie confirm --dir/);
  const lines = ['confirm', 'users list', 'peers', 'workers', 'doctor'];
  const [list, users, peers, pool, doctor] = await Promise.all(lines.map((line) => net.run(line.split(' '))));
  expect(list.stdout).toMatch(/user +eve +admin\npartner +[bc] +12D.*\n.*\nworker +(kept|stolen) +12D/);
  expect(users.stdout).toMatch(/ada +user +suspended/);
  expect(peers.stdout).toMatch(/^b .* suspended$/m);
  expect(pool.stdout).toMatch(/^kept .* suspended/m);
  expect([doctor.code, doctor.stdout]).toEqual([
    1,
    expect.stringMatching(/^warning +suspended: .*\n.*intertie confirm.*failed +partner b: It is suspended/s),
  ]);
});

test('those who are confirmed work as before, and the others stay out', async () => {
  const mistaken = await net.run(['confirm', '--users', 'ada', '--partners', 'nobody']);
  expect([mistaken.code, mistaken.stderr]).toEqual([1, expect.stringMatching(/No partner called "nobody"/)]);
  await expect(ada.client.site()).rejects.toThrow(/suspended/);

  const asGuest = { command: ['true'], sites: ['a'] };
  const [welcome, unwelcome] = [await net.b.client.submit(asGuest), await net.c.client.submit(asGuest)];
  const [atB, atC] = await Promise.all(['b', 'c'].map((site) => net.submit(`--sites ${site}`, 'true')));
  expect(await net.ok('confirm --users ada --partners b --workers kept'.split(' '))).toBe(
    'Confirmed 1 user, 1 partner, 1 worker.\n',
  );
  expect(await net.ended(atB)).toMatchObject([{ state: 'succeeded', site: 'b' }]);
  await expect.poll(async () => (await net.b.client.job(welcome.id)).state).toBe('succeeded');
  await expect(ada.client.confirm({ all: true })).rejects.toMatchObject({ status: 403 });

  await expect(eve.client.site()).rejects.toThrow(/suspended/);
  expect(await connectedWorkers()).toEqual(['kept']);
  expect(await net.ok(['explain', atC])).toMatch(/c .*is suspended/);
  expect((await intertie(['explain', unwelcome.id, '--dir', net.c.dir])).stdout).toMatch(
    /a .*has suspended this site/,
  );
  expect([(await net.a.client.job(atC)).state, (await net.c.client.job(unwelcome.id)).state]).toEqual([
    'waiting',
    'waiting',
  ]);
});

test('gossip flows again with a partner that is confirmed', async () => {
  await expect.poll(async () => (await net.a.client.peers())[0].idleCpus).toBe(1);
  await net.b.client.submit({ command: ['sleep', '600'], localOnly: true });
  await expect.poll(async () => (await net.a.client.peers())[0].idleCpus).toBe(0);
});
