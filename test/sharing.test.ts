import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { intertie, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';
import { MPI_TAG, runMpiExample } from './support/mpi.ts';

const net = new Federation();
beforeAll(() =>
  net.up([1, 3], {
    edit: (text, name) => `${text}${MPI_TAG}${name === 'b' ? '[tags.broken]\nsetup = "modul load x"\n' : ''}`,
  }),
);
afterAll(() => net.down());

describe('--after', () => {
  test('holds a job until the other has succeeded', async () => {
    const first = await net.submit('--needs gate', net.gate('first'));
    const second = await net.submit(`--after ${first}`, 'true');
    await net.ended(await net.submit('', 'true'));
    expect(await net.ok(['status', second])).toMatch(`is waiting: 1 waiting.\n  It waits for job ${first}.`);
    net.open('first');
    expect(await net.ended(second)).toMatchObject([{ state: 'succeeded' }]);
    expect(await net.ended(await net.submit(`--after ${first}`, 'true'))).toMatchObject([
      { state: 'succeeded' },
    ]);
  });

  test('ends a job with a cause when the other fails, and refuses one that could never start', async () => {
    const first = await net.submit('--needs gate', net.gate('never'));
    const second = await net.submit(`--after ${first}`, 'true');
    await net.ok(['cancel', first]);
    expect(await net.ended(second)).toMatchObject([
      { state: 'cancelled', cause: 'dependency-failed', detail: `job ${first}` },
    ]);
    expect((await net.run(['submit', '--after', first, '--', 'true'])).stderr).toMatch('did not succeed');
    expect((await net.run(['submit', '--after', '9999', '--', 'true'])).stderr).toMatch('no job "9999"');
  });
});

describe('run', () => {
  test.each(['a', 'b'])('passes on megabytes of stdin to a task at %s', async (site) => {
    const input = Buffer.alloc(3_000_000, 'é\0\r\n');
    const cwd = scratch();
    expect(
      (await net.start(['run', '--sites', site, '--', 'sh', '-c', 'cat > copy'], cwd, input).done).code,
    ).toBe(0);
    expect(readFileSync(join(cwd, 'copy')).equals(input)).toBe(true);
  });

  test('ends when its task does, though stdin stays open', async () => {
    expect(await net.start(['run', '--', 'echo', 'done'], undefined, null).done).toMatchObject({
      code: 0,
      stdout: 'done\n',
    });
  });

  test("goes before its own user's waiting jobs", async () => {
    const held = await net.submit('--local-only --needs gate', net.gate('slot'));
    await net.running(held, 1);
    const sweep = await net.submit('--local-only --array 1-50', 'sleep 600');
    const { done } = net.start(['run', '--local-only', '--', 'true']);
    await expect.poll(async () => (await net.a.client.jobs(1))[0].name).toBe('true');
    net.open('slot');
    expect((await done).code).toBe(0);
    await net.ok(['cancel', sweep]);
  });
});

describe('--tasks', () => {
  test.skipIf(!inject('sandboxed'))('ranks on one node share a network that has only loopback', async () => {
    const script =
      'echo $INTERTIE_RANK $INTERTIE_CPUS $(readlink /proc/self/ns/net) $(grep -c " eth" /proc/net/dev)';
    const lines = (await net.ok(['run', '--tasks', '3', '--', 'sh', '-c', script])).trim().split('\n').sort();
    const namespace = lines[0].split(' ')[2];
    expect(lines).toEqual([0, 1, 2].map((rank) => `${rank} 1 ${namespace} 0`));
    expect(namespace).not.toBe(readlinkSync('/proc/self/ns/net'));
  });

  test.skipIf(!inject('mpi'))('an MPI program runs', async () => {
    expect(await net.ended(await runMpiExample(net, 'b', 3))).toMatchObject([{ state: 'succeeded' }]);
  });
});

test("a user has their own jobs, and none of the administrator's rights", async () => {
  const url = readFileSync(join(net.a.dir, 'api.url'), 'utf8').trim();
  const token = (await net.ok(['users', 'add', 'ada'])).trim();
  const ada = (...words) => intertie(words, { env: { INTERTIE_URL: url, INTERTIE_TOKEN: token } });
  const [theirs, hers] = [await net.submit('', 'true'), (await ada('submit', '--', 'true')).stdout.trim()];
  expect(JSON.parse((await ada('jobs', '--json')).stdout)).toMatchObject([{ id: hers, owner: 'ada' }]);
  expect((await net.a.client.job(hers)).owner).toBe('ada');
  for (const verb of ['status', 'cancel', 'logs'])
    expect((await ada(verb, theirs)).stderr).toMatch('of yours');
  for (const words of [['invite'], ['users', 'add', 'eve']])
    expect((await ada(...words)).stderr).toMatch('administrator');
  await net.ok(['users', 'remove', 'ada']);
  expect((await ada('jobs')).stderr).toMatch('token is missing or wrong');
});

test('the doctor names a broken tag, and its cure', async () => {
  const { code, stdout } = await intertie(['doctor', '--dir', net.b.dir]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^ok +back end/);
  expect(stdout).toMatch(/failed +tag broken: .*modul: not found.*\n +Check \[tags.broken\]/);
});

test.each([
  [['--join', 'nonsense'], 'not a whole invitation'],
  [[], 'has joined no pool'],
  [['--hours', 'evenings'], 'Mon-Fri 18:00-08:00'],
])('a worker started with %j says what is wrong', async (words, message) => {
  expect((await intertie(['worker', '--no-sandbox', '--dir', scratch(), ...words])).stderr).toMatch(message);
});

test('a site with no pool lets no worker in', async () => {
  const token = (await net.ok(['invite'])).trim();
  expect((await intertie(['worker', '--no-sandbox', '--dir', scratch(), '--join', token])).stderr).toMatch(
    'not for a worker',
  );
  expect((await net.run(['invite', '--workers'])).stderr).toMatch('has no pool');
});
