import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Client, endpointOf } from '@intertie/api';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { powerOff } from '../packages/execution/src/local/power-off.ts';
import { intertie, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

/** More than the sockets between a daemon and its client can hold. */
const LARGE_BYTES = 40_000_000;

const net = new Federation();
beforeAll(() =>
  net.up([1, 2], {
    edit: (text, name) =>
      name === 'a'
        ? text.replace('# users = { ada = "2T" }', 'users = { ada = "100K" }')
        : text.replace('# jobs = "30d"', 'jobs = "2s"').replace('# uploads = "1d"', 'uploads = "2s"'),
  }),
);
afterAll(() => net.down());

const blobOf = (content) => ({
  hash: createHash('sha256').update(content).digest('hex'),
  bytes: Buffer.byteLength(content),
});
const request = (script, more) => ({ command: ['sh', '-c', script], localOnly: true, ...more });
const shelved = ({ dir }) =>
  readdirSync(join(dir, 'files'))
    .filter((blobStore) => /^(user|results)-/.test(blobStore))
    .flatMap((blobStore) => readdirSync(join(dir, 'files', blobStore)));

async function clientOf(name) {
  const { token } = await net.a.client.addUser(name);
  return new Client(() => ({ ...endpointOf(net.a.dir), token }));
}

async function send(client, content) {
  await client.missing([blobOf(content)]);
  await client.upload(blobOf(content), [Buffer.from(content)]);
  return [{ path: 'in', content: blobOf(content), executable: false }];
}

async function finish(client, job) {
  const { id } = await client.submit(job);
  await expect.poll(async () => (await client.job(id, 1000)).finishedAt).not.toBeNull();
  return id;
}

test('remove frees a finished job, but no input that another job or a submission under way needs', async () => {
  const { client } = net.a;
  const cwd = scratch({ in: 'shared input' });
  const done = await net.submit('--in in --sites b', 'rev in > out; echo log', cwd);
  const open = await net.submit('--in in --local-only --needs gate', `${net.gate('open')}; cat in`, cwd);
  await net.ended(done);
  const pending = await send(client, 'sent, not yet submitted');
  const before = shelved(net.a).length;

  const { code, stdout, stderr } = await net.run(['remove', done, open, '999']);
  expect([code, stdout]).toEqual([1, 'Removed 1 job.\n']);
  expect(stderr).toMatch(/has no job "999".*\n.*has not finished.*intertie cancel/);
  // The output, its list and the log.
  expect(shelved(net.a)).toHaveLength(before - 3);
  expect((await net.run(['fetch', done])).stderr).toMatch(`Job ${done} has been removed with its files`);

  net.open('open');
  await net.ended(open);
  const late = await finish(client, request('cat in', { inputs: pending }));
  expect([await net.log(open, 0), await net.log(late, 0)]).toEqual([
    'shared input',
    'sent, not yet submitted',
  ]);
  await expect((await clientOf('bob')).remove({ jobs: [late] })).resolves.toMatchObject({ removed: [] });
  expect(await client.remove({ jobs: [open, late] })).toMatchObject({ refused: [], swept: true });
  expect(shelved(net.a)).toEqual([]);
});

test('a modular job goes as a whole, and not while a rerun has yet to take its outputs', async () => {
  const { client } = net.a;
  const toml = `needs = "gate"
    sites = "a"
    [modules.make]
    command = "echo made > part"
    [modules.flaky]
    command = "test -e ${net.gateDir}/mended && ${net.gate('flaky')}"
    [modules.use]
    command = "cat part"
    after = ["make", "flaky"]`;
  const id = (await net.ok(['submit', 'job.toml'], scratch({ 'job.toml': toml }))).trim();
  await net.ended(id);
  net.open('mended');
  const rerun = await client.rerun(id);
  const { refused } = await client.remove({ jobs: [String(Number(id) + 1), id] });
  expect(refused.map(({ reason }) => reason).join()).toMatch(
    /is a module of job.*Job \d+ has yet to take the outputs/,
  );

  net.open('flaky');
  await net.ended(rerun.id);
  expect((await client.remove({ jobs: [id] })).removed).toEqual([id]);
  expect(await net.log(rerun.modules.at(-1).id, 0)).toBe('made\n');
  await client.remove({ jobs: [rerun.id] });
  expect([shelved(net.a), await client.jobs()]).toEqual([[], []]);
});

test('a quota refuses uploads early and jobs once results have passed it, and loses no result', async () => {
  const ada = await clientOf('ada');
  const large = randomBytes(150 * 1024);
  await expect(ada.missing([blobOf(large)])).rejects.toThrow(
    /is 100 KiB.*needs 150 KiB more\. Send less.*quota\.users\.ada/,
  );
  await expect(ada.missing([blobOf('small')], large.length)).rejects.toThrow(/quota of ada/);
  const halves = [large.subarray(0, 75 * 1024), large.subarray(75 * 1024)];
  const sent = await Promise.allSettled(halves.map((half) => ada.upload(blobOf(half), [half])));
  expect(sent.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);

  const id = await finish(ada, request('head -c 51200 /dev/zero; exit 1'));
  expect(await net.log(id, 0)).toHaveLength(51_200);
  const over = /holds 75 KiB of inputs and 50 KiB of results\. Free 25 KiB with `intertie remove/;
  await expect(ada.submit(request('true'))).rejects.toThrow(over);
  await expect(ada.rerun(id)).rejects.toThrow(over);
  expect(await net.ok(['quota'])).toMatch(
    /ada +75 KiB +0 B +50 KiB +125 KiB +100 KiB +25 KiB over\nadmin .* 500 GiB/,
  );

  await ada.remove({ jobs: [id], uploads: true });
  expect(await ada.quotas()).toEqual([
    { user: 'ada', inputBytes: 0, treeBytes: 0, resultBytes: 0, quotaBytes: 102_400 },
  ]);
  await expect(ada.backup()).rejects.toMatchObject({ status: 403 });
});

test('lists of inputs count against the quota before they are written', async () => {
  const ada = await clientOf('ada');
  const inputs = Array.from({ length: 5_000 }, (_, at) => ({
    path: `${'d'.repeat(30)}${at}`,
    executable: false,
  }));
  await expect(ada.submit(request('true', { inputs }))).rejects.toMatchObject({ status: 413 });
  expect(shelved(net.a)).toEqual([]);
});

test("an interrupted submit keeps no input of a removed job, and a removed user's uploads can be cleared", async () => {
  const [bob, carol] = [await clientOf('bob'), await clientOf('carol')];
  await send(bob, 'sent twice');
  await bob.remove({ jobs: [await finish(bob, request('true', { inputs: await send(bob, 'sent twice') }))] });
  expect(shelved(net.a)).toEqual([]);

  await Promise.all([send(bob, 'of bob'), send(carol, 'of carol')]);
  await net.a.client.removeUser('carol');
  await net.a.client.remove({ uploads: true });
  expect(shelved(net.a)).toEqual([blobOf('of bob').hash]);
  await bob.remove({ uploads: true });
});

test('a rerun that is repeated under its key is answered after the first job has been removed', async () => {
  const bob = await clientOf('bob');
  const id = await finish(bob, request('false'));
  const rerun = (idempotencyKey) => bob.rerun(id, {}, { idempotencyKey });
  const first = await rerun('once');
  expect((await bob.remove({ jobs: [id] })).removed).toEqual([id]);
  expect((await rerun('once')).id).toBe(first.id);
  await expect(rerun('another')).rejects.toMatchObject({ status: 410 });
  await net.ended(first.id);
});

test('finished jobs and forsaken uploads expire, but not a job that is being downloaded', async () => {
  const { client } = net.b;
  const { hash } = blobOf(Buffer.alloc(LARGE_BYTES));
  const { id } = await client.submit(request(`head -c ${LARGE_BYTES} /dev/zero`));
  await client.job(id, 60_000);
  const download = await client.download(id, 0, hash);
  await send(client, 'never submitted');
  const later = await client.submit(request('cp in out', { inputs: await send(client, 'input') }));

  await expect.poll(() => shelved(net.b).length).toBe(1);
  await expect(client.job(later.id)).rejects.toMatchObject({ status: 410 });
  expect((await client.remove({ jobs: [id] })).refused[0].reason).toMatch(/is being fetched/);
  expect((await buffer(download)).length).toBe(LARGE_BYTES);
  await expect.poll(() => shelved(net.b)).toEqual([]);
  expect(await client.jobs()).toEqual([]);
});

test('a download or a backup whose client has gone keeps nothing', async () => {
  const { client } = net.a;
  const id = await finish(client, request(`head -c ${LARGE_BYTES} /dev/zero`));
  for (const content of [(await client.log(id, 0, 'stdout')).content, await client.backup()])
    for await (const _ of content) break;
  await expect.poll(async () => (await client.remove({ jobs: [id] })).removed).toEqual([id]);
  await expect.poll(async () => (await client.remove({ uploads: true })).swept).toBe(true);
  expect(shelved(net.a)).toEqual([]);
});

test('a backup under way keeps the files of a removed job, and after kill -9 they go', async () => {
  const { client } = net.a;
  const id = await finish(client, request(`head -c ${LARGE_BYTES} /dev/zero`));
  await client.backup();
  expect(await client.remove({ jobs: [id] })).toEqual({ removed: [id], refused: [], swept: false });
  expect(shelved(net.a)).toHaveLength(1);
  await net.a.stop('SIGKILL');
  await net.restart(net.a);
  await expect.poll(() => shelved(net.a)).toEqual([]);
  await expect(client.job(id)).rejects.toMatchObject({ status: 410 });
});

test('a site that is backed up in mid-sweep, goes on and is destroyed, is restored and ends the sweep, twice', async () => {
  const { a } = net;
  await net.idle();
  const cwd = scratch({ in: 'data' });
  const once = await net.submit(
    '--array 1-2 --sites b --at-most-once --needs gate --cpus 2',
    net.gate('sweep'),
  );
  await net.running(once, 1);
  const script = `[ {index} -le 2 ] || ${net.gate('sweep')}; echo $(cat in) {index} > out-{index}`;
  const id = await net.submit('--array 1-8 --in in --needs gate', script, cwd);
  await expect.poll(async () => (await a.client.job(id)).counts).toMatchObject({ succeeded: 2, running: 1 });
  const [whole, bare] = ['whole.tar', 'bare.tar'].map((name) => join(cwd, name));
  expect(await net.ok(['backup', whole])).toMatch(/with 6 files/);
  expect((await net.run(['backup', whole])).stderr).toMatch(/exists.*--force/);
  // The newer is restored last, and knows nothing of the ids that the older has led to.
  await net.ok(['backup', bare, '--no-files']);
  net.open('sweep');
  await Promise.all([net.ended(id), net.ended(once)]);
  let lastId = await finish(a.client, request('true'));

  const rebuild = async (file) => {
    await a.stop('SIGKILL');
    await powerOff(a.dir);
    rmSync(a.dir, { recursive: true });
    const { code, stderr } = await intertie(['restore', file, '--dir', a.dir]);
    expect(code, stderr).toBe(0);
    await net.restart(a);
    await a.client.confirm({ all: true });
    await expect.poll(async () => (await a.client.peers())[0].idleCpus).toBe(2);
    await expect(a.client.job(lastId)).rejects.toThrow(/restored from a backup/);
    // The host takes an attempt, and an advert, only if its numbers are above all that it has seen.
    const next = await finish(a.client, request('true', { localOnly: false, sites: ['b'] }));
    expect([Number(next) > Number(lastId), (await a.client.job(next)).state]).toEqual([true, 'succeeded']);
    await expect.poll(async () => (await net.b.client.peers())[0].idleCpus).toBe(1);
    lastId = next;
    expect((await net.ended(once)).map(({ state, cause }) => `${state} ${cause}`)).toEqual(
      Array(2).fill('lost vanished'),
    );
    return stderr;
  };

  expect(await rebuild(whole)).toMatch(/Open jobs that go on: 2/);
  await net.ended(id);
  await net.ok(['fetch', id], cwd);
  for (let index = 1; index <= 8; index++)
    expect(readFileSync(join(cwd, `out-${index}`), 'utf8')).toBe(`data ${index}\n`);

  expect(await rebuild(bare)).toMatch(/cancelled.*: 1\./);
  expect((await a.client.job(id)).counts).toMatchObject({ succeeded: 2, cancelled: 6 });
  expect((await net.run(['fetch', id], cwd)).stderr).toMatch(/no longer has the files of 2 tasks/);
  await expect(a.client.rerun(id)).rejects.toThrow(/no longer has the job's inputs/);
});
