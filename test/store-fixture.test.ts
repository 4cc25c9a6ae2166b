// Each fixture is a site that some version left behind. `npm run store-fixture` makes them.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TestnetSite } from '@intertie/sim-harness';
import { expect, onTestFinished, test } from 'vitest';
import { powerOff } from '../packages/execution/src/local/power-off.ts';
import { INTERTIE, intertie, scratch } from './support/command.ts';

const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));
const STORES = readdirSync(FIXTURES).filter((name) => name.startsWith('store-'));

/** Nothing may expire, however old the fixture grows. */
const CONFIG = `name = "a"
network.listen = []
resources.cpus = 2
backend.isolation = "none"
retention.jobs = "forever"
audit.keep = "36000d"
`;

function siteFrom(name) {
  const site = new TestnetSite(scratch(), 'a', 2);
  cpSync(join(FIXTURES, name, 'site'), site.dir, { recursive: true });
  writeFileSync(join(site.dir, 'intertie.toml'), CONFIG);
  onTestFinished(() => site.stop().then(() => powerOff(site.dir)));
  return site;
}

test('the format that is written today has a fixture', async () => {
  const dir = scratch();
  await intertie(['init', '--dir', join(dir, 'b'), '--name', 'b', '--listen', 'none']);
  const site = new TestnetSite(dir, 'b', 1);
  await site.start(INTERTIE);
  await site.stop().then(() => powerOff(site.dir));
  expect(STORES).toContain(`store-${readFileSync(join(site.dir, 'store/FORMAT'), 'utf8').trim()}`);
});

test.each(STORES)('%s opens whole, and its work goes on', async (name) => {
  const { token, awaited, waiting, said } = JSON.parse(
    readFileSync(join(FIXTURES, name, 'said.json'), 'utf8'),
  );
  const [site, cwd] = [siteFrom(name), scratch()];
  await site.start(INTERTIE);
  const ok = async (line, env = { INTERTIE_DIR: site.dir }) => {
    const { code, stdout, stderr } = await intertie(line.split(' '), { cwd, env });
    expect(code, stderr).toBe(0);
    return stdout;
  };

  for (const [line, answer] of Object.entries(said))
    expect(JSON.parse(await ok(`${line} --json`)), line).toMatchObject(answer);
  expect(await ok('logs 1 --task 3')).toBe('log 3\n');
  await ok('jobs', { INTERTIE_URL: site.client.url, INTERTIE_TOKEN: token });
  expect(await site.client.peers()).toMatchObject([
    { name: 'b', addresses: [], cpus: 2, ourTasks: 1, itsGuests: 1 },
  ]);
  expect((await site.client.job(awaited)).state).toBe('running');

  expect((await site.client.site()).drain).toBe('all');
  await ok('resume');
  await ok(`wait ${waiting}`);
  for (const id of ['1', '4', waiting]) await ok(`fetch ${id}`);
  const fetched = ['out-4', 'whole', 'late-3'].map((path) => readFileSync(join(cwd, path), 'utf8'));
  expect(fetched).toEqual(['input\n4\n', 'made\nmade\n', 'input\n']);
});

test('a daemon refuses a damaged store in one line', async () => {
  const site = siteFrom(STORES[0]);
  writeFileSync(join(site.dir, 'store/CURRENT'), '');
  expect(await intertie(['daemon', '--dir', site.dir])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /^intertie: .* is damaged: CURRENT names no manifest. Nothing has been changed. Restore.*\n$/,
    ),
  });
});
