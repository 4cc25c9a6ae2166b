import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { intertie, scratch } from './support/command.ts';

const fromRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const SMALL = ['a', 'b']
  .map((name) => `[[site]]\nname = "${name}"\ncpus = 16\nworkload = { length = "2d" }\n`)
  .join('');

test('sim run prints tables or JSON, and the same seed writes the same attempts file', async () => {
  const cwd = scratch({ 'small.toml': SMALL, 'again.csv': 'older and longer'.repeat(99_999) });
  const tables = await intertie(['sim', 'run', 'small.toml', '--attempts-csv', 'first.csv'], { cwd });
  const json = await intertie(
    ['sim', 'run', 'small.toml', '--attempts-csv', 'again.csv', '--seed', '1', '--json'],
    { cwd },
  );
  const [first, again] = ['first.csv', 'again.csv'].map((name) => readFileSync(join(cwd, name), 'utf8'));
  expect(tables.stdout).toMatch('By site, under intertie');
  expect(again).toBe(first);
  expect(first.match(/,succeeded\n/g)).toHaveLength(JSON.parse(json.stdout).jobs);
});

test.each(['three-labs', 'unreliable'])('sim compare writes a report of the example %s', async (name) => {
  const shortened = readFileSync(fromRoot(`examples/${name}.toml`), 'utf8').replaceAll('"28d"', '"1d"');
  const cwd = scratch({ 'example.toml': shortened });
  expect(await intertie(['sim', 'compare', 'example.toml', '--html', 'report.html'], { cwd })).toMatchObject({
    code: 0,
  });
  expect(readFileSync(join(cwd, 'report.html'), 'utf8').match(/<svg/g)).toHaveLength(5);
});

test('sim faults says how many seeds passed', async () => {
  expect(await intertie(['sim', 'faults', '--seeds', '3', '--seed', '7'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching('3 seeds from 7: 3 passed'),
  });
});

test.each([
  ['run missing.toml', 1, /no scenario file missing.toml/],
  ['run small.toml --policy best', 2, /Choose from: isolated, random/],
  ['compare small.toml --html no/such/dir.html', 1, /dir.html: no such file/],
])('sim %s', async (line, code, message) => {
  const result = await intertie(['sim', ...line.split(' ')], { cwd: scratch({ 'small.toml': SMALL }) });
  expect(result).toEqual({ code, stdout: '', stderr: expect.stringMatching(message) });
  expect(result.stderr).toMatch(/^intertie: .*\n$/);
});

const shared = process.env.INTERTIE_SHARED ?? fromRoot('../shared');
const hasLogs = existsSync(join(shared, 'scenarios/kth-11.toml'));
if (!hasLogs) console.warn('The replays of real logs are skipped, since ../shared does not hold them.');

describe.skipIf(!hasLogs)('real logs give the reference results', () => {
  const replay = async (scenario, policy) =>
    JSON.parse((await intertie(['sim', 'run', scenario, '--policy', policy, '--json'])).stdout);
  const expectWithin = (value, reference, tolerance) =>
    expect(Math.abs(value / reference - 1)).toBeLessThan(tolerance);

  test.each(['isolated', 'intertie'])('KTH-SP2 alone, under %s', async (policy) => {
    const trace = JSON.stringify(join(shared, 'traces/KTH-SP2-1996-2.1-cln.swf.gz'));
    const dir = scratch({ 'kth.toml': `[[site]]\nname = "kth"\ncpus = 100\ntrace = ${trace}` });
    const { jobs, waitSeconds, boundedSlowdown } = await replay(join(dir, 'kth.toml'), policy);
    expect(jobs).toBe(28_467);
    expectWithin(waitSeconds.mean, 6840, 0.03);
    expectWithin(boundedSlowdown.mean, 92.6, 0.03);
  });

  test("sacct's output with every column, and separators in two of them", async () => {
    const trace = JSON.stringify(join(shared, 'traces/ub-all-columns.sacct'));
    const dir = scratch({ 'ub.toml': `[[site]]\nname = "ub"\ncpus = 40\ntrace = ${trace}` });
    const { widths, skipped } = await replay(join(dir, 'ub.toml'), 'isolated');
    expect([widths, skipped]).toMatchObject([
      [
        { cpus: '8-31', jobs: 1 },
        { cpus: '32-127', jobs: 5 },
      ],
      { ub: { 'no runtime': 6, 'cut short': 1 } },
    ]);
  });

  test.each([
    ['isolated', 6157, 0.03],
    ['least-loaded', 3634, 0.15],
    ['central', 733, 0.15],
    ['race', 525, 0.15],
    ['central-late', 373, 0.15],
  ])('kth-11 under %s', async (policy, reference, tolerance) => {
    const { jobs, waitSeconds } = await replay(join(shared, 'scenarios/kth-11.toml'), policy);
    expect(jobs).toBe(26_315);
    expectWithin(waitSeconds.mean, reference, tolerance);
  });
});
