import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { INTERTIE, intertie, scratch, start } from './support/command.ts';
import { Federation } from './support/federation.ts';
import { moveToSmallDisk } from './support/small-disk.ts';

const MiB = 2 ** 20;
/** tail holds the whole of a line, until `during` lets it end. */
const holding = (mebibytes, during) =>
  `{ head -c ${mebibytes}M /dev/zero; ${during}; } | tail -n 1 >/dev/null`;
const writing = (mebibytes) => `head -c ${mebibytes}M /dev/zero`;

describe.runIf(inject('smallDisk'))('hosts with a disk of 64 MiB, which lend 60 MiB of memory', () => {
  const net = new Federation();
  const disks = {};
  let worker = null;
  const startHost = () => net.b.start([...disks.b.enter, ...INTERTIE]);
  const hasRoom = (site) =>
    expect.poll(async () => (await site.client.site()).backend).toMatchObject({ disk: 'ok', problem: null });
  const atHost = (...words) => intertie([...words.slice(0, 1), '--dir', net.b.dir, ...words.slice(1)]);
  const causesOf = async (id, index) =>
    (await net.a.client.explain(id, index)).placements.map(({ cause }) => cause);

  // b runs tasks itself, and c on a worker.
  beforeAll(async () => {
    const edit = (text, name) =>
      name === 'c'
        ? text.replace('# kind = "process"', 'kind = "pool"')
        : text.replace('[resources]\n', '$&memory = "60M"\n');
    await net.up([1, 4, 1], { edit });
    await net.b.stop();
    disks.b = await moveToSmallDisk(net.b.dir, 'size=64m,nr_inodes=20000');
    const dir = join(net.root, 'worker');
    disks.c = await moveToSmallDisk(dir, 'size=64m,nr_inodes=20000');
    const { token } = await net.json(['invite', '--workers'], net.c);
    const words = ['worker', '--dir', dir, '--join', token, '--cpus', '4', '--mem', '60M'];
    worker = start(inject('sandboxed') ? words : [...words, '--no-sandbox'], { under: disks.c.enter });
    await startHost();
    const idleCpus = async () => (await net.a.client.peers()).map((peer) => peer.idleCpus);
    await vi.waitFor(async () => expect(await idleCpus()).toEqual([4, 4]), 60_000);
  });
  afterAll(async () => {
    worker?.child.kill();
    await worker?.done;
    await net.down();
    for (const disk of Object.values(disks)) disk.close();
  });

  describe.each(['b', 'c'])('at %s', (host) => {
    const submit = (options, script, cwd) => net.submit(`--sites ${host} ${options}`, script, cwd);

    test('a guest that writes too much is stopped with its cause, and its files go at once', async () => {
      const id = await submit('', `${writing(100)} >x; sleep 600`);
      expect(await net.ended(id)).toMatchObject([{ state: 'failed', cause: 'disk-limit' }]);
      expect(disks[host].freeBytes()).toBeGreaterThan(48 * MiB);
    });

    test('guests that name no memory take turns, and none is failed for its neighbours', async () => {
      const [gate, options] = [`memory-${host}`, '--array 1-3 --needs gate'];
      const id = await submit(options, holding(36, net.gate(gate)));
      const evictions = async () => (await Promise.all([1, 2, 3].map((index) => causesOf(id, index)))).flat();
      await expect.poll(evictions).toContain('evicted');
      await net.running(id, 1);
      net.open(gate);
      expect(await net.ended(id)).toMatchObject(Array(3).fill({ state: 'succeeded' }));
    });

    test("a guest gives way to a task of the site's own that came later", async () => {
      const gate = `own-${host}`;
      const script = holding(36, `echo held >&2; ${net.gate(gate)}`);
      const guest = await submit('--needs gate', script);
      await expect.poll(async () => (await net.run(['logs', guest, '--stderr'])).stdout).toMatch('held');
      const { client } = net[host];
      const own = await client.submit({ command: ['sh', '-c', script], sites: [host], tags: ['gate'] });
      await expect.poll(() => causesOf(guest, 0)).toContain('evicted');
      net.open(gate);
      expect(await net.ended(guest)).toMatchObject([{ state: 'succeeded' }]);
      await client.job(own.id, 60_000);
      expect(await client.explain(own.id, 0)).toMatchObject({ state: 'succeeded', attempts: 1 });
    });
  });

  test.each([
    ['its log', writing(100)],
    ['a file that it then leaves unchecked', `${writing(100)} >x; true`],
    ['a file with no name', `exec 3>x; rm x; ${writing(100)} >&3; sleep 600`],
    ['empty files', 'seq 30000 | xargs touch 2>/dev/null; sleep 600'],
  ])("a guest cannot fill the disk with %s, and the host's own users go on", async (_, script) => {
    const id = await net.submit('--sites b', script);
    expect(await net.ended(id)).toMatchObject([{ state: 'failed', cause: 'disk-limit' }]);
    expect(await atHost('run', '--local-only', '--', 'echo', 'mine')).toMatchObject({
      code: 0,
      stdout: 'mine\n',
    });
  });

  test('guests whose files fit only one at a time all give whole results', async () => {
    const cwd = scratch();
    const id = await net.submit(
      '--sites b --array 1-3',
      `${writing(30)} >out$INTERTIE_TASK_INDEX; sleep 1`,
      cwd,
    );
    expect(await net.ended(id)).toMatchObject(Array(3).fill({ state: 'succeeded' }));
    await net.ok(['fetch', id], cwd);
    expect([1, 2, 3].map((index) => statSync(join(cwd, `out${index}`)).size)).toEqual(
      Array(3).fill(30 * MiB),
    );
  });

  test('copies of inputs, and of outputs that have two names, are made only where they fit', async () => {
    const refused = { state: 'failed', cause: 'disk-limit', detail: expect.stringMatching('the files take') };
    const copied = await net.submit('--sites b --in data', 'true', scratch({ data: randomBytes(30 * MiB) }));
    expect(await net.ended(copied)).toMatchObject([refused]);
    const linked = await net.submit('--sites b', `${writing(30)} >x; ln x y`);
    expect(await net.ended(linked)).toMatchObject([refused]);
  });

  test('cached inputs make way for new ones, and inputs that could never fit are not taken', async () => {
    for (let round = 0; round < 4; round++) {
      const id = await net.submit(
        '--sites b --in data',
        'wc -c <data',
        scratch({ data: randomBytes(12 * MiB) }),
      );
      expect(await net.ended(id)).toMatchObject([{ state: 'succeeded' }]);
    }
    const id = await net.submit('--sites b --in data', 'true', scratch({ data: Buffer.alloc(60 * MiB) }));
    await expect.poll(() => net.ok(['explain', id])).toMatch('no room for these inputs');
    expect(disks.b.freeBytes()).toBeGreaterThan(16 * MiB);
    await net.ok(['cancel', id]);
  });

  test('on a full disk the daemon stays up, starts again, says why it takes nothing, and recovers', async () => {
    onTestFinished(disks.b.free);
    const own = await net.b.client.submit({
      command: ['sh', '-c', net.gate('full')],
      sites: ['b'],
      tags: ['gate'],
    });
    const probe = async (path) =>
      (await fetch(readFileSync(join(net.b.dir, 'api.url'), 'utf8').trim() + path)).json();
    await expect.poll(async () => (await net.b.client.job(own.id)).counts.running).toBe(1);
    // Again and again, since the cache gives up its room, and the store takes some from its reserve.
    const readiness = () => {
      disks.b.fill();
      return probe('/readyz');
    };
    await expect.poll(readiness).toEqual({ ok: false, failing: ['spool', 'disk'] });
    for (let round = 0; round < 2; round++) {
      disks.b.fill();
      await net.b.stop('SIGKILL');
      disks.b.fill();
      await startHost();
    }
    await expect.poll(readiness).toEqual({ ok: false, failing: ['spool', 'disk'] });
    expect(await probe('/healthz')).toMatchObject({ ok: true });
    expect(await atHost('submit', '--', 'true')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching('disk is full'),
    });
    expect((await atHost('doctor', '--timeout', '2s')).stdout).toMatch(
      /failed +back end: The gateway's disk is full/,
    );
    await expect.poll(() => net.ok(['peers'])).toMatch('disk full');
    const guest = await net.submit('--sites b', 'true');
    await expect.poll(() => net.ok(['explain', guest])).toMatch('too little room on its disk');

    disks.b.free();
    net.open('full');
    await hasRoom(net.b);
    expect(await net.ended(guest)).toMatchObject([{ state: 'succeeded', attempts: 1 }]);
    expect((await net.b.client.job(own.id, 60_000)).state).toBe('succeeded');
    expect((await net.json(['jobs'], net.b))[0].id).toBe(own.id);
  });

  test('with its reserve gone too, the store acknowledges nothing until there is room, and then loses nothing', async () => {
    onTestFinished(disks.b.free);
    const { client } = net.b;
    const acknowledged = [];
    const addUser = async () => {
      // Each time, since room that comes free is put into the reserve again.
      rmSync(join(net.b.dir, 'store.reserve'), { force: true });
      disks.b.fill();
      acknowledged.push((await client.addUser(`user${acknowledged.length}`)).name);
    };
    await expect(async () => {
      while (acknowledged.length < 1_000) await addUser();
    }).rejects.toMatchObject({ status: 507, message: expect.stringMatching('disk is full') });
    await expect(client.addUser('refused')).rejects.toMatchObject({ status: 507 });
    for (const command of ['jobs', 'peers']) expect(await atHost(command)).toMatchObject({ code: 0 });

    disks.b.free();
    await hasRoom(net.b);
    acknowledged.push((await client.addUser('later')).name);
    await net.b.stop('SIGKILL');
    await startHost();
    const names = (await client.users()).map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(acknowledged));
    expect(names).not.toContain('refused');
  });

  test('a daemon that starts with no room at all says so, and finishes starting once there is room', async () => {
    onTestFinished(disks.b.free);
    await net.b.stop();
    rmSync(join(net.b.dir, 'store.reserve'));
    disks.b.fill();
    const { child, output, done } = start(['daemon', '--dir', net.b.dir], { under: disks.b.enter });
    onTestFinished(() => child.kill() && done);
    await expect.poll(() => output.stderr).toMatch('the store waits for room');
    disks.b.free();
    await hasRoom(net.b);
  });
});
