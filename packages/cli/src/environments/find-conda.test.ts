import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { abiOfPackages } from './conda-records.ts';
import { findConda } from './find-conda.ts';

let home = '';

beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'intertie-test-'));
  for (const name of Object.keys(process.env))
    if (/^(CONDA|MAMBA|XDG_)/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', home);
  vi.stubEnv('PATH', '');
});
afterEach(() => rmSync(home, { recursive: true }));

function write(path, text = '') {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), text);
}

function install(...prefixes) {
  for (const prefix of prefixes) write(`${prefix}/conda-meta/history`);
}

const prefixOf = (name) => findConda(name).prefix.replace(home, '~');

test('a name is found wherever conda, mamba and micromamba keep environments', () => {
  install(
    'miniforge3',
    'miniforge3/envs/a',
    '.conda/envs/b',
    'listed/c',
    'work/d',
    '.local/share/mamba/envs/e',
    'f/f',
  );
  write('.conda/environments.txt', `${home}/listed/c\r\n${home}/removed/a\r\n`);
  write('.condarc', '\uFEFFchannels: [conda-forge]\nenvs_dirs:\n  - $HOME/work # scratch\n');
  vi.stubEnv('CONDA_ENVS_PATH', '~/f');
  expect(['base', 'a', 'b', 'c', 'd', 'e', 'f', '~/work/d/'].map(prefixOf)).toEqual([
    ...['~/miniforge3', '~/miniforge3/envs/a', '~/.conda/envs/b', '~/listed/c'],
    ...['~/work/d', '~/.local/share/mamba/envs/e', '~/f/f', '~/work/d'],
  ]);
  expect(() => findConda('z')).toThrow(
    /no conda environment called "z". These exist: a, b, base, c, d, e, f/,
  );
});

test("a name in two installations is refused, unless the shell's own conda has it", () => {
  install('miniconda3/envs/bio', 'anaconda3/envs/bio');
  expect(() => findConda('bio')).toThrow(/Several .*miniconda3\/envs\/bio, .*anaconda3\/envs\/bio/);
  vi.stubEnv('CONDA_EXE', join(home, 'anaconda3/bin/conda'));
  expect(prefixOf('bio')).toBe('~/anaconda3/envs/bio');
});

test('an environment that is also known through a link is not ambiguous', () => {
  install('data/conda/envs/bio');
  symlinkSync('data/conda', join(home, 'miniconda3'));
  write('.conda/environments.txt', `${home}/data/conda/envs/bio\n`);
  expect(prefixOf('bio')).toBe('~/miniconda3/envs/bio');
});

test.each([
  ['venv/pyvenv.cfg', '~/venv', /Give it with --venv/],
  ['environment.yml', '~/environment.yml', /conda env create/],
  ['plain/file', '~/plain', /has no conda-meta/],
  ['.condarc', 'bio', /\.condarc cannot be read/],
])('%s is refused with its cure', (file, given, message) => {
  write(file, 'envs_dirs: [');
  expect(() => findConda(given)).toThrow(message);
});

test("the packages' records say which machines they need", () => {
  const record = (name, fields) => write(`env/conda-meta/${name}.json`, JSON.stringify({ name, ...fields }));
  record('a', { subdir: 'noarch', depends: ['__glibc >=2.28,<3.0.a0', '__archspec 1.* x86_64_v3'] });
  record('b', { depends: ['__glibc >=2.5', '_x86_64-microarch-level >=2'] });
  expect(abiOfPackages(findConda('~/env'))).toEqual({ libc: 'glibc-2.28', cpuLevel: 'x86-64-v3' });
  record('c', { subdir: 'osx-arm64' });
  expect(() => abiOfPackages(findConda('~/env'))).toThrow(/its package c is for osx-arm64/);
});
