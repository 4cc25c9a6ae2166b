// The first release itself makes a site and a backup of it here, and today's build takes both over.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Testnet } from '@intertie/sim-harness';
import { afterAll, beforeAll, describe, expect, inject, test, vi } from 'vitest';
import { powerOff } from '../packages/execution/src/local/power-off.ts';
import { INTERTIE, intertie, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';
import { BUILD_TIMEOUT_MS, buildFirstRelease, FIRST_RELEASE } from './support/first-release.ts';
import { newUser } from './support/users.ts';

const PIPELINE = `
[modules.make]
command = "echo made > part"
[modules.use]
command = "cat part part > whole"
after = "make"
`;

const net = new Federation();
let [ada, jobs, backup, said] = [];

async function succeed(command, words, dir = net.a.dir) {
  const options = { command, cwd: net.root, env: { INTERTIE_DIR: dir } };
  const { code, stdout, stderr } = await intertie(words, options);
  expect(code, stderr).toBe(0);
  return stdout.trim();
}

async function initWithFirstRelease(dir, { name, cpus, listen, api }) {
  await succeed(
    FIRST_RELEASE,
    `init --name ${name} --cpus ${cpus} --listen ${listen} --api ${api}`.split(' '),
    dir,
  );
  const path = join(dir, 'intertie.toml');
  const isolation = inject('sandboxed') ? '' : 'isolation = "none"\n';
  const text = readFileSync(path, 'utf8').replace(/^\[backend]\n/m, `$&${isolation}`);
  writeFileSync(path, `${text}[tags.gate]\npaths = [${JSON.stringify(net.gateDir)}]\n`);
}

/** All that the site says of what is over and done. */
async function history() {
  const { client } = net.a;
  const finished = [jobs.sweep, jobs.failed];
  return {
    jobs: await Promise.all([...finished, jobs.modular].map((id) => client.job(id))),
    tasks: await Promise.all(finished.map((id) => net.tasks(id))),
    users: await client.users(),
    peers: (await client.peers()).map(({ name, peerId }) => ({ name, peerId })),
    audit: (await client.audit({ job: Number(jobs.sweep) })).items,
  };
}

async function expectWhole() {
  expect(await history()).toMatchObject(said);
  expect((await ada.client.users()).length).toBe(2);
  expect(await net.log(jobs.sweep, 2)).toBe('log 2\n');

  expect(await net.ended(jobs.open)).toMatchObject(Array(3).fill({ state: 'succeeded' }));
  const cwd = scratch();
  for (const id of [jobs.sweep, jobs.modular, jobs.open]) await net.ok(['fetch', id], cwd);
  const fetched = ['out-2', 'whole', 'late-1', 'late-2', 'late-3'].map((path) =>
    readFileSync(join(cwd, path), 'utf8'),
  );
  expect(fetched).toEqual(['input 2\n', 'made\nmade\n', 'input 1\n', 'input 2\n', 'input 3\n']);
}

/** Destroys site a, restores it, and returns the id of a new job. */
async function restoreWith(command) {
  await net.a.stop('SIGKILL');
  await powerOff(net.a.dir);
  rmSync(net.a.dir, { recursive: true });
  await succeed(command, ['restore', backup]);
  await net.a.start(command);
  return Number(await succeed(command, ['submit', '--', 'true']));
}

describe.runIf(inject('firstRelease'))('what the first release stored', () => {
  beforeAll(buildFirstRelease, BUILD_TIMEOUT_MS);
  beforeAll(async () => {
    net.root = mkdtempSync(join(tmpdir(), 'intertie-test-'));
    net.gateDir = join(net.root, 'gate');
    mkdirSync(net.gateDir);
    net.testnet = await Testnet.create(join(net.root, 'net'), [1, 1], initWithFirstRelease);
    [net.a, net.b] = net.testnet.sites;
    await net.testnet.up(FIRST_RELEASE);
    const { client } = net.a;
    const waitFor = (id, isReady) => vi.waitUntil(async () => isReady(await client.job(id)), 60_000);

    ada = await newUser(net.a, 'ada', 'admin');
    await newUser(net.a, 'bob');
    writeFileSync(join(net.root, 'in'), 'input\n');
    writeFileSync(join(net.root, 'pipeline.toml'), PIPELINE);
    const submit = (options, script) =>
      succeed(FIRST_RELEASE, ['submit', ...options.split(' '), '--', 'sh', '-c', script]);
    jobs = {
      sweep: await submit(
        '--array 1-2 --in in --sites b',
        'echo $(cat in) {index} > out-{index}; echo log {index}',
      ),
      failed: await submit('--local-only', 'exit 3'),
      modular: await succeed(FIRST_RELEASE, ['submit', 'pipeline.toml']),
    };
    for (const id of Object.values(jobs)) await waitFor(id, ({ finishedAt }) => finishedAt);
    // One task runs at each site, and one waits.
    const script = `${net.gate('go')}; echo $(cat in) {index} > late-{index}`;
    jobs.open = await submit('--array 1-3 --in in --needs gate', script);
    await waitFor(jobs.open, ({ counts }) => counts.running === 2);

    said = await history();
    backup = join(net.root, 'a.tar');
    await succeed(FIRST_RELEASE, ['backup', backup]);
  });
  afterAll(() => net.down());

  test('opens whole in place, and the tasks that were running at home and at a partner go on', async () => {
    for (const site of net.testnet.sites) {
      await site.stop();
      await site.start(INTERTIE);
    }
    net.open('go');
    await expectWhole();
    expect((await net.tasks(jobs.open)).map(({ attempts }) => attempts)).toEqual([1, 1, 1]);
    expect(await net.submit('', 'true')).toBe(String(Number(jobs.open) + 1));
  });

  test('is restored whole from a backup, past the ids of a restore by the first release', async () => {
    const earlier = await restoreWith(FIRST_RELEASE);
    expect(await restoreWith(INTERTIE)).toBeGreaterThan(earlier);
    await expect(ada.client.users()).rejects.toThrow(/suspended/);
    expect(await net.ok(['confirm', '--all'])).toBe('Confirmed 2 users, 1 partner.\n');
    await expectWhole();
  });
});
