import { statSync, writeFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { baseProgram } from '../../command-line.ts';
import { addAllowCommand } from '../../commands/allow.ts';
import { at, make, rulesOf, useScratchHome } from '../testing/scratch-home.ts';
import { DiskRules } from './disk-rules.ts';
import { withWhatToAllow } from './refusals.ts';
import { hasAllowedDirectories, readUserPolicy } from './user-policy.ts';

useScratchHome();
afterEach(() => vi.restoreAllMocks());

async function allow(...words) {
  let output = '';
  vi.spyOn(process.stdout, 'write').mockImplementation((text) => {
    output += text;
  });
  const program = baseProgram();
  addAllowCommand(program);
  await program.parseAsync(['allow', ...words], { from: 'user' });
  return output;
}

test('it says what a host can claim, keeps real paths in a private file, and lifts no limit unasked', async () => {
  make({ link: '-> home/job' });
  expect(hasAllowedDirectories()).toBe(false);
  expect(await allow(at('link'), '--sites', 'a,b', '--except', at('link/raw'))).toContain(
    'missed any allowed file',
  );
  await allow('~/job', '--except', '*.vcf');
  expect(readUserPolicy().allowed).toEqual([
    { path: at('home/job'), sites: ['a', 'b'], except: ['./raw', '*.vcf'] },
  ]);
  expect(await allow('--list')).toMatch(/job +a,b +\.\/raw \*\.vcf/);
  expect(statSync(at('home/.local/state/intertie/slurm/allowed.json')).mode & 0o777).toBe(0o600);
  expect(hasAllowedDirectories()).toBe(true);
  await allow('--remove', at('link'));
  expect(hasAllowedDirectories()).toBe(false);
});

test.each([
  ['home', 'whole home directory'],
  ['', 'whole home directory'],
  ['to-home', 'whole home directory'],
  ['to-system', 'belongs to the system'],
  ['home/.ssh', 'credentials'],
  ['home/.aws/cli', 'credentials'],
  ['home/.bashrc', 'password or a token'],
  ['home/none', 'does not exist'],
])('it refuses "%s", and then allows nothing', async (name, problem) => {
  make({
    'to-home': '-> home',
    'to-system': '-> /usr/share',
    'home/.ssh/config': 'x',
    'home/.aws/cli/cache': 'x',
    'home/.bashrc': 'export API_TOKEN=abc',
  });
  await expect(allow(at('home/job'), at(name))).rejects.toThrow(problem);
  expect(hasAllowedDirectories()).toBe(false);
});

test('a glob that the shell has expanded allows nothing', async () => {
  make({ 'home/a.vcf': 'x', 'home/b.vcf': 'x', 'home/job/p2/x': 'x' });
  await expect(allow('~/job', '--except', '~/job/a.vcf', '~/b.vcf')).rejects.toThrow('in quotes');
  await expect(allow('~/job', '--except', 'p1', '~/job/p2')).rejects.toThrow('in quotes');
});

test.each(['*.{vcf,bam}', 'raw,consent'])('the list %s is not taken for one name', async (glob) => {
  await expect(allow('~/job', '--except', glob)).rejects.toThrow('Repeat --except');
});

test('removing a directory never leaves part of it allowed in silence', async () => {
  make({ 'home/job/inner/x': 'x' });
  await allow('~/job', '~/job/inner');
  await expect(allow('--remove', '~/job/inner')).rejects.toThrow('would stay allowed');
  await allow('--remove', '~/job');
  expect(readUserPolicy().allowed).toEqual([]);
  await expect(allow('--remove', '~/job')).rejects.toThrow('is not allowed');
});

test('variables are sent, omitted and forgotten', async () => {
  await allow('--send-variable', 'A,B', '--omit-variable', 'C');
  await allow('--omit-variable', 'B');
  await allow('--remove', '--send-variable', 'A');
  expect(rulesOf().variables).toEqual({ B: 'omit', C: 'omit' });
});

test('a damaged file allows nothing, and is not overwritten', async () => {
  await allow('~/job');
  writeFileSync(
    at('home/.local/state/intertie/slurm/allowed.json'),
    '{"allowed":[{"path":"/x"}],"variables":{}}',
  );
  expect(hasAllowedDirectories()).toBe(false);
  await expect(allow('~/job')).rejects.toThrow('damaged');
});

test("results may not be written into the user's software, credentials, or dot files under another name", async () => {
  make({
    'home/job/env/conda-meta/history': '',
    'home/job/pyvenv.cfg': '',
    'home/job/data': '',
    'home/job/.env': 'x',
    'home/job/dotfiles/bashrc': '',
    'home/job/current': '-> dotfiles',
    'home/.bashrc': '-> job/current/bashrc',
  });
  await allow('~/job');
  const rules = new DiskRules(rulesOf());
  const names = [
    'env/bin/x',
    'bin/python',
    '.env',
    '.ssh/authorized_keys',
    'dotfiles/bashrc',
    'current',
    'data',
    'out/new',
  ];
  expect(names.map((name) => rules.whyNotWritten(at(`home/job/${name}`), undefined)?.kind)).toEqual([
    ...['writes-software', 'writes-software', 'credential', 'credential', 'writes-dot-file'],
    ...['writes-dot-file', undefined, undefined],
  ]);
});

test.each([
  ['home/conda/envs/a/bin/python', 'not-allowed', 'home/conda'],
  ['home/.bashrc', 'not-allowed', 'home/.bashrc'],
  ['home', 'not-allowable', 'home'],
])('a job that uses %s is told what to allow', (name, kind, top) => {
  make({ 'home/conda/conda-meta/history': '', 'home/conda/envs/a/conda-meta/history': '' });
  expect(withWhatToAllow({ kind: 'not-allowed', subject: at(name) })).toEqual({ kind, subject: at(top) });
});
