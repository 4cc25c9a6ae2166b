import { smallDiskProblem } from '@intertie/sim-harness';
import { expect, test } from 'vitest';
import { intertie, processesWith, scratch, start } from './support/command.ts';

/** The run has bounds of its own, and says what it was waiting for. */
const PATIENCE_MS = 400_000;

async function chaos(options) {
  const dir = scratch();
  const { code, stdout, stderr } = await intertie([
    'testnet',
    'chaos',
    ...options.split(' '),
    '--json',
    '--dir',
    dir,
  ]);
  expect(stdout, stderr).not.toBe('');
  expect(processesWith(dir)).toEqual([]);
  return { code, ...JSON.parse(stdout) };
}

test('three daemons keep every promise through every kind of fault', { timeout: PATIENCE_MS }, async () => {
  const { code, violations, struck, endings, outputsRead } = await chaos('--seed 1 --tasks 200 --faults 9');
  expect([violations, code]).toEqual([[], 0]);
  expect(Object.keys(struck)).toHaveLength((await smallDiskProblem()) ? 8 : 9);
  expect(Object.values(endings).reduce((sum, count) => sum + count)).toBe(200);
  expect(outputsRead).toBe(endings.succeeded);
});

test.each([
  ['wrong-results', 'succeeded with a result that its attempt'],
  ['lost-store', 'the store now says undefined'],
])('a run with %s planted in it fails', async (plant, violation) => {
  const { code, violations } = await chaos(`--sites 2 --tasks 2 --faults 0 --plant ${plant}`);
  expect([code, violations]).toEqual([1, expect.arrayContaining([expect.stringContaining(violation)])]);
});

test('a run whose reader goes away leaves no process behind', async () => {
  const dir = scratch();
  const run = start(['testnet', 'chaos', '--sites', '2', '--dir', dir]);
  run.child.stderr.destroy();
  expect(await run.done).toMatchObject({ code: 1, stdout: '' });
  expect(processesWith(dir)).toEqual([]);
});

test('a run that is terminated while its daemons start leaves no process behind', async () => {
  const dir = scratch();
  const run = start(['testnet', 'chaos', '--sites', '2', '--dir', dir]);
  await expect.poll(() => processesWith(`daemon\0--dir\0${dir}/b`)).not.toEqual([]);
  run.child.kill('SIGTERM');
  expect(await run.done).toMatchObject({ code: 1, stderr: expect.stringContaining('was stopped') });
  expect(processesWith(dir)).toEqual([]);
});

test('a run that is interrupted leaves no process behind', async () => {
  const dir = scratch();
  const run = start(['testnet', 'chaos', '--sites', '2', '--dir', dir]);
  await expect.poll(() => run.output.stderr).toMatch('Fault 1 ');
  run.child.kill('SIGINT');
  expect(await run.done).toMatchObject({ code: 1, stderr: expect.stringContaining('was stopped') });
  await expect.poll(() => processesWith(dir)).toEqual([]);
});
