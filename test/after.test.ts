import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
beforeAll(() => net.up([2, 4]));
afterAll(() => net.down());

/** What each task printed, or else why it did not succeed. */
async function printed(id) {
  const tasks = await net.ended(id);
  const told = ({ index, state, cause, detail }) =>
    state === 'succeeded' ? net.log(id, index) : `${cause}: ${detail}`;
  return (await Promise.all(tasks.map(told))).join('');
}

test('a job sees what the jobs before it wrote, however it names its inputs, and after a kill -9', async () => {
  const dir = scratch({ 'part.txt': 'old\n', 'own/1': 'old\n', 'own/2': 'kept\n', 'data/a.csv': 'old\n' });
  symlinkSync('part.txt', join(dir, 'alias'));
  writeFileSync(join(dir, 'job.sh'), '#!/bin/sh\n#SBATCH --dependency=afterok:1\ncat part.txt\n');
  const writes = 'mkdir data own; for f in part.txt own/1 data/a.csv data/b.csv made; do echo new > $f; done';
  const first = await net.submit('--needs gate --sites b', `${net.gate('first')}; ${writes}`, dir);
  const after = (options, script, cwd = dir) => net.submit(`--after ${first} ${options}`, script, cwd);
  const between = await after('--in part.txt', 'echo more >> part.txt');
  const jobs = await Promise.all([
    after('--in part.txt --sites b', 'cat part.txt'),
    after('--in data/*.csv', 'cat data/*'),
    after('--in .', 'cat part.txt data/* own/2'),
    after('--array 1-2 --in own/{index}', 'cat own/*'),
    after('--each own/*', 'cat {}'),
    after('--in alias --in made', 'cat alias made'),
    after('--in a.csv', 'cat a.csv', join(dir, 'data')),
    after('--in typo', 'true'),
    after('--each data/*', 'cat {}'),
    after('--in part.txt', 'cat part.txt', scratch({ 'part.txt': 'old\n' })),
  ]);
  // The job between had no use for data/, and this one still sees it.
  const last = await net.submit(`--after ${between} --in part.txt --in data`, 'cat part.txt data/b.csv', dir);
  const script = (await net.ok(['submit', '--in', 'part.txt', 'job.sh'], dir)).trim();
  await net.a.stop('SIGKILL');
  net.open('first');
  await net.restart(net.a);

  expect(await Promise.all([...jobs, last, script].map(printed))).toEqual([
    'new\n',
    'new\nnew\n',
    'new\nnew\nnew\nkept\n',
    'new\nkept\n',
    'new\nkept\n',
    'new\nnew\n',
    'new\n',
    'input-missing: nothing matches "typo"',
    'input-stale: job 1 wrote "data/b.csv", which --each has no task for',
    'input-stale: job 1 wrote a different "part.txt", and is not known to have been submitted from this directory',
    'new\nmore\nnew\n',
    'new\n',
  ]);
});

test('an earlier job that has ended counts whether or not it was fetched, and a later edit is not passed over', async () => {
  const dir = scratch({ 'part.txt': 'old\n' });
  const first = await net.submit('--out part.txt', 'echo new > part.txt', dir);
  await net.ended(first);
  const read = () => net.run(['run', '--after', first, '--in', 'part.txt', '--', 'cat', 'part.txt'], dir);
  expect(await read()).toMatchObject({ code: 0, stdout: 'new\n' });
  await net.ok(['fetch', first], dir);
  expect(await read()).toMatchObject({ code: 0, stdout: 'new\n' });

  writeFileSync(join(dir, 'part.txt'), 'edited\n');
  const { code, stdout, stderr } = await read();
  expect([code === 0, stdout]).toEqual([false, '']);
  expect(stderr).toMatch(`"part.txt" differs from what job ${first} wrote`);
  expect(stderr).toMatch('submit this one again without --after');
});

test('a rerun waits for the rerun of the job before it, and never falls back on its first copies', async () => {
  const dir = scratch({ 'part.txt': 'old\n' });
  const script = `${net.gate('go')}; [ -e ${net.gateDir}/mended ] || exit 1; ${net.gate('again')}; echo new > part.txt`;
  const first = await net.submit('--needs gate --local-only', script, dir);
  const second = await net.submit(`--after ${first} --in part.txt`, 'cat part.txt', dir);
  net.open('go');
  expect(await printed(second)).toBe(`dependency-failed: job ${first}`);
  const rerun = async (id) => (await net.ok(['rerun', id])).trim();
  expect(await printed(await rerun(second))).toBe(
    `input-stale: job ${first} may write "part.txt", and neither it nor a rerun of it has succeeded`,
  );

  net.open('mended');
  await rerun(first);
  const again = await rerun(second);
  expect((await net.run(['remove', first])).stderr).toMatch(
    `Job ${again} has yet to take the outputs of job ${first}`,
  );
  net.open('again');
  expect(await printed(again)).toBe('new\n');
});

test('the rerun of some tasks of --each needs no task for the files of the others', async () => {
  const dir = scratch({ 'own/1': 'old\n', 'own/2': 'old\n' });
  const first = await net.submit('--out own', 'mkdir own; echo 1 > own/1; echo 2 > own/2', dir);
  const script = `[ {} = own/1 ] || [ -e ${net.gateDir}/second ] || exit 1; cat {}`;
  const each = await net.submit(`--after ${first} --each own/* --needs gate --local-only`, script, dir);
  expect((await net.ended(each)).map(({ state }) => state)).toEqual(['succeeded', 'failed']);
  net.open('second');
  expect(await printed((await net.ok(['rerun', each])).trim())).toBe('2\n');
});

test("a script's log file, and the modules of a job file, are passed on too", async () => {
  const dir = scratch({
    'count.sh': '#!/bin/sh\n#SBATCH --output=count.txt\necho 2\n',
    'count.txt': '1\n',
    'job.toml': '[modules.double]\ncommand = "cat count.txt count.txt > twice.txt"\nin = "count.txt"\n',
    'twice.txt': '1\n1\n',
  });
  const first = (await net.ok(['submit', 'count.sh'], dir)).trim();
  const modular = (await net.ok(['submit', '--after', first, 'job.toml'], dir)).trim();
  expect(await printed(await net.submit(`--after ${modular} --in twice.txt`, 'cat twice.txt', dir))).toBe(
    '2\n2\n',
  );
});

test('the rerun of a modular job passes on the modules that had succeeded too', async () => {
  const toml = `[modules.good]
    command = "echo new > part.txt"
    [modules.flaky]
    command = "test -e ${net.gateDir}/steady"
    needs = "gate"`;
  const dir = scratch({ 'job.toml': toml, 'part.txt': 'old\n' });
  const first = (await net.ok(['submit', '--local-only', 'job.toml'], dir)).trim();
  await net.ended(first);
  net.open('steady');
  const rerun = (await net.ok(['rerun', first])).trim();
  expect(await printed(await net.submit(`--after ${rerun} --in part.txt`, 'cat part.txt', dir))).toBe(
    'new\n',
  );
});

test("a module's rerun keeps what the module before it made of an earlier job's file", async () => {
  const toml = `[modules.extend]
    command = "echo more >> part.txt"
    in = "part.txt"
    [modules.read]
    command = "test -e ${net.gateDir}/readable && cat part.txt > seen.txt"
    after = "extend"
    in = "other.txt"
    needs = "gate"`;
  const dir = scratch({ 'job.toml': toml, 'part.txt': 'old\n', 'other.txt': '' });
  const first = await net.submit('--needs gate', `${net.gate('write')}; echo new > part.txt`, dir);
  const modular = (await net.ok(['submit', '--local-only', '--after', first, 'job.toml'], dir)).trim();
  net.open('write');
  await net.ended(modular);
  net.open('readable');
  const rerun = (await net.ok(['rerun', modular])).trim();
  expect(await printed(await net.submit(`--after ${rerun} --in seen.txt`, 'cat seen.txt', dir))).toBe(
    'new\nmore\n',
  );
});
