import { existsSync, mkdirSync, renameSync, rmdirSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { mockSlurm, nodeLine, ONE_CPU, STARTED } from '../../testing/mock-slurm.ts';
import { guest } from '../../testing/site.ts';

const MINUTE_MS = 60_000;
const refusal = (words) => `echo "sbatch: error: Batch job submission failed: ${words}" >&2; exit 1`;
const smallGuest = (key) => ({ ...guest(key, 'true'), needs: ONE_CPU });

test('while its partition is drained a site offers nothing, and its own tasks wait', async () => {
  const slurm = await mockSlurm({ nodes: [nodeLine('n1', { available: 'drain' })] });
  expect([slurm.guestCpus(), slurm.backend.capacity().gaps]).toEqual([0, []]);
  expect(slurm.problem()).toMatch('partition main is not up');
  slurm.setAnswer(refusal('Required partition not available (inactive or drain)'));
  slurm.submit('t');
  await expect.poll(() => slurm.submissions('t').length).toBeGreaterThan(1);
  expect(slurm.eventsOf('t')).toEqual(['placed']);
  slurm.setAnswer('');
  slurm.setNodes(nodeLine('n1'));
  await slurm.polled();
  expect([slurm.guestCpus(), slurm.problem()]).toEqual([1, undefined]);
});

test('a node is offered while one of its partitions is up', async () => {
  const nodes = [nodeLine('n1'), nodeLine('n1', { partition: 'old', available: 'down' })];
  expect((await mockSlurm({ nodes, toml: 'partition = "main,old"' })).guestCpus()).toBe(2);
});

test('an account at its submit limit holds up neither other users nor guests, and is logged once', async () => {
  const slurm = await mockSlurm({ toml: 'users.ada.account = "full"' });
  slurm.setAnswer(`case $* in *--account=full*) ${refusal('AssocMaxSubmitJobLimit')} ;; esac`);
  for (const key of ['a1', 'a2', 'a3']) slurm.submit(key);
  slurm.submit('b', { owner: 'bob', supplier: { kind: 'user', name: 'bob' } });
  await expect.poll(() => slurm.submissions('a1').length).toBeGreaterThan(2);
  expect(['a2', 'b'].map((key) => slurm.submissions(key).length)).toEqual([0, 1]);
  expect(slurm.warnings).toMatchObject([{ account: 'full' }]);
  await expect.poll(slurm.guestCpus).toBe(1);
  slurm.setAnswer('');
  await expect.poll(() => slurm.submissions('a3')).toHaveLength(1);
});

test.each(['PartitionDown', 'ReqNodeNotAvail, Reserved for maintenance'])(
  'a guest that waits for "%s" is handed back at once, and nothing is offered for a while',
  async (reason) => {
    const slurm = await mockSlurm();
    slurm.backend.reserve(smallGuest('g'), 10 * MINUTE_MS);
    await slurm.list('g', 'PENDING', { reason });
    await slurm.polled();
    expect([slurm.eventsOf('g'), slurm.guestCpus()]).toEqual([['dropped'], 0]);
    slurm.skip(MINUTE_MS);
    expect(slurm.guestCpus()).toBe(2);
  },
);

test.each([
  ['ReqNodeNotAvail, UnavailableNodes:big', 2, 2],
  ['Nodes required for job are DOWN, DRAINED or reserved', 8, 2],
  ['Resources', 2, 0],
])('our own job that waits for "%s" with %d CPUs leaves guests %d', async (reason, cpus, offered) => {
  const slurm = await mockSlurm({ nodes: [nodeLine('n1'), nodeLine('big', { cpus: 8, state: 'drain' })] });
  slurm.submit('t', { needs: { ...ONE_CPU, cpus } });
  await slurm.list('t', 'PENDING', { reason });
  await slurm.polled();
  expect([slurm.eventsOf('t'), slurm.guestCpus()]).toEqual([['placed'], offered]);
});

test('a guest that is withdrawn while its directory is being made is not submitted, and leaves nothing', async () => {
  const slurm = await mockSlurm();
  slurm.backend.reserve(smallGuest('g'), 0);
  slurm.backend.withdraw('g');
  slurm.submit('next');
  await expect.poll(() => slurm.submissions('next')).toHaveLength(1);
  expect([slurm.eventsOf('g'), slurm.submissions('g')]).toEqual([['dropped'], []]);
  expect(existsSync(slurm.dirOf('g').root)).toBe(false);
});

test('a task that Slurm ends has the runtime that Slurm lists, less its time as a placeholder', async () => {
  const slurm = await mockSlurm();
  slurm.backend.reserve(smallGuest('g'), 0);
  slurm.backend.commit('g');
  await slurm.list('g', 'PENDING');
  await expect.poll(() => slurm.dirOf('g').has('go')).toBe(true);
  slurm.record('g', { holding: '', ...STARTED });
  utimesSync(slurm.dirOf('g').path('holding'), 100, 100);
  utimesSync(slurm.dirOf('g').path('claim'), 105, 105);
  await slurm.list('g', 'TIMEOUT', { elapsed: '1:20' });
  await expect.poll(() => slurm.outcomeOf('g')).toMatchObject({ cause: 'time-limit', runtimeMs: 75_000 });
});

test.each([
  ['CANCELLED', 'vanished', /cancelled at the site/],
  ['NODE_FAIL', 'vanished', /node failed/],
  ['FAILED', 'setup-failed', /see the spool/],
])('a job that ends as %s before its task began is %s', async (state, cause, detail) => {
  const slurm = await mockSlurm();
  slurm.submit('t');
  await slurm.list('t', state);
  await slurm.expectEvents('t', 'placed', cause);
  expect(slurm.outcomeOf('t').detail).toMatch(detail);
});

test('a --time that Slurm refuses is submitted once, and its user told to lower it', async () => {
  const slurm = await mockSlurm();
  slurm.submit('first', { timeLimitMs: 60 * MINUTE_MS });
  await slurm.list('first', 'PENDING', { reason: 'PartitionTimeLimit' });
  await slurm.expectEvents('first', 'placed', 'setup-failed');
  slurm.submit('again', { timeLimitMs: 60 * MINUTE_MS });
  slurm.submit('shorter', { timeLimitMs: MINUTE_MS });
  await expect.poll(() => slurm.submissions('shorter')).toHaveLength(1);
  expect(slurm.submissions('again')).toEqual([]);
  for (const key of ['first', 'again']) expect(slurm.outcomeOf(key).detail).toMatch('Lower --time');
});

test('a record that cannot be read holds up no other task, and is read again until patience ends', async () => {
  const slurm = await mockSlurm();
  for (const key of ['mended', 'broken', 'sound']) {
    slurm.submit(key);
    await slurm.list(key, 'PENDING');
    slurm.record(key, STARTED);
    if (key !== 'sound') mkdirSync(slurm.dirOf(key).path('stopped'));
    await slurm.list(key, 'CANCELLED');
  }
  await slurm.expectEvents('sound', 'placed', 'started', 'vanished');
  await slurm.polled();
  expect(slurm.eventsOf('mended')).toEqual(['placed', 'started']);
  rmdirSync(slurm.dirOf('mended').path('stopped'));
  await slurm.expectEvents('mended', 'placed', 'started', 'vanished');
  slurm.skip(10 * MINUTE_MS);
  await slurm.expectEvents('broken', 'placed', 'started', 'bad-result');
});

test('while the spool is away, no task is said never to have started', async () => {
  const slurm = await mockSlurm();
  for (const key of ['started', 'waiting']) {
    slurm.submit(key);
    await slurm.list(key, 'PENDING');
  }
  slurm.record('started', STARTED);
  const tasks = dirname(slurm.dirOf('started').root);
  renameSync(tasks, `${tasks}.away`);
  for (const key of ['started', 'waiting']) slurm.backend.withdraw(key);
  await slurm.polled();
  expect(slurm.eventsOf('waiting')).toEqual(['placed']);
  renameSync(`${tasks}.away`, tasks);
  await slurm.expectEvents('started', 'placed', 'started');
  await slurm.expectEvents('waiting', 'placed', 'dropped');
});
