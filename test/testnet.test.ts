import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { INTERTIE, processesWith, scratch, start } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
beforeAll(() => net.up([1, 1, 1]));
afterEach(() => net.testnet.heal());
afterAll(() => net.down());

const words = (line) => ['testnet', ...line.split(' '), '--dir', net.testnet.dir];
const control = (line) => net.ok(words(line));
const reached = async ({ client }) =>
  (await client.peers()).flatMap(({ name, connected }) => (connected ? name : [])).sort();
const aheadMinutes = async () =>
  (Date.parse((await net.c.client.invite(60_000)).expiresAt) - Date.now()) / 60_000;
const runAt = async (site, script, options = '') =>
  (await net.ended(await net.submit(`--sites ${site} ${options}`, script)))[0];

test('a silent partition lets nothing through either way, until it heals', async () => {
  await net.idle();
  expect(await control('partition b --from a')).toMatch(
    /^a .* cut off from b\nb .* cut off from a\nc .* -$/m,
  );
  const fromA = await net.submit('--sites b', 'true');
  const fromB = await net.b.client.submit({ command: ['true'], sites: ['a'] });
  expect((await runAt('c', 'sleep 1')).state).toBe('succeeded');
  expect((await net.a.client.job(fromA)).state).toBe('waiting');
  expect((await net.b.client.job(fromB.id)).state).toBe('waiting');

  await control('heal b');
  expect((await net.ended(fromA))[0].state).toBe('succeeded');
  expect((await net.b.client.job(fromB.id, 60_000)).state).toBe('succeeded');
});

test('a partition with resets also holds for a daemon that is restarted by hand', async () => {
  await control('partition b --from a --reset');
  await expect.poll(() => reached(net.a)).toEqual(['c']);
  expect(await control('kill b')).toMatch(/^b +1 +stopped/m);
  const daemon = start(['daemon', '--dir', net.b.dir]);
  await expect.poll(() => reached(net.b)).toEqual(['c']);
  expect((await runAt('c', 'true')).state).toBe('succeeded');
  expect(await reached(net.a)).toEqual(['c']);

  await control('heal');
  await control('restart b');
  expect((await daemon.done).code).toBe(0);
  await expect.poll(() => reached(net.b)).toEqual(['a', 'c']);
});

test('a daemon applies no faults unless its own directory says that it belongs to a testnet', async () => {
  await net.c.stop();
  rmSync(join(net.c.dir, 'testnet-site'));
  net.testnet.impose({ kind: 'site', site: 'c', set: { skewMs: 36_000_000 } });
  await net.restart(net.c);
  expect(await aheadMinutes()).toBeCloseTo(0, -1);

  await control('restart c');
  expect(await aheadMinutes()).toBeCloseTo(600, -1);
});

test('the fault injection is in none of the bundles that another daemon loads', () => {
  const hasInjection = (name) =>
    /conditions\.jsonl|testnet\.json|site of the testnet is faulty|testnet has cut/.test(
      readFileSync(new URL(`../dist/${name}.js`, import.meta.url), 'utf8'),
    );
  expect(['intertie', 'program', 'daemon', 'runner', 'fault-injection'].filter(hasInjection)).toEqual([
    'fault-injection',
  ]);
});

test('a delay holds both ways, and a large file crosses it whole', async () => {
  const cwd = scratch({ large: 'x'.repeat(2_000_000) });
  expect(await control('slow b --delay 100ms')).toMatch('100 ms from a,c');
  const id = await net.submit('--sites b --in large', 'wc -c <large', cwd);
  await net.ended(id);
  expect(await net.log(id, 0)).toBe('2000000\n');
  // The offer, the manifest, the file and the log each take a round trip.
  const { submittedAt, finishedAt } = await net.a.client.job(id);
  expect(Date.parse(finishedAt) - Date.parse(submittedAt)).toBeGreaterThan(4 * 200);
});

test('a slow site stretches tasks, and keeps their exit codes', async () => {
  await control('slow a --factor 4');
  const { runtimeMs, exitCode } = await runAt('a', 'sleep 0.2; exit 3');
  expect([runtimeMs > 700, exitCode]).toEqual([true, 3]);
});

test('a faulty site fails tasks, or spoils their results and not their inputs', async () => {
  expect(await control('faulty a')).toMatch('fails 100% of tasks');
  expect(await runAt('a', 'true')).toMatchObject({ state: 'failed', cause: 'exit-code' });

  await control('faulty a --corrupt 100%');
  const cwd = scratch({ in: 'right\n' });
  const { stdout, stderr } = await net.run(
    ['run', '--local-only', '--in', 'in', '--', 'sh', '-c', 'tee out <in'],
    cwd,
  );
  expect([stdout, readFileSync(join(cwd, 'out'), 'utf8')]).toEqual(
    Array(2).fill(expect.stringMatching(/^right\n.+\n$/)),
  );
  expect(stderr).not.toMatch(/read-only|denied/i);
});

test("a daemon's clock steps, and steps back", async () => {
  expect(await control('skew c --behind 10h')).toMatch(/clock 10 h.* behind/);
  await expect.poll(aheadMinutes).toBeCloseTo(-600, -1);
  await control('heal c');
  await expect.poll(aheadMinutes).toBeCloseTo(0, -1);
});

test.each([
  ['kill z', 1, 'Its sites are a, b, c'],
  ['slow b', 2, '--factor'],
  ['slow b --factor 0.5', 2, 'from 1 to'],
  ['faulty b --fail 2', 2, '50%'],
  ['partition a,b,c', 2, 'two sides'],
  ['chaos', 1, 'not empty'],
])('testnet %s is refused', async (line, code, message) => {
  expect(await net.run(words(line))).toMatchObject({ code, stderr: expect.stringContaining(message) });
});

test('a paused site shows as such, and down undoes that and every other fault', async () => {
  expect(await control('pause b c')).toMatch(/^b +1 +paused/m);
  expect(await control('resume c')).toMatch(/^c +1 +running/m);
  await control('partition c');
  await control('down');
  const sites = JSON.parse(await control('status --json'));
  expect(sites.map(({ state, links }) => [state, links])).toEqual(Array(3).fill(['stopped', []]));
});

test('up, when it is interrupted while the daemons start, leaves none', async () => {
  const dir = scratch();
  const up = start(['testnet', 'up', '--cpus', '1,1', '--dir', dir]);
  await expect.poll(() => processesWith(join(dir, 'b'))).not.toEqual([]);
  up.child.kill('SIGTERM');
  expect(await up.done).toMatchObject({ code: 1, stderr: expect.stringContaining('was stopped') });
  await expect.poll(() => processesWith(dir)).toEqual([]);
});

test('up, when it is interrupted, ends the tasks that began since, and no older one', async () => {
  const [older, newer] = [crypto.randomUUID(), crypto.randomUUID()];
  await net.restart(net.a);
  await net.running(await net.submit('--local-only', `sleep 600 # ${newer}`), 1);
  await control('down');
  await net.c.start(INTERTIE);
  await net.c.client.submit({ command: ['sh', '-c', `sleep 600 # ${older}`], sites: ['c'] });
  await expect.poll(() => processesWith(older)).not.toEqual([]);
  await net.c.stop();
  // Site b never answers, so `up` goes on waiting while site a runs its task again.
  const config = join(net.b.dir, 'intertie.toml');
  rmSync(config);
  execFileSync('mkfifo', [config]);
  const up = net.start(words('up'));
  await expect.poll(() => processesWith(newer)).not.toEqual([]);
  up.child.kill('SIGINT');
  expect((await up.done).code).toBe(1);
  await expect.poll(() => processesWith(newer)).toEqual([]);
  expect(processesWith(older)).not.toEqual([]);
  await control('down');
  await expect.poll(() => [...processesWith(older), ...processesWith(net.testnet.dir)]).toEqual([]);
});
