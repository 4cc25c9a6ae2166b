// Which files and variables an environment gives a job. test/environments.test.ts runs them at a partner.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { afterEach, beforeEach, describe, expect, inject, test, vi } from 'vitest';
import { softwareOf } from '../job/software.ts';
import { findEnvironments } from './find.ts';

const PYTHON = '/usr/bin/python3';
const RSCRIPT = '/usr/bin/Rscript';
let home = '';

beforeEach(() => {
  home = realpathSync(mkdtempSync(join(tmpdir(), 'intertie-test-')));
  for (const name of Object.keys(process.env))
    if (/^(PYTHON|R_|LD_LIBRARY_PATH)/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', home);
});
afterEach(() => rmSync(home, { recursive: true }));

function write(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text, { mode: 0o755 });
  }
}

/** Returns the venv's site-packages, relative to the home directory. */
function makeVenv(directory) {
  execFileSync(PYTHON, ['-m', 'venv', '--without-pip', join(home, directory)]);
  const code = 'import sysconfig; print(sysconfig.get_path("purelib"))';
  return relative(home, `${execFileSync(join(home, directory, 'bin/python'), ['-c', code])}`.trim());
}

/** `files` are those from the home directory, less any in a `bin`. The system's packages would only take time. */
async function sent(options) {
  const environments = await findEnvironments(options);
  const skips = (path) => /^\/usr\/(local\/)?lib\/[^/]+\//.test(path);
  const { trees, env } = await softwareOf({ environments, text: '', skips, env: options.env });
  const files = trees.flatMap((tree) => tree.files.map(({ path }) => relative(home, path)));
  return { env, files: files.filter((path) => !/^\.\.|\/bin\//.test(path)).sort() };
}

describe.runIf(inject('interpreters'))('a venv', () => {
  test('relative and empty entries of PYTHONPATH reach the task, and bring no files', async () => {
    makeVenv('venv');
    write({ 'src/a.py': '', 'src/study/run.py': '', 'src/study/patients.csv': '' });
    vi.stubEnv('PYTHONPATH', `:.:lib:${home}/src`);
    expect(await sent({ venv: '~/venv' })).toEqual({
      env: [`PYTHONPATH=:.:lib:${home}/src`],
      files: ['src/a.py', 'src/study/run.py', 'venv/pyvenv.cfg'],
    });
  });

  test('a home directory on PYTHONPATH is refused, with a cure that works', async () => {
    makeVenv('venv');
    vi.stubEnv('PYTHONPATH', home);
    await expect(sent({ venv: '~/venv' })).rejects.toThrow("--env PYTHONPATH=''");
    expect((await sent({ venv: '~/venv', env: ['PYTHONPATH='] })).files).toEqual(['venv/pyvenv.cfg']);
  });

  test("what an activation script adds to the shell's PYTHONPATH is sent", async () => {
    makeVenv('venv');
    write({
      'conda/conda-meta/history': '',
      'conda/etc/conda/activate.d/a.sh': `export PYTHONPATH=${home}/added:$PYTHONPATH`,
      'added/a.py': '',
    });
    vi.stubEnv('PYTHONPATH', '.');
    expect((await sent({ conda: '~/conda', venv: '~/venv' })).files).toContain('added/a.py');
  });

  test("in a project's own directory, it brings what was installed and not the project's data", async () => {
    const site = makeVenv('project');
    write({
      [`${site}/easy-install.pth`]: `${home}/project\n`,
      [`${site}/a-1.dist-info/RECORD`]: '../../../models/a.bin,,\n',
      'project/models/a.bin': '',
      'project/own/__init__.py': '',
      'project/data/patients.csv': '',
      'project/notes.txt': '',
    });
    expect((await sent({ venv: '~/project' })).files.filter((path) => !path.startsWith(site))).toEqual([
      'project/models/a.bin',
      'project/own/__init__.py',
      'project/pyvenv.cfg',
    ]);
  });

  test('a link among source code brings a package, and any other directory needs --carry', async () => {
    write({ [`${makeVenv('venv')}/a.pth`]: `${home}/code\n`, 'code/a.py': '', 'linked/__init__.py': '' });
    symlinkSync('../linked', join(home, 'code/linked'));
    expect((await sent({ venv: '~/venv' })).files).toContain('linked/__init__.py');
    write({ 'scratch/convert.py': '', 'scratch/patients.csv': '' });
    symlinkSync('../scratch', join(home, 'code/data'));
    await expect(sent({ venv: '~/venv' })).rejects.toThrow(`--carry '${home}/scratch'`);
  });

  test('a task keeps the entries of LD_LIBRARY_PATH that travel', async () => {
    const directory = `${makeVenv('venv')}/nvidia/lib`;
    write({ [`${directory}/libcudnn.so`]: '', 'other/libother.so': '' });
    vi.stubEnv('LD_LIBRARY_PATH', `${home}/other:${home}/${directory}:`);
    expect((await sent({ venv: '~/venv' })).env).toEqual([`LD_LIBRARY_PATH=${home}/${directory}`]);
  });
});

test.runIf(inject('interpreters'))(
  "R's libraries from .Renviron and .Rprofile travel in their order",
  async () => {
    write({
      'conda/conda-meta/history': '',
      'conda/bin/Rscript': `#!/bin/sh\nexec ${RSCRIPT} "$@"\n`,
      '.Renviron': 'R_LIBS_USER=~/second\n',
      '.Rprofile': 'cat("Welcome"); .libPaths(c("~/first", .libPaths()))\n',
      'first/a/Meta/package.rds': '',
      'first/patients.csv': '',
      'second/b/Meta/package.rds': '',
    });
    const { env, files } = await sent({ conda: '~/conda' });
    expect(env).toEqual([expect.stringContaining(`R_LIBS=${home}/first:${home}/second:`)]);
    expect(files).toEqual([
      'conda/conda-meta/history',
      'first/a/Meta/package.rds',
      'second/b/Meta/package.rds',
    ]);
  },
);
