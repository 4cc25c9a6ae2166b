import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { Client, endpointOf } from '@intertie/api';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
beforeAll(() => net.up([2, 2]));
afterAll(() => net.down());

async function logsOf(id) {
  expect((await net.ended(id)).filter(({ state }) => state !== 'succeeded')).toEqual([]);
  return net.ok(['logs', id]);
}

const refusalOf = async (id) => (await net.run(['submit', '--from-job', id, '--', 'true'])).stderr;
const rerun = async (id) => (await net.ok(['rerun', id])).trim();

test('a sweep takes its own part of a sweep and all of another job, across a kill of the gateway', async () => {
  const sheet = { 's.csv': 'id\nA\nB\n' };
  const index = await net.submit('', 'mkdir ref; echo index > ref/idx');
  await net.ended(index);
  const script = `${net.gate('align')}; echo bam {id} > {id}.bam; echo {id} > log`;
  const align = await net.submit('--table s.csv --sites b --needs gate', script, scratch(sheet));
  const options = `--table s.csv --from-job ${index} --from-job ${align} --in {id}.bam`;
  const call = await net.submit(
    options,
    'echo * $(cat ref/idx *.bam)',
    scratch({ ...sheet, 'A.bam': 'old' }),
  );
  expect((await net.run(['remove', index])).stderr).toMatch(`Job ${call} has yet to take the outputs`);

  await net.running(align, 2);
  await net.a.stop('SIGKILL');
  net.open('align');
  await net.restart(net.a);
  expect(await logsOf(call)).toBe('A.bam ref index bam A\nB.bam ref index bam B\n');

  const [all, named, missing] = await Promise.all(
    ['', '--in *.bam', '--in C.bam --in *.bam'].map((more) =>
      net.submit(`--from-job ${align} ${more}`, 'echo *'),
    ),
  );
  expect(await net.ended(all)).toMatchObject([
    {
      cause: 'input-clash',
      detail: `"log" differs between task 1 of job ${align} and task 2 of job ${align}`,
    },
  ]);
  expect(await logsOf(named)).toBe('A.bam B.bam\n');
  expect(await net.ended(missing)).toMatchObject([{ cause: 'input-missing' }]);
});

test('a job and its reruns count as one, and a rerun of the later job takes from both', async () => {
  const script = `${net.gate('start')}; [ {index} = 1 -o -e ${net.gateDir}/mended ] && echo {index} > n{index}`;
  const first = await net.submit('--array 1-2 --needs gate --local-only', script);
  const later = await net.submit(`--from-job ${first}`, 'cat n*');
  net.open('start');
  expect(await net.ended(later)).toMatchObject([{ cause: 'dependency-failed' }]);
  expect(await refusalOf(first)).toMatch(`Run \`intertie rerun ${first}\` first.`);

  net.open('mended');
  const second = await rerun(first);
  for (const id of [await rerun(later), await net.submit(`--from-job ${second}`, 'cat n*')])
    expect(await logsOf(id)).toBe('1\n2\n');
  await net.ok(['remove', later, first]);
  expect(await refusalOf(second)).toMatch(`Job ${first} has been removed`);
});

test('the last version of a file counts, unless the user has edited a copy since', async () => {
  const toml = `modules.make = { command = "echo 1 > n; echo made > other" }
    modules.add = { command = "echo 2 >> n", after = "make" }`;
  const modular = (await net.ok(['submit', 'job.toml'], scratch({ 'job.toml': toml }))).trim();
  const plain = await net.submit(`--from-job ${modular}`, 'echo 3 >> n');
  await net.ended(plain);
  const submit = (dir) => net.submit(`--from-job ${plain},${modular} --in n`, 'cat n other', dir);

  const stale = scratch({ n: 'old' });
  utimesSync(join(stale, 'n'), 1, 1);
  for (const dir of [stale, scratch({ n: '1\n2\n3\n' })])
    expect(await logsOf(await submit(dir))).toBe('1\n2\n3\nmade\n');
  expect(await net.ended(await submit(scratch({ n: 'edited' })))).toMatchObject([
    { cause: 'input-clash', detail: `"n" differs between job ${plain} and its own inputs` },
  ]);

  const printed = await net.ok(
    ['run', '--from-job', plain, 'job.toml'],
    scratch({
      'job.toml': `modules.a = { command = "echo 4 >> n" }\nmodules.b = { command = "cat n", after = "a" }`,
    }),
  );
  expect(printed).toBe('1\n2\n3\n4\n');
  expect(await net.ok(['estimate', '--from-job', plain, '--', 'true'])).not.toBe('');
});

test("another user's job cannot be named", async () => {
  const id = await net.submit('', 'echo secret > out');
  const { token } = await net.a.client.addUser('bo');
  const client = new Client(() => ({ ...endpointOf(net.a.dir), token }));
  await expect(client.submit({ command: ['true'], fromJobs: [id] })).rejects.toThrow('no job');
});
