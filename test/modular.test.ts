import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, endpointOf } from '@intertie/api';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const SOFTWARE_FAILURES = { a: 0.3, b: 0.001, c: 0.2 };

const net = new Federation();
beforeAll(() =>
  net.up([1, 2, 2], {
    edit: (text, name) =>
      text.replace(/# software_failures.*/, `software_failures = ${SOFTWARE_FAILURES[name]}`),
  }),
);
afterAll(() => net.down());

const read = (...path) => readFileSync(join(...path), 'utf8');
const outcomes = (tasks) => tasks.map(({ module, index, cause }) => `${module} ${index} ${cause}`);

async function submit(toml, files = {}) {
  const printed = await net.ok(['submit', 'job.toml'], scratch({ 'job.toml': toml, ...files }));
  expect(printed).toMatch(/^\d+\n$/);
  return printed.trim();
}

test('the example runs as one job, all of it at the most reliable site', async () => {
  const dir = scratch();
  cpSync(new URL('../examples/modules', import.meta.url), dir, { recursive: true });
  await net.idle();
  const printed = await net.ok(['run', '--objective', 'reliability', 'pipeline.toml'], dir);
  expect([printed, read(dir, 'report.txt')]).toEqual(
    Array(2).fill('8 lines, and most often:\n12 the\n3 and\n2 a\n'),
  );

  const [job, ...others] = await net.a.client.jobs();
  expect([job.name, job.state, job.sites, others]).toEqual(['pipeline', 'succeeded', { b: 7 }, []]);
  expect(await net.ok(['explain', job.id, '--module', 'count', '--task', '2'])).toMatch(
    /whole job is b\.\n.*\n +b +0\.99\d+ +count\n +c +0\.2\d+ +count\n +a .*\n\nTask 2 of module count of job 1: succeeded at b/,
  );
});

test('outputs cross between sites, pair up by index, and feed on after kill -9 of the gateway', async () => {
  const id = await submit(
    `[modules.make]
     command = "${net.gate('make')}; echo made {index} > part"
     array = "1-2"
     needs = "gate"
     sites = "b"
     [modules.tool]
     command = "mkdir bin; echo 'cat part own/*' > bin/tool; chmod +x bin/tool"
     [modules.use]
     command = "bin/tool | tee used"
     array = "1-2"
     in = "own/{index}"
     paired_with = "make"
     after = "tool"
     sites = "c"`,
    { 'own/1': 'one\n', 'own/2': 'two\n' },
  );
  await expect
    .poll(async () => (await net.a.client.job(id)).counts)
    .toMatchObject({ running: 2, succeeded: 1 });
  await net.a.stop('SIGKILL');
  net.open('make');
  await net.restart(net.a);
  await net.ok(['wait', id]);

  const { state, tasks } = await net.json(['status', id]);
  expect([state, tasks.length]).toEqual(['succeeded', 5]);
  expect(tasks.at(-1)).toMatchObject({ module: 'use', index: 2, site: 'c', attempts: 1, exitCode: 0 });
  const paged = [];
  for await (const page of net.a.client.tasks(id, 2)) paged.push(...page);
  expect(paged).toEqual(tasks);
  expect(await net.ok(['logs', id, '--module', 'use'])).toBe('made 1\none\nmade 2\ntwo\n');

  const dir = scratch();
  expect((await net.run(['fetch', id], dir)).stderr).toMatch(
    'Tasks 1 of make and 2 of make wrote different files',
  );
  await net.ok(['fetch', id, '--per-task'], dir);
  expect(read(dir, 'use/2/used')).toBe('made 2\ntwo\n');
});

test('two files under one path fail the module that would get both, by name', async () => {
  const id = await submit(`local_only = true
    modules.make = { command = "echo {index} > same.txt", array = "1-2" }
    modules.join = { command = "true", after = "make" }
    modules.last = { command = "true", after = "join" }`);
  const { code, stdout } = await net.run(['wait', id]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/join: input-clash.*"same.txt" differs between task 1 of make and task 2 of make/);
  expect(stdout).toMatch(/last: dependency-failed.*module join/);
  expect((await net.a.client.job(id)).state).toBe('failed');
});

test('modules that change one file in turn give what they would in one directory', async () => {
  const dir = scratch({
    data: 'sent\n',
    'job.toml': `local_only = true
      in = "data"
      modules.a = { command = "echo a >> data" }
      modules.b = { command = "echo b >> data", after = "a" }
      modules.c = { command = "cp data copy", after = ["b", "a"] }`,
  });
  await net.ok(['run', 'job.toml'], dir);
  expect([read(dir, 'data'), read(dir, 'copy')]).toEqual(['sent\na\nb\n', 'sent\na\nb\n']);
});

test('a rerun runs only what did not succeed, and is fed by both runs', async () => {
  const id = await submit(`local_only = true
    [modules.make]
    command = "test {index} = 1 -o -e ${net.gateDir}/mended; echo {index} > part-{index}"
    array = "1-2"
    needs = "gate"
    [modules.join]
    command = "cat part-* > all"
    after = "make"`);
  expect(outcomes(await net.ended(id))).toEqual([
    'make 1 completed',
    'make 2 exit-code',
    'join 0 dependency-failed',
  ]);
  const second = (await net.a.client.rerun(id)).id;
  expect(outcomes(await net.ended(second))).toEqual(['make 2 exit-code', 'join 0 dependency-failed']);
  net.open('mended');
  const third = (await net.ok(['rerun', second])).trim();
  expect(outcomes(await net.ended(third))).toEqual(['make 2 completed', 'join 0 completed']);
  const dir = scratch();
  await net.ok(['fetch', third, '--module', 'join'], dir);
  expect([readdirSync(dir), read(dir, 'all')]).toEqual([['all'], '1\n2\n']);
});

test('a cancel ends every module, and a job that waits for the whole', async () => {
  const id = await submit(`modules.quick = { command = "true" }
    modules.slow = { command = "${net.gate('never')}", needs = "gate", after = "quick" }
    modules.last = { command = "true", after = "slow" }`);
  const follower = await net.submit(`--after ${id}`, 'true');
  await expect.poll(async () => (await net.a.client.job(id)).modules[1].state).toBe('running');
  await expect(net.a.client.rerun(id)).rejects.toThrow('is not over');
  expect((await net.json(['cancel', id])).state).toBe('cancelled');
  expect(outcomes(await net.tasks(id))).toEqual([
    'quick 0 completed',
    'slow 0 cancelled',
    'last 0 cancelled',
  ]);
  expect(await net.ended(follower)).toMatchObject([{ cause: 'dependency-failed' }]);
});

test("a bad job is refused whole, and another user's is not shown", async () => {
  const before = await net.a.client.jobs();
  const dir = scratch({
    'job.toml': 'modules.fine.command = "true"\nmodules.wide = { command = "true", cpus = 3 }',
  });
  for (const words of [['submit'], ['submit', '--check']]) {
    const { code, stdout, stderr } = await net.run([...words, 'job.toml'], dir);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('Module "wide": No known site')]);
  }
  const looped = { name: 'x', after: ['x'], job: { command: ['true'] } };
  await expect(net.a.client.submitModular({ name: 'loop', modules: [looped] })).rejects.toThrow('x after x');
  expect(await net.a.client.jobs()).toEqual(before);

  const { id } = await net.a.client.submitModular({ name: 'private', modules: [{ ...looped, after: [] }] });
  const { token } = await net.a.client.addUser('bo');
  const other = new Client(() => ({ ...endpointOf(net.a.dir), token }));
  await expect(other.cancel(id)).rejects.toThrow('of yours');
  expect(await other.jobs()).toEqual([]);
});
