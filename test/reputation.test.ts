import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
const declared = (text, name) =>
  name === 'c' ? text.replace('[reliability]', '[reliability]\nnode_mtbf = "1h"') : text;
beforeAll(() => net.up([1, 4, 1, 1], { lease: '10s', edit: declared }));
afterAll(() => net.down());

const peer = async (name) => (await net.a.client.peers()).find((each) => each.name === name);

test('a declared failure rate shows in explain, and the reliability options heed it', async () => {
  const id = await net.submit('--sites c --time 1h', 'true');
  await net.ended(id);
  expect(await net.ok(['explain', id])).toMatch(
    /survival at c: nodes 0\.\d+ x link 1\.0000 x software 1\.0000 x job/,
  );

  const job = ['--time', '10h', '--cpus', '1', '--', 'sleep', '0'];
  const refused = await net.run(['submit', '--sites', 'c', '--min-reliability', '99.9%', ...job]);
  expect(refused.stderr).toMatch('No site is that reliable for this job: the best is c');
  const sweep = await net.ok([
    'submit',
    '--sites',
    'c,d',
    '--objective',
    'reliability',
    '--array',
    '1-2',
    ...job,
  ]);
  expect((await net.ended(sweep.trim())).map(({ site }) => site)).toEqual(['d', 'd']);
});

test('a black hole gets few attempts, fails no task, and regains work after its repair', async () => {
  net.open('broken');
  const script = `[ $INTERTIE_SITE = b ] && [ -e ${net.gateDir}/broken ] && exit 1; sleep 0.1`;
  const sweep = async (tasks) => net.ended(await net.submit(`--needs gate --array 1-${tasks}`, script));
  const tasks = await sweep(100);
  expect(tasks.filter(({ state }) => state === 'succeeded')).toHaveLength(100);
  expect(tasks.filter(({ attempts }) => attempts > 1).length).toBeLessThan(20);
  expect(await net.ok(['peers'])).toMatch(
    'b is avoided: it has spoiled too many of our tasks. One task may try it',
  );
  expect(await net.ok(['peers', 'b'])).toMatch(/finishes tasks +\d+% +0 yes, [\d.]+ no/);

  rmSync(join(net.gateDir, 'broken'));
  await expect
    .poll(async () => (await sweep(20)).filter(({ site }) => site === 'b').length)
    .toBeGreaterThan(5);
  expect((await peer('b')).avoided).toBeNull();
});

test('--verify brings back the result that sites agree on, and names a task that is not deterministic', async () => {
  const cwd = scratch();
  const script = 'if [ $INTERTIE_SITE = a ]; then echo wrong; else echo right; fi | tee answer';
  expect(await net.ok(['run', '--verify', '0.99', '--', 'sh', '-c', script], cwd)).toBe('right\n');
  expect(readFileSync(join(cwd, 'answer'), 'utf8')).toBe('right\n');

  const { code, stderr } = await net.run([
    'run',
    '--verify',
    '0.99',
    '--',
    'sh',
    '-c',
    'echo $INTERTIE_SITE',
  ]);
  expect([code, stderr]).toEqual([1, expect.stringMatching('ended as not-deterministic')]);
  for (const name of 'bcd') expect((await peer(name)).ratings.right.firstHand.failures).toBe(0);
  expect(await net.run(['submit', '--verify', '0.99', '--at-most-once', '--', 'true'])).toMatchObject({
    code: 2,
  });
});
