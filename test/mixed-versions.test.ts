// Site a and site c run this version, and b the first release.
import { copyFileSync, lstatSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { intertie, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';
import {
  asFirstReleaseConfig,
  BUILD_TIMEOUT_MS,
  buildFirstRelease,
  FIRST_RELEASE,
} from './support/first-release.ts';

const read = (dir, path) => readFileSync(join(dir, path), 'utf8');
const COPY = ['--array', '1-3', '--in', 'in', '--', 'sh', '-c', 'echo $(cat in) $INTERTIE_SITE > out{index}'];

describe.runIf(inject('firstRelease') && inject('sandboxed'))('a federation of both versions', () => {
  const net = new Federation();
  const old = (words, cwd) =>
    intertie(words, { cwd, command: FIRST_RELEASE, env: { INTERTIE_DIR: net.b.dir } });

  beforeAll(async () => {
    await buildFirstRelease();
    // The kept tag puts a field that the first release does not know into the terms that it is sent.
    const newTags = '[tags."tool/2.1"]\n[tags."licensed/1"]\npartners = ["b"]\n';
    const edit = (text, name) =>
      name === 'b' ? `${asFirstReleaseConfig(text)}[tags."tool-1.9"]\n` : text + newTags;
    await net.up([1, 2, 1], { edit, commands: { b: FIRST_RELEASE } });
  }, BUILD_TIMEOUT_MS);
  afterAll(() => net.down());

  test('tasks with files cross in both directions', async () => {
    const [here, there] = [scratch({ in: 'from a' }), scratch({ in: 'from b' })];
    await net.ok(['run', '--sites', 'b', ...COPY], here);
    expect((await old(['run', '--sites', 'a', ...COPY], there)).code).toBe(0);
    expect([read(here, 'out3'), read(there, 'out3')]).toEqual(['from a b\n', 'from b a\n']);
  });

  test('versions of tags are found in both directions, and a program goes to a host of no known C library', async () => {
    const dir = scratch();
    copyFileSync('/bin/true', join(dir, 'true'));
    await net.ok(['run', '--sites', 'b', '--needs', 'tool/1.9', '--in', 'true', '--', './true'], dir);
    expect((await old(['run', '--sites', 'a', '--needs', 'tool', '--', 'true'], dir)).code).toBe(0);
  });

  test('the results of both versions agree under --verify, whichever asks', async () => {
    const words = ['run', '--verify', '0.97', '--sites', 'b,c', '--', 'sh', '-c', 'mkdir d; echo 1 > d/x'];
    for (const { code, stderr } of [await net.run(words), await old(words, scratch())])
      expect(code, stderr).toBe(0);
    for (const site of [net.a, net.b]) {
      const [{ id }] = await net.json(['jobs'], site);
      expect((await net.json(['status', id], site)).tasks).toMatchObject([{ attempts: 2 }]);
    }
  });

  test('the old host gets no task with cells, and keeps the file of --each as text', async () => {
    const cwd = scratch({ 's.csv': 'id\nA\n', 'a; b.txt': 'text\n' });
    const { stderr } = await net.run(['run', '--sites', 'b', '--table', 's.csv', '--', 'echo', '{id}'], cwd);
    expect(stderr).toMatch('b runs an older Intertie');
    expect(await net.ok(['run', '--sites', 'b', '--each', '*.txt', '--', 'sh', '-c', 'cat {}'], cwd)).toBe(
      'text\n',
    );
  });

  test('the old host gets no task with links or more than 64 inputs', async () => {
    const many = scratch(Object.fromEntries(Array.from({ length: 65 }, (_, at) => [`${at}`, ''])));
    const linked = scratch({ file: '' });
    symlinkSync('file', join(linked, 'link'));
    for (const dir of [many, linked]) {
      const { stderr } = await net.run(['submit', '--sites', 'b', '--in', '.', '--', 'true'], dir);
      expect(stderr).toMatch(/b runs an older Intertie.*upgrade/);
      const tasks = await net.ended(await net.submit('--sites b,c --array 1-4 --in .', 'true', dir));
      expect(tasks.map(({ site, state }) => `${site} ${state}`)).toEqual(Array(4).fill('c succeeded'));
    }
  });

  test('a task that fails at the old host is tried at a newer one', async () => {
    const blocker = await net.submit('--sites c --needs gate', net.gate('c'));
    await net.running(blocker, 1);
    const dir = scratch({ log: 'one\n' });
    const id = await net.submit('--sites b,c --in log', 'echo two >> log', dir);
    await expect.poll(async () => (await net.tasks(id))[0].attempts).toBe(1);
    net.open('c');
    expect(await net.ended(id)).toMatchObject([{ state: 'succeeded', site: 'c', attempts: 2 }]);
    await net.ok(['fetch', id], dir);
    expect(read(dir, 'log')).toBe('one\ntwo\n');
  });

  test('the old origin hears of a changed input and of a link, neither of which it can take', async () => {
    const dir = scratch({ log: 'one\n' });
    const atA = (script) => old(['run', '-n', '--sites', 'a', '--in', 'log', '--', 'sh', '-c', script], dir);
    expect(await atA('echo two >> log')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('too old'),
    });
    expect(await atA('ln -s log link')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('left behind'),
    });
    expect(lstatSync(join(dir, 'link'), { throwIfNoEntry: false })).toBeUndefined();
  });

  test('this command says that an old gateway is too old for it', async () => {
    const { stderr } = await intertie(['submit', '--dir', net.b.dir, '--', 'true']);
    expect(stderr).toMatch(/older than this command.*upgrade/);
  });

  test('this command lists the jobs of an old gateway, which knows no Slurm jobs', async () => {
    expect((await intertie(['jobs', '--dir', net.b.dir])).code).toBe(0);
  });

  test('peers and doctor name the old site as out of date', async () => {
    expect(await net.json(['peers'])).toMatchObject([{ outOfDate: true }, { outOfDate: false }]);
    expect(await net.ok(['peers'])).toContain('b is out of date.');
    const findings = await net.json(['doctor']);
    expect(findings.filter(({ text }) => text.includes('out of date'))).toMatchObject([
      { check: 'version of b', verdict: 'warning' },
    ]);
  });
});
