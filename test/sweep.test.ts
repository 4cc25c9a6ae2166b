import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { intertie, processesWith, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
beforeAll(() => net.up([1, 2, 2]));
afterAll(() => net.down());
beforeEach(() => net.idle());

const read = (...path) => readFileSync(join(...path), 'utf8');

describe('placement', () => {
  test('with idle CPUs at home a task stays there', async () => {
    expect(await net.ok(['run', '--', 'sh', '-c', 'echo $INTERTIE_SITE'])).toBe('a\n');
    expect(await net.ok(['explain', '1'])).toMatch(/Placed at a, because home had idle CPUs/);
  });

  test('a sweep spreads; its shared input crosses once, and each own input only to its task', async () => {
    const [SHARED, OWN, TASKS] = [1_000_000, 1_000, 20];
    const own = Array.from({ length: TASKS }, (_, at) => [`in/${at + 1}`, randomBytes(OWN)]);
    const dir = scratch({ shared: randomBytes(SHARED), ...Object.fromEntries(own) });
    const script = `${net.gate('sweep')}; cat shared in/{index} | cksum > sums/{index}`;
    const options = `--needs gate --array 1-${TASKS} --in shared --in in/{index} --out sums/{index}`;
    const id = await net.submit(options, script, dir);
    await net.running(id, 5);
    net.open('sweep');
    await net.ok(['wait', id]);
    await net.ok(['fetch', id], dir);

    const check = `for i in $(seq ${TASKS}); do cat shared in/$i | cksum | cmp - sums/$i || exit 1; done`;
    await net.ok(['run', '--local-only', '--in', '.', '--', 'sh', '-c', check], dir);
    const { tasks } = await net.json(['status', id]);
    expect(new Set(tasks.map((task) => task.site))).toEqual(new Set(['a', 'b', 'c']));
    for (const { name, bytesSent } of await net.json(['peers'])) {
      const ran = tasks.filter((task) => task.site === name).length;
      const manifestBytes = bytesSent - SHARED - ran * OWN;
      expect(manifestBytes).toBeGreaterThan(0);
      expect(manifestBytes).toBeLessThan(70 * (ran + 1));
    }
  });

  test('an input is cached across jobs', async () => {
    const dir = scratch({ data: randomBytes(100_000) });
    const sent = async () => (await net.a.client.peers())[0].bytesSent;
    await net.ok(['run', '--sites', 'b', '--in', 'data', '--', 'true'], dir);
    const before = await sent();
    await net.ok(['run', '--sites', 'b', '--in', 'data', '--', 'test', '-s', 'data'], dir);
    expect(await sent()).toBe(before);
  });

  test('text crosses compressed, both ways', async () => {
    const text = Array.from({ length: 100_000 }, (_, row) => `chr1\t${row}\n`).join('');
    const dir = scratch({ text });
    const [before] = await net.a.client.peers();
    await net.ok(['run', '--sites', 'b', '--in', 'text', '--', 'sh', '-c', 'tr c C <text >upper'], dir);
    const [after] = await net.a.client.peers();
    expect(readFileSync(join(dir, 'upper'), 'utf8')).toBe(text.replaceAll('c', 'C'));
    expect(after.bytesSent - before.bytesSent).toBeLessThan(text.length / 2);
    expect(after.bytesReceived - before.bytesReceived).toBeLessThan(text.length / 2);
  });
});

describe('files', () => {
  test('odd names, empty files, directories and the executable bit survive both ways', async () => {
    const names = [
      'two words.txt',
      'crème brûlée 数',
      '-rf',
      '--help',
      'it\'s "$(x)"',
      'a*[1]?',
      'new\nline',
      '.hidden',
    ];
    const dir = scratch({
      ...Object.fromEntries(names.map((name) => [`d/${name}`, name])),
      'd/empty': '',
      'd/x/run': 'echo ran',
    });
    chmodSync(join(dir, 'd/x/run'), 0o755);
    mkdirSync(join(dir, 'd/hollow'));
    expect(
      await net.ok(['run', '--sites', 'b', '--in', './d/', '--', 'sh', '-c', 'd/x/run; cp -R d copy'], dir),
    ).toBe('ran\n');

    const listing = (root) => readdirSync(join(dir, root), { recursive: true }).sort();
    expect(listing('copy')).toEqual(listing('d'));
    for (const name of names) expect(read(dir, 'copy', name)).toBe(name);
    const isExecutable = (path) => (statSync(join(dir, path)).mode & 0o100) !== 0;
    expect([isExecutable('copy/x/run'), isExecutable('copy/empty'), read(dir, 'copy/empty')]).toEqual([
      true,
      false,
      '',
    ]);
  });

  test('--each makes one task of each file, whatever it is called', async () => {
    const dir = scratch({ '-n.txt': 'a', 'b c.txt': 'bb', '[x]*.txt': 'ccc', 'other.csv': '' });
    const words = [
      '--each',
      '*.txt',
      '--out',
      '{}.n',
      '--',
      'sh',
      '-c',
      'ls | wc -l; wc -c < "$1" > "$1.n"',
      'sh',
      '{}',
    ];
    expect(await net.ok(['run', ...words], dir)).toBe('1\n1\n1\n');
    expect(['-n', 'b c', '[x]*'].map((name) => read(dir, `${name}.txt.n`).trim())).toEqual(['1', '2', '3']);
  });

  test('a directory of many files reaches the task whole', async () => {
    const dir = scratch(
      Object.fromEntries(
        Array.from({ length: 300 }, (_, at) => [at < 200 ? `many/${at}` : `${at}`, `${at}\n`]),
      ),
    );
    const script = 'cat many/* 2* | wc -l; touch made';
    expect((await net.ok(['run', '--sites', 'c', '--in', '.', '--', 'sh', '-c', script], dir)).trim()).toBe(
      '300',
    );
    expect(existsSync(join(dir, 'made'))).toBe(true);
  });

  test('inputs in a directory that the task renames come back with their contents', async () => {
    const dir = scratch({ 'data/x.csv': 'a,b' });
    await net.ok(['run', '--sites', 'b', '--in', 'data', '--', 'mv', 'data', 'final'], dir);
    expect(read(dir, 'final/x.csv')).toBe('a,b');
  });

  test("a site's directory among the inputs is not sent", async () => {
    const dir = scratch({ 'net/a/intertie.toml': '', 'net/a/admin.token': 'secret', data: '' });
    expect(await net.ok(['run', '--in', '.', '--', 'find', '.', '-type', 'f'], dir)).toBe('./data\n');
  });

  test("run brings a failed task's files, but replaces none with them", async () => {
    const dir = scratch({ old: 'good' });
    const { stderr } = await net.run(
      ['run', '--local-only', '--', 'sh', '-c', 'echo half | tee old > new; exit 3'],
      dir,
    );
    expect([read(dir, 'old'), read(dir, 'new'), stderr]).toEqual([
      'good',
      'half\n',
      expect.stringMatching('--failed'),
    ]);
  });

  test('fetch works in mid-sweep', async () => {
    const dir = scratch();
    const id = await net.submit(
      '--needs gate --array 1-2',
      `[ {index} = 1 ] || ${net.gate('mid')}; echo > {index}`,
    );
    await expect.poll(async () => (await net.tasks(id))[0].state).toBe('succeeded');
    expect((await net.run(['fetch', id], dir)).stderr).toMatch('Fetch again');
    expect(readdirSync(dir)).toEqual(['1']);
    net.open('mid');
    await net.ended(id);
  });

  test('where tasks wrote different files under one path, fetch says so and --per-task gets them', async () => {
    const dir = scratch();
    const id = await net.submit('--array 1-2', 'echo {index} > differs; echo same > agrees');
    await net.ended(id);
    expect(await net.run(['fetch', id], dir)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/"differs".*--per-task/),
    });
    expect(readdirSync(dir)).toEqual(['agrees']);
    await net.ok(['fetch', id, '--per-task', '--to', 'all'], dir);
    expect([read(dir, 'all/1/differs'), read(dir, 'all/2/differs')]).toEqual(['1\n', '2\n']);
  });

  test('fetch writes through no link', async () => {
    const [dir, outside] = [scratch(), scratch({ file: 'mine' })];
    const id = await net.submit('', 'echo theirs > file; mkdir sub; echo theirs > sub/file');
    await net.ended(id);
    symlinkSync(join(outside, 'file'), join(dir, 'file'));
    await net.ok(['fetch', id], dir);
    mkdirSync(join(dir, 'to'));
    symlinkSync(outside, join(dir, 'to/sub'));
    expect((await net.run(['fetch', id, '--to', 'to'], dir)).stderr).toMatch('is a link that leads out');
    expect([read(dir, 'file'), read(outside, 'file')]).toEqual(['theirs\n', 'mine']);
  });
});

describe('commands', () => {
  test("run passes on the words, the variables, both streams and the task's code", async () => {
    const words = ['a  b', '$HOME `x`', "'", '', '--json'];
    const script = 'printf "[%s]" "$@" "$V"; echo one >&2; echo two > /dev/stderr; exit 7';
    const { code, stdout, stderr } = await net.run([
      'run',
      '--sites',
      'b',
      '--env',
      "V=x='y'\nz",
      '--',
      'sh',
      '-c',
      script,
      'sh',
      ...words,
    ]);
    expect([code, stdout]).toEqual([7, [...words, "x='y'\nz"].map((word) => `[${word}]`).join('')]);
    expect(stderr).toMatch(/^one\ntwo\nJob \d+ ended as exit-code at b/);
  });

  test('a script runs however it was saved', async () => {
    const dir = scratch({ 'my job.sh': '\uFEFF#!/bin/sh\r\necho "$1 $2"\r\n' });
    expect(await net.ok(['run', 'my job.sh', 'é', '--time'], dir)).toBe('é --time\n');
  });

  test('logs --follow shows a remote task live, and each byte once', async () => {
    const id = await net.submit('--needs gate --sites c', `echo early; ${net.gate('follow')}; seq 200000`);
    const follower = net.start(['logs', id, '--follow']);
    await expect.poll(() => follower.output.stdout).toBe('early\n');
    expect(await net.ok(['logs', id])).toBe('early\n');
    net.open('follow');
    const numbers = Array.from({ length: 200_000 }, (_, at) => `${at + 1}\n`).join('');
    expect((await follower.done).stdout === `early\n${numbers}`).toBe(true);
  });

  test('rerun runs only the tasks that failed, with their own inputs', async () => {
    const dir = scratch({ 1: 'one', 2: 'two', 3: 'three' });
    const script = `[ {index} = 2 ] || [ -e ${net.gateDir}/mended ] || exit 1; cat {index}`;
    const id = await net.submit('--needs gate --local-only --array 1-3 --in {index}', script, dir);
    expect(await net.run(['wait', id])).toMatchObject({
      code: 1,
      stdout: expect.stringMatching('1 succeeded, 2 failed'),
    });
    net.open('mended');
    const again = (await net.ok(['rerun', id])).trim();
    expect((await net.ended(again)).map(({ index }) => index)).toEqual([1, 3]);
    expect(await net.ok(['logs', again])).toBe('onethree');
  });

  test('a sweep whose first tasks all fail says so early', async () => {
    const id = await net.submit('--array 1-100000', 'exit 1');
    const waiter = net.start(['wait', id]);
    await expect.poll(() => waiter.output.stderr).toMatch(/tasks all failed/);
    await net.ok(['cancel', id]);
    expect((await waiter.done).code).toBe(1);
    for (const peer of await net.a.client.peers()) expect(peer.reliability).toBeGreaterThan(0.9);
  });

  test('cancel ends the work at every site, and an array of a million is listed', async () => {
    const marker = `987.${process.pid}`;
    const id = await net.submit('--array 1-1000000', `sleep ${marker} & sleep ${marker}`);
    await net.running(id, 5);
    await expect.poll(() => processesWith(`sleep\0${marker}`).length).toBe(10);
    expect((await net.run(['wait', id, '--timeout', '100ms'])).code).toBe(124);
    await net.ok(['cancel', id]);
    await expect.poll(() => processesWith(`sleep\0${marker}`)).toEqual([]);
    expect((await net.json(['jobs']))[0]).toMatchObject({
      id,
      state: 'cancelled',
      counts: { cancelled: 1_000_000 },
    });
    expect(await net.json(['explain', id, '--task', '1000000'])).toMatchObject({
      state: 'cancelled',
      attempts: 0,
    });
  });

  test('Ctrl-C on run cancels the job', async () => {
    const run = net.start(['run', '--sites', 'b', '--', 'sh', '-c', 'echo up; sleep 600']);
    await expect.poll(() => run.output.stdout).toBe('up\n');
    run.child.kill('SIGINT');
    expect((await run.done).code).toBe(130);
    const [{ id }] = await net.a.client.jobs(1);
    expect(await net.ended(id)).toMatchObject([{ state: 'cancelled', site: 'b' }]);
  });

  test('a URL and a token find the gateway too', async () => {
    const env = {
      INTERTIE_URL: read(net.b.dir, 'api.url').trim(),
      INTERTIE_TOKEN: read(net.b.dir, 'admin.token'),
    };
    expect((await intertie(['peers'], { env })).stdout).toMatch(/^a .*connected\nc .*connected$/m);
  });
});
