import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { powerOff } from '../packages/execution/src/local/power-off.ts';
import { intertie, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

// One site, which is backed up without files while it is drained, in mid-work, and its settings in mid-edit.
const net = new Federation();
const read = (name) => readFileSync(join(net.a.dir, name), 'utf8');
let [sweep, modular, finished, metricsToken, said] = [];

beforeAll(async () => {
  const { a } = await net.up([3]);
  await a.client.addUsers({ names: ['ada', 'bob'], role: 'admin' });
  finished = await net.submit('', 'echo a log', net.root);
  sweep = await net.submit(
    '--array 1-3 --needs gate',
    `[ {index} -le 2 ] || ${net.gate('go')}; echo {index} > out-{index}`,
    net.root,
  );
  writeFileSync(
    join(net.root, 'job.toml'),
    `needs = "gate"
    [modules.make]
    command = "echo made > part"
    [modules.slow]
    command = "${net.gate('go')}"
    [modules.use]
    command = "cat part"
    after = ["make", "slow"]`,
  );
  modular = (await net.ok(['submit', 'job.toml'], net.root)).trim();
  for (const [id, succeeded] of [
    [finished, 1],
    [sweep, 2],
    [modular, 1],
  ])
    await vi.waitUntil(async () => (await a.client.job(id)).counts.succeeded === succeeded, 60_000);
  await a.client.drain({ all: true });

  const [file, config] = [join(net.root, 'a.tar'), read('intertie.toml')];
  metricsToken = read('metrics.token');
  appendFileSync(join(a.dir, 'intertie.toml'), '[half written');
  const run = async (...words) => {
    const { code, stderr } = await intertie([...words, '--dir', a.dir]);
    expect(code, stderr).toBe(0);
    return stderr;
  };
  said = { backup: await run('backup', file, '--no-files'), check: await run('restore', file, '--check') };
  await a.stop('SIGKILL');
  await powerOff(a.dir);
  rmSync(a.dir, { recursive: true });
  said.restore = await run('restore', file, '--revoke-tokens');
  writeFileSync(join(a.dir, 'intertie.toml'), config);
  await net.restart(a);
});
afterAll(() => net.down());

test('settings that are not valid are named, and stop no restore', () => {
  for (const text of Object.values(said)) expect(text).toMatch(/[Mm]end.*\n.*intertie\.toml/);
});

test('a drain is kept, and both the restore and the doctor name it', async () => {
  expect(said.restore).toMatch('starts no tasks until `intertie resume`');
  const { code, stdout } = await net.run(['doctor', '--timeout', '1h']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^warning +drain: .*\n.*intertie resume/)]);
});

test('revoked users are listed as such, and get new tokens with their old roles once those are confirmed', async () => {
  expect(await net.ok(['users', 'add', 'ada', '--csv'])).toMatch(/ada,admin,\w{64}/);
  expect(await net.ok(['users', 'list'])).toMatch(/ada +admin +suspended +-\nbob +admin +none/);
  await net.ok(['confirm', '--users', 'ada']);
  expect(await net.ok(['users', 'list'])).toMatch(/ada +admin +issued/);
  expect(read('metrics.token')).not.toBe(metricsToken);
});

test('results that are gone cost no quota, hide no new ones, and can be made again', async () => {
  const { client } = net.a;
  const resultBytes = async () => (await client.quotas()).find(({ user }) => user === 'admin').resultBytes;
  expect(said.restore).toMatch(/go on: 1\.\n.*cancelled.*: 1\./);
  expect(await resultBytes()).toBe(0);
  net.open('go');
  await client.resume();
  await net.ended(sweep);
  await client.remove({ jobs: [finished] });
  expect(await resultBytes()).toBe('3\n'.length);

  const cwd = scratch();
  const { code, stderr } = await net.run(['fetch', sweep], cwd);
  expect([code, readdirSync(cwd)]).toEqual([1, ['out-3']]);
  expect(stderr).toMatch(/files of 2 tasks.*: 1-2\. .*intertie rerun/);
  const { id } = await client.rerun(sweep);
  expect((await net.ended(id)).map(({ index }) => index)).toEqual([1, 2]);
  await net.ok(['fetch', id], cwd);
  expect(readdirSync(cwd).sort()).toEqual(['out-1', 'out-2', 'out-3']);
});

test('a modular job that cannot be fed is cancelled whole, and a rerun makes what it lacks', async () => {
  const { client } = net.a;
  await net.ended(modular);
  expect((await client.job(modular)).counts).toMatchObject({ succeeded: 1, cancelled: 2 });
  const rerun = await client.rerun(modular);
  await net.ended(rerun.id);
  expect(await net.log(rerun.modules.at(-1).id, 0)).toBe('made\n');
});
