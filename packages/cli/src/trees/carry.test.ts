import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { arrangeTrees } from './arrange.ts';
import { carry, leftOutBy } from './carry.ts';

let [dir, notes] = [];
beforeEach(() => {
  dir = realpathSync(mkdtempSync(join(tmpdir(), 'carry-')));
  vi.stubEnv('HOME', join(dir, 'home'));
  notes = '';
  vi.spyOn(process.stderr, 'write').mockImplementation((text) => {
    notes += text;
  });
  make({ 'home/ref/genome.fa': 'ACGT' });
});
afterEach(() => {
  vi.restoreAllMocks();
  rmSync(dir, { recursive: true });
});

/** A content of "-> TARGET" makes a link. */
function make(files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(dir, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content.startsWith('-> ')) symlinkSync(content.slice(3), path);
    else writeFileSync(path, content);
  }
}

async function carried(names, leaveOut = []) {
  const absolute = (name) => (/^[~/]/.test(name) ? name : `${dir}/${name}`);
  const skips = leftOutBy(leaveOut.map(absolute));
  const paths = names.map((name) => ({ path: absolute(name), label: `--carry ${name}`, skips }));
  return arrangeTrees(await carry(paths), skips);
}

const relative = (paths) => [...paths].map((path) => path.slice(dir.length + 1)).sort();
const mounts = async (...given) => relative((await carried(...given)).map(({ path }) => path));

test('nested and repeated paths make one tree', async () => {
  expect(await mounts(['home/ref/genome.fa', '~/ref', 'home/ref/'])).toEqual(['home/ref']);
});

test('each link on the way to a path comes too, and ".." follows links', async () => {
  make({ scratch: '-> home', 'home/latest': '-> ref', 'deep/er': `-> ${dir}/home/ref` });
  expect(await mounts(['scratch/latest'])).toEqual(['home/latest', 'home/ref', 'scratch']);
  expect(await mounts(['deep/er/../ref/genome.fa'])).toEqual(['deep/er', 'home/ref/genome.fa']);
});

test('a link that leads out is refused until its target is carried or left out', async () => {
  make({ scratch: '-> home', 'links/a.fa': `-> ${dir}/scratch/ref/genome.fa` });
  await expect(mounts(['links'])).rejects.toThrow(`Add --carry '${dir}/home/ref/genome.fa', or --leave-out`);
  expect(await mounts(['links', 'home/ref'])).toEqual(['home/ref', 'links', 'scratch']);
  expect(await mounts(['links'], ['links/a.fa'])).toEqual(['links']);
  expect(await mounts(['links'], ['home/ref'])).toEqual(['links']);
});

test('links that dangle, loop or lead to the system stay as they are', async () => {
  make({ 'links/gone': '-> /no/such', 'links/loop': '-> loop', 'links/sh': '-> /bin/sh' });
  const trees = await carried(['links']);
  expect(trees.map(({ links }) => relative(links))).toEqual([['links/gone', 'links/loop', 'links/sh']]);
  expect(notes).toMatch(/^These links lead to each host's own files.*links\/sh\.\n$/);
});

test('credentials, sites and pipes are left out, and named', async () => {
  make({ 'p/.netrc': 'x', 'p/a/intertie.toml': '', 'p/a/admin.token': 'x', 'p/code.py': '' });
  make({ 'home/.ssh/id_rsa': 'x', 'p/key': '-> ../home/.ssh/id_rsa' });
  execFileSync('mkfifo', [join(dir, 'p/pipe')]);
  const [{ paths }] = await carried(['p']);
  expect(relative(paths)).toEqual(['p', 'p/code.py', 'p/key']);
  expect(notes.replaceAll(`${dir}/`, '')).toBe(
    'Credentials are not sent: p/.netrc, p/a, home/.ssh/id_rsa.\nSockets, pipes and devices are not sent: p/pipe.\n',
  );
});

test('a credential is left out under its other names too', async () => {
  make({
    'home/.netrc': 'x',
    'home/.config': '-> ../p/config',
    'p/config/gcloud/db': 'x',
    'p/config/vim': 'x',
  });
  make({
    'p/a.cfg': 'x',
    'p/.env': '-> a.cfg',
    'p/.pgpass': 'x',
    'p/aws/credentials': 'x',
    'p/.aws': '-> aws',
  });
  make({ 'home/.bashrc': '-> ../p/bashrc', 'p/bashrc': 'export API_KEY=abc', 'p/a.cfg.txt': 'x' });
  linkSync(join(dir, 'home/.netrc'), join(dir, 'p/backup'));
  linkSync(join(dir, 'p/.pgpass'), join(dir, 'p/-first'));
  const [{ files }] = await carried(['p']);
  expect(relative(files.map(({ path }) => path))).toEqual(['p/a.cfg.txt', 'p/config/vim']);
  for (const name of ['p/.env', 'p/.aws', 'p/backup', 'p/config/gcloud/db'])
    await expect(carried([name]), name).rejects.toThrow(/is a credential/);
});

test('nobody is told to carry what a credential links to', async () => {
  make({ 'code/.env': '-> ../shared/prod', 'shared/prod': 'x' });
  expect(await mounts(['code'])).toEqual(['code']);
  await expect(mounts(['code', 'shared'])).rejects.toThrow(`Add --leave-out '${dir}/shared/prod'`);
});

test.each([
  ['/', /whole system/],
  ['~', /whole home directory/],
  ['.', /whole home directory/],
  ['~/.ssh', /is a credential/],
  ['~/.ssh/config', /is a credential/],
  ['innocent', /is a credential/],
  ['site', /is a credential/],
  ['site/intertie.toml', /is a credential/],
  ['absent', /does not exist/],
  ['latin1', /not UTF-8/],
])('--carry %s is refused', async (name, message) => {
  make({ 'home/.ssh/config': 'x', innocent: '-> home/.ssh/config', 'latin1/a': '' });
  make({ 'site/intertie.toml': '', 'site/admin.token': 'x' });
  writeFileSync(Buffer.from(`${dir}/latin1/caf\xe9`, 'latin1'), '');
  await expect(carried([name])).rejects.toThrow(message);
});

test('a path of --leave-out must exist', async () => {
  await expect(carried(['~/ref'], ['~/ref/genom.fa'])).rejects.toThrow(/does not exist/);
});

test('a hard link counts once', async () => {
  linkSync(join(dir, 'home/ref/genome.fa'), join(dir, 'home/ref/same.fa'));
  const [tree] = await carried(['~/ref']);
  const { entries } = await tree.read();
  expect([tree.bytes, entries.map(({ hardLink }) => hardLink)]).toEqual([
    4,
    [undefined, undefined, 'root/genome.fa'],
  ]);
});

test('every change to a tree changes its identity, and nothing else does', async () => {
  const identity = async () => (await carried(['~/ref']))[0].identity;
  const seen = [await identity()];
  expect(await identity()).toBe(seen[0]);
  for (const change of [
    () => make({ 'home/ref/genome.fa': 'ACGTA' }),
    () => chmodSync(join(dir, 'home/ref'), 0o750),
    () => make({ 'home/ref/link': '-> genome.fa' }),
    () => rmSync(join(dir, 'home/ref/genome.fa')),
  ]) {
    change();
    seen.push(await identity());
  }
  expect(new Set(seen).size).toBe(seen.length);
});
