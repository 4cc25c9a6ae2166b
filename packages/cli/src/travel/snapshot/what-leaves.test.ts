import { execFileSync } from 'node:child_process';
import { appendFileSync, linkSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withoutAllowed } from '../allow/allow.ts';
import { readUserPolicy, saveUserPolicy } from '../allow/user-policy.ts';
import {
  allow,
  at,
  make,
  PRIVATE_KEY,
  received,
  snapshotOfJob,
  useScratchHome,
} from '../testing/scratch-home.ts';
import { learn } from './lessons.ts';

useScratchHome();

function claimMissed(...names) {
  learn(
    { scriptKey: 'script', workDir: at('home/job') },
    { used: [], missed: names.map(at), compiles: false },
  );
}

test('a job stays at home until its directory is allowed, and again as soon as that is taken back', async () => {
  const home = { kind: 'directory-not-allowed', subject: at('home/job') };
  expect(await snapshotOfJob('true')).toEqual(home);
  allow(['home/job']);
  expect(await snapshotOfJob('true')).toHaveProperty('trees');
  saveUserPolicy({ variables: {}, allowed: withoutAllowed(readUserPolicy().allowed, [at('home/job')]) });
  expect(await snapshotOfJob('true')).toEqual(home);
});

test('neither a script nor a lesson makes a name or a byte leave from outside the allowed directories', async () => {
  make({
    'home/private/diary': 'SECRET',
    'home/private/door': '-> @/scratch/private',
    'home/job-private/x': 'SECRET',
    'scratch/private/x': 'SECRET',
    'home/job/in': 'in',
    'home/job/a': '-> ../private/diary',
    'home/job/b': '-> @/scratch',
  });
  allow(['home/job']);
  claimMissed('home/private/diary', 'home/job/a', 'home/job/b/private/x', 'home/job-private/x', 'home', '');
  const script = 'cat a b/*/* ~/*/* ../private/diary ~/private/door/../../home/job/in';
  expect(await received(await snapshotOfJob(script, { env: { DATA_PATH: at('scratch/private') } }))).toEqual({
    home: 'unlisted',
    'home/job': 'listed',
    'home/job/in': 'in',
    'home/job/a': '-> ../private/diary',
    'home/job/b': `-> ${at('scratch')}`,
  });
});

test('the links on the way to allowed files are shown, and directories on one disk share a writable tree', async () => {
  make({
    'scratch/me/ref/g.fa': 'ACGT',
    'scratch/me/other': 'SECRET',
    'home/data': '-> @/scratch/me',
    u: '-> home',
  });
  allow(['home/job', 'scratch/me/ref']);
  const taken = await snapshotOfJob('cat ~/data/ref/g.fa', { env: { HOME: at('u') } });
  expect(taken.snapshot.mounts).toEqual([{ path: at(''), isWritable: true }]);
  expect(await received(taken)).toEqual({
    [at('')]: 'unlisted',
    u: '-> home',
    home: 'unlisted',
    'home/data': `-> ${at('scratch/me')}`,
    'home/job': 'listed',
    scratch: 'unlisted',
    'scratch/me': 'unlisted',
    'scratch/me/ref': 'listed',
    'scratch/me/ref/g.fa': 'ACGT',
  });
});

test.each(['home/other', 'scratch/other'])(
  'of the previous directory %s, only the name is shown',
  async (name) => {
    make({ [`${name}/SECRET`]: 'SECRET' });
    allow(['home/job']);
    const shown = await received(await snapshotOfJob('true', { env: { OLDPWD: at(name) } }));
    expect(shown[name]).toBe('unlisted');
    expect(JSON.stringify(shown)).not.toContain('SECRET');
  },
);

test('credentials, exclusions and what the site keeps back are shown as unsent, under every name', async () => {
  make({
    'home/job/.env': 'SECRET',
    'home/job/.aws/credentials': 'SECRET',
    'home/job/notes.txt': PRIVATE_KEY,
    'home/job/.git/config': 'url = https://me:SECRET@example.org/x',
    'home/job/deep/calls.vcf': 'SECRET',
    'home/job/consent/forms': 'SECRET',
    'home/job/patients': '-> store',
    'home/job/store/p1': 'SECRET',
    'home/job/licensed/solver': 'SECRET',
    'home/job/dotfiles/netrc': 'SECRET',
    'home/.netrc': '-> job/dotfiles/netrc',
    'home/.ssh/config': 'SECRET',
    'home/other/.pgpass': 'SECRET',
    'site/licensed': '-> @/home/job/licensed',
    'site/matlab/bin/m': 'SECRET',
    'home/job/fine': 'fine',
  });
  const originals = ['home/.ssh/config', 'home/other/.pgpass', 'home/job/consent/forms', 'site/matlab/bin/m'];
  for (const [number, name] of originals.entries()) linkSync(at(name), at(`home/job/hard${number}`));
  allow(['home/job'], { except: ['*.vcf', 'consent/', 'patients'] });
  allow(['home/other']);
  const files = [
    '.env',
    'notes.txt',
    '.git/config',
    'deep/calls.vcf',
    'dotfiles/netrc',
    'hard0',
    'hard1',
    'hard2',
    'hard3',
  ];
  const beneath = ['.aws/credentials', 'consent/forms', 'store/p1', 'patients/p1', 'licensed/solver'];
  claimMissed(...[...files, ...beneath].map((name) => `home/job/${name}`));
  const taken = await snapshotOfJob('true', {
    policy: { neverLeave: [at('site/licensed'), at('site/mat*')] },
  });
  const shown = await received(taken);
  expect(JSON.stringify(shown)).not.toMatch(/SECRET|PRIVATE|forms|p1|solver/);
  for (const name of files) {
    expect(shown[`home/job/${name}`], name).toBe('unsent');
    expect(taken.snapshot.entryAt(at(`home/job/${name}`)).withheld, name).toMatch(
      /credential|excluded|never-leaves/,
    );
  }
  expect(shown).toMatchObject({
    'home/job': 'listed',
    'home/job/consent': 'unlisted',
    'home/job/fine': 'fine',
  });
});

test('a snapshot goes only to the sites that all its directories allow, and a mere guess costs it none', async () => {
  make({ 'home/ref/a': 'a', 'home/far/b': 'SECRET', 'home/job/inner/c': 'c' });
  allow(['home/job'], { sites: ['north', 'south'] });
  allow(['home/ref', 'home/job/inner'], { sites: ['south', 'east'] });
  allow(['home/far'], { sites: ['west'] });
  const plain = await snapshotOfJob('true');
  expect(plain.sites).toEqual(['north', 'south']);
  expect((await received(plain))['home/job/inner']).toBe('unlisted');
  const wide = await snapshotOfJob('cat ~/ref/a ~/far/b');
  expect(wide.sites).toEqual(['south']);
  expect(await received(wide)).toMatchObject({ 'home/ref/a': 'a', 'home/job/inner/c': 'c' });
  expect(await received(wide)).not.toHaveProperty(['home/far']);
});

test('a start-up file leaves only if it is allowed, and only while it holds no secret', async () => {
  make({ 'home/.aliases': 'REF=@/home/ref', 'home/ref/g.fa': 'ACGT' });
  allow(['home/job', 'home/ref']);
  const script = 'source ~/.aliases; cat $REF/g.fa';
  expect(await received(await snapshotOfJob(script))).not.toHaveProperty(['home/.aliases']);
  allow(['home/.aliases']);
  expect(await received(await snapshotOfJob(script))).toMatchObject({
    'home/.aliases': `REF=${at('home/ref')}`,
    'home/ref/g.fa': 'ACGT',
  });
  appendFileSync(at('home/.aliases'), '\nexport API_TOKEN=abc123');
  expect((await received(await snapshotOfJob(script)))['home/.aliases']).toBe('unsent');
});

test('our own directories are never shown, even in a directory that is listed', async () => {
  make({
    'home/job/.intertie-delivery-1/x': 'SECRET',
    'home/job/state/x': 'x',
    'home/.local': '-> job/state',
  });
  allow(['home/job']);
  claimMissed('home/job/state/state/intertie/slurm/allowed.json', 'home/job/.intertie-delivery-1/x');
  const shown = await received(await snapshotOfJob('true'));
  expect(shown).toMatchObject({ 'home/job': 'listed', 'home/job/state/state': 'listed' });
  expect(Object.keys(shown).join()).not.toContain('intertie');
});

test('a directory or a file that is swapped for a link after the walk is not read through it', async () => {
  make({ 'home/job/sub/x': 'public', 'home/job/y': 'public', 'home/private/x': 'SECRET' });
  allow(['home/job']);
  const [early, late] = [await snapshotOfJob('true'), await snapshotOfJob('true')];
  const hashed = await late.trees[0].read();
  for (const [name, target] of [
    ['sub', '../private'],
    ['y', '../private/x'],
  ]) {
    renameSync(at(`home/job/${name}`), at(`home/job/${name}.old`));
    symlinkSync(target, at(`home/job/${name}`));
  }
  const wanted = new Set(hashed.entries.map(({ content }) => content?.hash));
  const errors = [];
  for await (const { chunks } of hashed.readBlobs(wanted)) errors.push(await chunks.next().catch(String));
  expect(errors).toEqual([expect.stringContaining('ELOOP'), expect.stringContaining('was moved')]);
  hashed.forgetHashes();
  expect(await received(early)).toMatchObject({ 'home/job/sub/x': 'unsent', 'home/job/y': 'unsent' });
});

test('a file that changes before it is hashed is shown as unsent, and its tree is not remembered', async () => {
  make({ 'home/job/running.log': 'one', 'home/job/in': 'in' });
  allow(['home/job']);
  const taken = await snapshotOfJob('true');
  appendFileSync(at('home/job/running.log'), 'two');
  expect((await taken.trees[0].read()).hasChanged).toBe(true);
  expect(await received(taken)).toMatchObject({ 'home/job/running.log': 'unsent', 'home/job/in': 'in' });
});

test('a directory with a pipe or a name that is not UTF-8 is not shown as complete, and odd names travel', async () => {
  make({ 'home/job/pipes/x': 'x', 'home/job/-a "b"\n\t[c]*': 'odd' });
  execFileSync('mkfifo', [at('home/job/pipes/fifo')]);
  mkdirSync(at('home/job/latin'));
  writeFileSync(Buffer.concat([Buffer.from(at('home/job/latin/caf')), Buffer.of(0xe9)]), 'x');
  allow(['home/job']);
  const taken = await snapshotOfJob('cat pipes/fifo; source pipes/fifo');
  expect(await received(taken)).toEqual({
    home: 'unlisted',
    'home/job': 'listed',
    'home/job/-a "b"\n\t[c]*': 'odd',
    'home/job/latin': 'unlisted',
    'home/job/pipes': 'unlisted',
    'home/job/pipes/x': 'x',
  });
  expect(taken.snapshot.entryAt(at('home/job/latin')).withheld).toBe('odd-entry');
});
