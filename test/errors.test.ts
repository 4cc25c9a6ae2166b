import { once } from 'node:events';
import { appendFileSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { join } from 'node:path';
import { Client } from '@intertie/api';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { intertie, scratch, start } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
beforeAll(() => net.up([1, 2]));
afterAll(() => net.down());

function expectOneMessage({ code, stdout, stderr }, expectedCode, message) {
  expect(stderr).toMatch(/^intertie: [^\n]+\n$/);
  expect(stderr).toMatch(message);
  expect([code, stdout]).toEqual([expectedCode, '']);
}

test.each([
  ['submit --tiem 1h -- true', 2, /unknown option '--tiem'.*Did you mean --time/],
  ['submit --time soon -- true', 2, /--time.*Give a duration/],
  ['submit --array 5-1 -- true', 2, /--array.*Give indices/],
  ['submit --array 1-99999999 -- true', 2, /limit is 10,000,000. Split/],
  ['submit --array 1-1000000 --in x{index} -- true', 2, /limit is 200,000/],
  ['submit --local-only --sites b -- true', 2, /cannot be used with/],
  ['submit', 2, /nothing to run/],
  ['submit sleep 1', 2, /no script called "sleep".*put --/],
  ['submit --each a.txt b.txt -- cat {}', 2, /no script|in quotes/],
  ['submit --in ../up -- true', 2, /leaves the task's directory/],
  ['submit --in /etc/passwd -- true', 2, /is absolute/],
  ['submit --out a/../../up -- true', 2, /leaves the task's directory/],
  ['submit --in outside -- true', 1, /leaves this directory through a link/],
  ['submit --in missing.csv -- true', 1, /"missing.csv" does not exist/],
  ['submit --each *.fq -- true', 1, /matches no file/],
  ['submit --cpus 3 -- true', 1, /No known site could ever run.*b has at most 2 CPUs.*lower --cpus/],
  ['submit --sites z -- true', 1, /No site is called "z". Choose from: a, b/],
  ['submit --time 400d -- true', 2, /--time.*at most 366 d/],
  ['invite --expires 367d', 2, /--expires.*at most 366 d/],
  ['submit --at-most-once --retries 1 -- true', 1, /forbids a second run/],
  ['status 999', 1, /no job "999"/],
  ['join intertie1abc', 1, /not a whole invitation/],
  ['stauts', 2, /Did you mean status/],
])('%s', async (line, code, message) => {
  const dir = scratch({ 'a.txt': '', 'b.txt': '' });
  symlinkSync('/etc', join(dir, 'outside'));
  expectOneMessage(await net.run(line.split(' '), dir), code, message);
  expect(await net.a.client.jobs()).toEqual([]);
});

describe('a site', () => {
  async function newSite(...options) {
    const dir = join(scratch(), 'site');
    const listen = ['--listen', '/ip4/127.0.0.1/tcp/0'];
    expect((await intertie(['init', '--dir', dir, '--name', 'new', ...listen, ...options])).code).toBe(0);
    return dir;
  }

  async function runDaemon(dir, env) {
    const daemon = start(['daemon', '--dir', dir], { env });
    onTestFinished(async () => {
      daemon.child.kill('SIGKILL');
      await daemon.done;
    });
    await expect.poll(() => daemon.output.stderr).toMatch('gateway ready');
    return daemon;
  }

  /** The daemon logs JSON lines, and its last words are the message. */
  async function refusal(dir) {
    const result = await intertie(['daemon', '--dir', dir]);
    return { ...result, stderr: result.stderr.replace(/^\{.*\n/gm, '') };
  }

  test('with no daemon, a bad configuration, or a second init', async () => {
    const dir = await newSite();
    expectOneMessage(
      await intertie(['jobs', '--dir', dir]),
      1,
      `Start it with: intertie daemon --dir ${dir}`,
    );
    expectOneMessage(await intertie(['init', '--dir', dir, '--name', 'again']), 1, /is a site already/);
    expectOneMessage(await intertie(['jobs']), 2, /No gateway was named/);
    appendFileSync(join(dir, 'intertie.toml'), 'task_disc = "1G"\n');
    expectOneMessage(await refusal(dir), 1, /intertie.toml: limits.task_disc is not a setting/);
  });

  test('whose port is in use', async () => {
    const { addresses } = await net.a.client.site();
    expectOneMessage(
      await refusal(await newSite('--listen', addresses[0])),
      1,
      /port is in use.*network.listen/,
    );
    const { host } = new URL(readFileSync(join(net.a.dir, 'api.url'), 'utf8').trim());
    expectOneMessage(await refusal(await newSite('--api', host)), 1, /port is in use.*api.listen/);
  });

  test('that has a daemon already keeps it', async () => {
    expectOneMessage(await refusal(net.a.dir), 1, `already running in ${net.a.dir} (process ${net.a.pid})`);
    expect((await net.a.client.site()).pid).toBe(net.a.pid);
  });

  test('joins with an invitation, which works once, and stops cleanly', async () => {
    const [first, second] = [await newSite(), await newSite()];
    const daemon = await runDaemon(first);
    await runDaemon(second);
    const token = await net.ok(['invite']);
    expect(token).toMatch(/^\S+\n$/);
    expect((await intertie(['--dir', first, 'join', token.trim()])).stdout).toMatch(/^Joined a/);
    expect(await net.json(['peers'], { dir: first })).toMatchObject([{ name: 'a', connected: true }]);
    expectOneMessage(await intertie(['join', token, '--dir', second]), 1, /has been used. Ask for a new/);

    daemon.child.kill('SIGTERM');
    const { code, stderr } = await daemon.done;
    expect([code, JSON.parse(stderr.trim().split('\n').at(-1)).msg]).toEqual([0, 'gateway stopping']);
  });

  test('that has hung does not keep wait past its timeout', async () => {
    const dir = await newSite();
    (await runDaemon(dir)).child.kill('SIGSTOP');
    expect(await intertie(['wait', '1', '--timeout', '1s', '--dir', dir])).toMatchObject({
      code: 124,
      stderr: expect.stringMatching('does not answer'),
    });
  });

  test('that goes away during a wait does not make the timeout look like a failed job', async () => {
    const job = { id: '1', finishedAt: null, total: 1, counts: {}, sites: {}, awaits: [], causes: [] };
    const server = createHttpServer((_request, reply) => {
      server.close();
      reply.setHeader('connection', 'close').end(JSON.stringify(job));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const env = { INTERTIE_URL: `http://127.0.0.1:${server.address().port}`, INTERTIE_TOKEN: 'any' };
    expect(await intertie(['wait', '1', '--timeout', '1s'], { env })).toMatchObject({ code: 124 });
  });

  test('that cannot write a log does not call the task a success', async () => {
    const [dir, bin] = [await newSite(), scratch()];
    writeFileSync(join(bin, 'cat'), '#!/bin/sh\nhead -c 2; exit 1', { mode: 0o755 });
    await runDaemon(dir, { PATH: `${bin}:${process.env.PATH}` });
    const { code, stderr } = await intertie(
      ['run', '--dir', dir, '--at-most-once', '--', 'echo', 'cut short'],
      { cwd: scratch() },
    );
    expect([code, stderr]).toEqual([1, expect.stringMatching('bad-result')]);
  });

  test('with no working sandbox runs only the tasks of the holder of its token', async () => {
    const [dir, bin] = [await newSite(), scratch()];
    writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\necho "no namespaces here" >&2; exit 1', { mode: 0o755 });
    const daemon = await runDaemon(dir, { PATH: `${bin}:${process.env.PATH}` });
    expect(daemon.output.stderr).toMatch('no namespaces here');
    expect(daemon.output.stderr).toMatch('"takesGuests":false');
    const read = ['run', '--', 'cat', join(dir, 'admin.token')];
    const token = (await intertie(['users', 'add', 'ada', '--dir', dir])).stdout.trim();
    const env = { INTERTIE_URL: readFileSync(join(dir, 'api.url'), 'utf8').trim(), INTERTIE_TOKEN: token };
    expectOneMessage(await intertie(read, { env, cwd: scratch() }), 1, /no sandbox.*install bubblewrap/);
    expect((await intertie(read, { env: { INTERTIE_DIR: dir }, cwd: scratch() })).code).toBe(0);
    const worker = await intertie(['worker', '--dir', scratch()], {
      env: { PATH: `${bin}:${process.env.PATH}` },
    });
    expectOneMessage(worker, 1, /could not be confined.*no namespaces here/);
  });
});

describe('the API', () => {
  const url = () => readFileSync(join(net.a.dir, 'api.url'), 'utf8').trim();

  test.each(['', 'wrong'])('refuses the token %j on every route', async (token) => {
    const client = new Client(() => ({ url: url(), token }));
    for (const call of [
      client.site(),
      client.jobs(),
      client.invite(1000),
      client.submit({ command: ['true'] }),
    ].map((each) => each.catch((error) => error))) {
      expect(await call).toMatchObject({ status: 401 });
    }
  });

  test.each(['../up', '/etc/passwd', 'a//b', 'a/./b', ''])(
    'refuses the path %j, whatever the client lets through',
    async (path) => {
      const files = [{ path, executable: false }];
      for (const job of [
        { inputs: files },
        { taskInputs: [{ files }] },
        { taskInputs: [{ item: path, files: [] }] },
        { outputs: [path] },
      ]) {
        await expect(net.a.client.submit({ command: ['true'], ...job })).rejects.toMatchObject({
          status: 400,
        });
      }
    },
  );

  test("takes a hash for no proof of a file, not even of one that is in the site's cache", async () => {
    const dir = scratch({ secret: 'of another site' });
    await intertie(
      ['run', '--dir', net.b.dir, '--sites', 'a', '--in', 'secret', '--', 'cp', 'secret', 'copy'],
      { cwd: dir },
    );
    const {
      value: [{ files }],
    } = await net.b.client.outputs('1').next();
    expect(await net.a.client.missing([files[0].content])).toEqual([files[0].content]);
    await expect(net.a.client.submit({ command: ['true'], inputs: files })).rejects.toThrow('not uploaded');
    await expect(net.a.client.upload(files[0].content, [Buffer.from('some other text')])).rejects.toThrow(
      'changed',
    );
  });
});

test('a rerun with too long a time limit is refused in the words of a submission', async () => {
  const id = await net.submit('--local-only', 'exit 1');
  await net.ended(id);
  expectOneMessage(await net.run(['rerun', id, '--time', '4000d']), 2, /--time.*at most 366 d/);
  const timeLimitMs = 4000 * 86_400_000;
  await expect(net.a.client.rerun(id, { timeLimitMs })).rejects.toThrow('at most 366 d');
  await expect(net.a.client.submit({ command: ['true'], timeLimitMs })).rejects.toThrow('at most 366 d');
});

test.each(['stdout', 'stderr'])('a run whose %s loses its reader cancels its job', async (stream) => {
  const script = `while echo more >/dev/${stream}; do sleep 0.05; done`;
  const run = net.start(['run', '--local-only', '--', 'sh', '-c', script]);
  await expect.poll(() => run.output[stream]).toContain('more');
  run.child[stream].destroy();
  expect((await run.done).code).toBe(141);
  const [{ id }] = await net.a.client.jobs();
  expect(await net.ended(id)).toMatchObject([{ state: 'cancelled' }]);
});
