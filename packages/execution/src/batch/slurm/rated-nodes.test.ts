import { expect, test } from 'vitest';
import { mockSlurm, nodeLine, ONE_CPU, STARTED } from '../../testing/mock-slurm.ts';

const attemptAt = (task) => ({ attempt: { job: 1, task, epoch: 1, serial: 1 } });

async function cluster(toml = '') {
  const slurm = await mockSlurm({ nodes: [nodeLine('bad', { cpus: 4 }), nodeLine('good')], toml });
  const excluded = async (key, task, more = {}) => {
    slurm.submit(key, { ...attemptAt(task), ...more });
    await expect.poll(() => slurm.submissions(key)).toHaveLength(1);
    return /--exclude=(\S+)/.exec(slurm.submissions(key)[0])?.[1];
  };
  const end = async (key, node, code) => {
    slurm.record(key, { ...STARTED, node: `${node}\n`, exit: `${code} 10.1\n`, over: '' });
    await expect.poll(() => slurm.outcomeOf(key)).toBeDefined();
    return slurm.outcomeOf(key);
  };
  /** Three jobs end on the bad node as `state`, and leave no record. */
  const failThreeJobs = async (state) => {
    for (const task of [1, 2, 3]) await excluded(`t${task}`, task);
    for (const task of [1, 2, 3]) await slurm.list(`t${task}`, state, { node: 'bad' });
    for (const task of [1, 2, 3]) await expect.poll(() => slurm.outcomeOf(`t${task}`)).toBeDefined();
  };
  return { ...slurm, excluded, end, failThreeJobs };
}

test('a node on which tasks fail that then succeed elsewhere is excluded and not offered, until it is probed', async () => {
  const slurm = await cluster();
  for (const task of [1, 2, 3]) {
    expect(await slurm.excluded(`first${task}`, task)).toBeUndefined();
    expect(await slurm.end(`first${task}`, 'bad', 1)).toMatchObject({
      cause: 'exit-code',
      nodeInDoubt: true,
    });
    expect(await slurm.excluded(`second${task}`, task)).toBe('bad');
    await slurm.end(`second${task}`, 'good', 0);
  }
  expect(slurm.warnings).toMatchObject([{ node: 'bad', failures: 3 }]);
  expect(slurm.guestCpus()).toBe(2);
  expect(await slurm.excluded('other', 4, { owner: 'bob' })).toBe('bad');
  expect(await slurm.excluded('wide', 5, { needs: { ...ONE_CPU, cpus: 4 } })).toBeUndefined();
  slurm.skip(60_000);
  expect(await slurm.excluded('probe', 6)).toBeUndefined();
});

test.each([
  ['FAILED', 'bad'],
  ['CANCELLED', undefined],
  ['PREEMPTED', undefined],
])('after three jobs end on a node as %s with no record, the next excludes %s', async (state, node) => {
  const slurm = await cluster();
  await slurm.failThreeJobs(state);
  expect(await slurm.excluded('next', 4)).toBe(node);
});

test('a job that Slurm refuses for its exclusions is placed anew without them', async () => {
  const slurm = await cluster();
  await slurm.failThreeJobs('FAILED');
  slurm.setAnswer(
    'case $* in *--exclude*) echo Requested node configuration is not available >&2; exit 1 ;; esac',
  );
  expect(await slurm.excluded('picky', 4)).toBe('bad');
  await slurm.expectEvents('picky', 'placed', 'dropped');
  expect(await slurm.excluded('again', 4)).toBeUndefined();
});

test("the site's own exclusions stay", async () => {
  const slurm = await cluster('options = ["--exclude=old[1-2]"]');
  await slurm.failThreeJobs('FAILED');
  await slurm.excluded('next', 4);
  expect(slurm.submissions('next')[0]).toMatch('--exclude=old[1-2],bad');
});

const V2 = 'flags\t: lm sse2 cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3';
const V3 = `${V2} abm avx avx2 bmi1 bmi2 f16c fma movbe xsave`;

test('nodes are learnt from the tasks that they run, and a task is kept off those that are too old', async () => {
  const slurm = await cluster();
  const needing = (needs) => ({ needs: { ...ONE_CPU, ...needs } });
  const advertised = () =>
    slurm.backend.capacity().nodeClasses.map(({ cpuLevel, libc }) => [cpuLevel, libc].join());
  expect(advertised()).toEqual([',', ',']);

  await slurm.excluded('first', 1);
  slurm.record('first', { abi: `${V2}\nglibc 2.17\n` });
  await slurm.end('first', 'bad', 0);
  expect(advertised()).toEqual(['x86-64-v2,glibc-2.17', ',']);
  expect(await slurm.excluded('guess', 2, needing({ programs: { libc: 'glibc-2.28' } }))).toBe('bad');
  expect(await slurm.excluded('asked', 3, needing({ cpuLevel: 'x86-64-v2' }))).toBe('good');
});

test('the configured level holds for nodes that have run nothing, and bounds the others', async () => {
  const slurm = await cluster('cpu_level = "x86-64-v2"');
  await slurm.excluded('first', 1);
  slurm.record('first', { abi: `${V3}\nmusl libc (x86_64)\nVersion 1.2.4\n` });
  await slurm.end('first', 'bad', 0);
  expect(slurm.backend.capacity().nodeClasses).toMatchObject([
    { cpuLevel: 'x86-64-v2', libc: 'musl-1.2.4' },
    { cpuLevel: 'x86-64-v2', libc: undefined },
  ]);
});

test("an illegal instruction on an old node keeps that job's tasks off it, and no other job's", async () => {
  const slurm = await cluster();
  await slurm.excluded('first', 1);
  slurm.record('first', { ...STARTED, node: 'bad\n', abi: V2, exit: '132 10.1\n', over: '' });
  await slurm.list('first', 'FAILED', { node: 'bad' });
  await expect.poll(() => slurm.outcomeOf('first')).toMatchObject({ exitCode: 132, nodeInDoubt: true });
  expect(await slurm.excluded('second', 2)).toBe('bad');
  expect(await slurm.excluded('other', 1, { owner: 'bob' })).toBeUndefined();
});
