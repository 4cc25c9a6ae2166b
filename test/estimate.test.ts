import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { intertie, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
beforeAll(() => net.up([1, 4]));
afterAll(() => net.down());

test('estimate shows every site and submits nothing, and submit warns of a hopeless deadline', async () => {
  const cwd = scratch({ 'data.txt': 'x' });
  const job = ['--in', 'data.txt', '--deadline', '1s', '--', 'sleep', '1'];
  await net.ok(['run', ...job], cwd);
  const printed = await net.ok(['estimate', '--array', '1-100', ...job], cwd);
  expect(printed).toMatch(
    /^It should end in .* with a chance of [0-4]%\.\n\nIF ALL RAN AT .*IN TIME\nb .*\na /,
  );
  expect(await net.a.client.jobs()).toHaveLength(1);

  const { stdout, stderr } = await net.run(['submit', '--array', '1-100', ...job], cwd);
  expect(stderr).toMatch('will very likely miss its deadline');
  expect(await net.ok(['status', stdout.trim()])).toMatch('It should end in');
  expect(await net.ok(['explain', stdout.trim(), '--task', '1'])).toMatch(/ODDS +DRAWN/);
  await net.ok(['cancel', stdout.trim()]);
});

test('sim predict sees only the jobs that had ended', async () => {
  const row = (job, submit, runtime) => `${job} ${submit} 0 ${runtime} 1 -1 -1 1 -1 -1 1 7 1 1 1 1 -1 -1\n`;
  const cwd = scratch({ 'log.swf': row(1, 0, 500) + row(2, 100, 500) + row(3, 700, 500) });
  const { stdout } = await intertie(['sim', 'predict', 'log.swf', '--csv', 'out.csv'], { cwd });
  const [header, ...rows] = readFileSync(join(cwd, 'out.csv'), 'utf8').trim().split('\n');
  expect([header, rows[1].slice(2), rows[2]]).toEqual(['job,predicted', rows[0].slice(2), '3,500']);
  expect(stdout).toMatch('Over 3 jobs');
});
