import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { INTERTIE, intertie, processesWith } from './support/command.ts';
import { Federation } from './support/federation.ts';

const STEERING = '\x1b]0;title\x07\x9b2J\u202e';
const SHOWN = String.raw`\u001b]0;title\u0007\u009b2J\u202e`;
const CONTROL = /(?!\r?\n)[\p{Cc}\p{Bidi_Control}]/u;
const net = new Federation();
let guest: string;

const read = (site, name) => readFileSync(join(site.dir, name), 'utf8').trim();
const atHost = (...words) => intertie([...words, '--dir', net.b.dir]);

function get(site, path, token = '') {
  return fetch(read(site, 'api.url') + path, { headers: token ? { authorization: `Bearer ${token}` } : {} });
}

async function metrics(site) {
  return (await get(site, '/metrics', read(site, 'metrics.token'))).text();
}

async function userAt(site, name) {
  const env = {
    INTERTIE_URL: read(site, 'api.url'),
    INTERTIE_TOKEN: (await site.client.addUser(name)).token,
  };
  return (...words) => intertie(words, { env });
}

/** What the command shows on a pseudo-terminal. */
function onTerminal(...words) {
  const line = [...INTERTIE, ...words].map((word) => `'${word}'`).join(' ');
  return spawnSync('script', ['-qec', line, '/dev/null'], { encoding: 'utf8' }).stdout;
}

beforeAll(async () => {
  // Site c is a pool without workers.
  const edit = (text, name) => (name === 'c' ? text.replace('# kind = "process"', 'kind = "pool"') : text);
  await net.up([1, 2, 1], { edit });
  const ada = await userAt(net.a, 'ada');
  const script = `printf %s '${STEERING}'; ${net.gate('guest')}`;
  const options = ['--sites', 'b', '--needs', 'gate', '--cpus', '2'];
  guest = (await ada('submit', ...options, '--', 'sh', '-c', script)).stdout.trim();
});
afterAll(() => net.down());

describe('while a guest runs', () => {
  test('its directory and its processes lead to its site and user, across a crash of the host', async () => {
    await net.running(guest, 1);
    await net.b.stop('SIGKILL');
    await net.restart(net.b);
    const [attempt] = readdirSync(join(net.b.dir, 'tasks'));
    const { peerId } = await net.a.client.site();
    const entry = { attempt, direction: 'given', peer: 'a', peerId, user: 'ada', job: +guest, endedAt: null };
    const path = join(net.b.dir, 'tasks', attempt, 'work');
    expect(await net.json(['audit', '--attempt', path], net.b)).toMatchObject([entry]);
    const pid = Math.min(...processesWith(`${net.gateDir}/guest`));
    expect((await atHost('audit', '--pid', `${pid}`)).stdout).toMatch(/^user +ada$/m);
    const [lane] = readFileSync(join(path, '../claim'), 'utf8').split(' ');
    expect((await atHost('audit', '--pid', lane)).stdout).toMatch(/^user +ada$/m);
    expect((await atHost('audit', '--pid', `${process.pid}`)).stderr).toContain('no part of a task');
    expect((await net.a.client.audit()).items).toMatchObject([{ attempt, direction: 'received', peer: 'b' }]);
  });

  test('the gauges show it at both sites', async () => {
    await expect.poll(() => metrics(net.b)).toContain('intertie_cpus{use="guests"} 2\n');
    const text = await metrics(net.a);
    expect(text).toContain('intertie_tasks{state="running"} 1\n');
    expect(text).toContain('intertie_peer_tasks{site="b",direction="received"} 1\n');
  });
});

describe('once it has ended', () => {
  beforeAll(async () => {
    net.open('guest');
    await net.ok(['wait', guest], net.root);
  });

  test('both sites report the same usage', async () => {
    const [given] = await net.json(['usage', '--by', 'peer,user,year'], net.b);
    const [received] = await net.json(['usage', '--user', 'ada']);
    expect(given).toMatchObject({ peer: 'a', user: 'ada@a', given: { attempts: 1 } });
    expect(given.given.cpuHours).toBeGreaterThan(0);
    expect(received.received.cpuHours).toBeCloseTo(given.given.cpuHours, 9);
    expect((await atHost('usage')).stdout).toMatch(/^PEER +GIVEN CPU-H.*\na +<?\d\.\d\d +- +- +1\n$/);
    expect((await atHost('usage', '--csv')).stdout).toMatch(/^peer,peerId,givenAttempts,.*\na,\w+,1,0\.\d+,/);
  });

  test("a user sees their own usage, not a namesake's, and no audit", async () => {
    const ada = await userAt(net.b, 'ada');
    await Promise.all([
      ada('run', '--local-only', '--', 'true'),
      atHost('run', '--local-only', '--', 'true'),
    ]);
    expect(JSON.parse((await ada('usage', '--by', 'user', '--json')).stdout)).toMatchObject([
      { user: 'ada', given: { attempts: 0 }, local: { attempts: 1 } },
    ]);
    expect(await ada('audit', '--csv')).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('administrator'),
    });
  });

  test('its command and its output cannot steer a terminal, and reach a pipe unchanged', async () => {
    const replies = await Promise.all([[], ['--csv'], ['--json']].map((form) => atHost('audit', ...form)));
    const outputs = replies.map(({ stdout }) => stdout);
    for (const output of [...outputs, onTerminal('logs', guest, '--dir', net.a.dir)]) {
      expect(output).toContain(SHOWN);
      expect(output).not.toMatch(CONTROL);
    }
    expect(JSON.parse(outputs[2]).at(-1).command[2]).toContain(STEERING);
    expect(await net.ok(['logs', guest])).toBe(STEERING);
  });

  test('the counters count it, and the untouched tasks of a cancelled job', async () => {
    const sweep = await net.submit('--local-only --array 1-5000', 'sleep 60');
    await net.ok(['cancel', sweep]);
    await expect.poll(() => metrics(net.a)).toContain('intertie_tasks_ended_total{state="cancelled"} 5000\n');
    expect(await metrics(net.a)).toContain('intertie_tasks_ended_total{state="succeeded"} 1\n');
    expect(await metrics(net.b)).toContain(
      'intertie_attempts_ended_total{direction="given",site="a",cause="completed"} 1\n',
    );
  });

  test("the event loop's lag is given only as it is measured: at the scrape", async () => {
    expect((await metrics(net.a)).match(/^nodejs_eventloop\w+/gm)).toEqual(['nodejs_eventloop_lag_seconds']);
  });

  test.runIf(inject('promtool'))('promtool finds no fault in the metrics', async () => {
    const input = await metrics(net.b);
    expect(input).toMatch(/^intertie_store_write_seconds_count [1-9]/m);
    const checked = spawnSync('promtool', ['check', 'metrics'], { input, encoding: 'utf8' });
    expect([checked.stdout + checked.stderr, checked.status]).toEqual(['', 0]);
  });
});

test("a job's name, a host's account of a failure and an error stay text in every command", async () => {
  const job = ['--sites', 'b', '--name', 'x\u202e', '--out', 'x\u202e', '--', 'true'];
  const id = (await net.ok(['submit', ...job])).trim();
  await net.ended(id);
  const listings = [['jobs'], ['status', id], ['explain', id]].flatMap((words) => [
    words,
    [...words, '--json'],
  ]);
  for (const words of [...listings, ['wait', id], ['submit', '--in', 'x\u202e', '--', 'true']]) {
    const { stdout, stderr } = await net.run(words);
    expect(stdout + stderr, words.join(' ')).toContain('x\\u202e');
    expect(stdout + stderr).not.toMatch(CONTROL);
  }
});

test('the metrics need their own token, which opens nothing else', async () => {
  const { token } = await net.a.client.addUser('grace');
  for (const wrong of ['', token]) expect((await get(net.a, '/metrics', wrong)).status).toBe(401);
  expect((await get(net.a, '/v1/peers', read(net.a, 'metrics.token'))).status).toBe(401);
});

test('probes need no token, and say only which part fails', async () => {
  const probe = async (site, path) => {
    const reply = await get(site, path);
    return [reply.status, await reply.json()];
  };
  const well = [200, { ok: true, failing: [] }];
  expect(await probe(net.c, '/healthz')).toEqual(well);
  expect(await probe(net.c, '/readyz')).toEqual([503, { ok: false, failing: ['backend'] }]);

  const files = join(net.a.dir, 'files');
  renameSync(files, `${files}-away`);
  expect(await probe(net.a, '/readyz')).toEqual([503, { ok: false, failing: ['spool'] }]);
  renameSync(`${files}-away`, files);
  expect(await probe(net.a, '/readyz')).toEqual(well);
});
