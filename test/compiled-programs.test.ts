import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { programNeedsOf } from '../packages/cli/src/job/programs.ts';
import { readElf } from '../packages/cli/src/programs/elf.ts';
import { carry } from '../packages/cli/src/trees/carry.ts';
import { Federation } from './support/federation.ts';

/** Executes an illegal instruction at the sites whose names are in its argument. */
const SOURCE = `#include <stdlib.h>
#include <string.h>
int main(int count, char **words) {
  if (count > 1 && strstr(words[1], getenv("INTERTIE_SITE"))) __asm__("ud2");
}`;

describe.runIf(inject('compiler') && inject('sandboxed'))('compiled programs', () => {
  const net = new Federation();
  let dir = '';
  let libc = '';

  beforeAll(async () => {
    await net.up([1, 2, 1]);
    dir = join(net.root, 'programs');
    mkdirSync(join(dir, 'data'), { recursive: true });
    const compile = (...options) =>
      execFileSync('gcc', ['-xc', '-', ...options], { cwd: dir, input: SOURCE });
    compile('-o', 'model');
    compile('-o', 'marked', '-Wl,-z,x86-64-v2,-rpath,$ORIGIN/lib');
    const model = readFileSync(join(dir, 'model'), 'latin1');
    libc = `glibc-${/GLIBC_(2\.\d\d)/.exec(model)[1]}`;
    const write = (name, text) => writeFileSync(join(dir, name), text, { encoding: 'latin1', mode: 0o755 });
    write('data/future', model.replace(/GLIBC_2\.\d\d/, 'GLIBC_2.99'));
    write('data/arm', `${model.slice(0, 18)}\xb7${model.slice(19)}`);
  });
  afterAll(() => net.down());

  test('peers shows the level and the C library that the loader and the system report', async () => {
    const help = execFileSync(readElf('/bin/sh').loader, ['--help'], { encoding: 'utf8' });
    const level = /(x86-64-v\d) \(supported/.exec(help)[1];
    const version = process.report.getReport().header.glibcVersionRuntime;
    expect(await net.ok(['peers'])).toMatch(new RegExp(`^b .* ${level} +glibc-${version} `, 'm'));
  });

  test("a tree's needs are those of its programs, less the strays, and an image needs no C library", async () => {
    expect(readElf(join(dir, 'marked'))).toMatchObject({ cpuLevel: 'x86-64-v2', runPaths: ['$ORIGIN/lib'] });
    const needsOf = async (path, ...more) => {
      const trees = [...(await carry([{ path, label: path }])), ...more];
      return programNeedsOf({ request: { command: ['true'] }, trees }, { shared: new Map(), own: [] });
    };
    expect(await needsOf(dir)).toEqual({ cpuLevel: 'x86-64-v2', libc });
    expect(await needsOf(dir, { path: '/' })).toEqual({ cpuLevel: 'x86-64-v2' });
    expect(await needsOf(join(dir, 'data'))).toBeUndefined();
  });

  test('a command that is too new for a partner is refused, and a stray file holds nothing back', async () => {
    const { stderr } = await net.run(['submit', '--sites', 'b', '--in', 'data', '--', './data/future'], dir);
    expect(stderr).toMatch(/b has glibc-[\d.]+, and the job's programs need glibc-2.99.*--image/);
    await net.ok(['run', '--sites', 'b', '--cpu-level', 'x86-64-v2', '--in', '.', '--', './marked'], dir);
  });

  test("an illegal instruction in a script's child is placed again, and the rest of the sweep keeps away", async () => {
    await net.idle();
    const id = await net.submit('--array 1-20 --sites b,c --in model', 'set -e; ./model b; echo done', dir);
    const tasks = await net.ended(id);
    expect(tasks).toMatchObject(Array(20).fill({ state: 'succeeded', site: 'c' }));
    const repeated = tasks.filter(({ attempts }) => attempts > 1);
    expect(repeated.length).toBeGreaterThan(0);
    expect(repeated.length).toBeLessThan(10);
    const [b] = await net.a.client.peers();
    expect(b).toMatchObject({ avoided: null, ratings: { finishes: { firstHand: { failures: 0 } } } });
  });

  test.each([
    ['bash', './model b'],
    ['bash', 'echo | ./model b'],
    ['sh', './model b'],
    ['bash', '[ $INTERTIE_SITE != b ] || ./data/future'],
  ])('a %s batch script that goes on after `%s` gives no result from there', async (shell, line) => {
    writeFileSync(join(dir, 'job.sh'), `#!/bin/${shell}\n#SBATCH -c 2\n${line}\necho done\n`);
    const id = await net.ok(['submit', '--sites', 'b', '--in', '.', 'job.sh'], dir);
    const [task] = await net.ended(id.trim());
    expect(task).toMatchObject({ state: 'failed', detail: expect.stringMatching(/illegal|glibc 2.99/) });
  });

  test("a warning about an optional library, and a crash at home, leave a script's success alone", async () => {
    const warn = 'echo "Warning: no plug-in: $(./data/future 2>&1)" >&2';
    await net.ok(['run', '--sites', 'b', '--in', '.', '--', 'sh', '-c', warn], dir);
    await net.ok(['run', '--sites', 'a', '--in', '.', '--', 'sh', '-c', './model a; true'], dir);
  });

  test.each([
    ['./model abc', 'signal', /illegal instruction/],
    ['./data/future', 'exit-code', /needs glibc 2.99/],
  ])("%s fails everywhere, and so is the user's failure", async (script, cause, detail) => {
    const [task] = await net.ended(await net.submit('--sites b,c --in .', script, dir));
    expect(task).toMatchObject({
      state: 'failed',
      cause,
      attempts: 2,
      detail: expect.stringMatching(detail),
    });
  });
});
