// Environments at a partner whose sandbox shows none of the user's files.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { TEST_SOFTWARE } from '../scripts/support/test-software.ts';
import { intertie, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
const SYSTEM_PYTHON = '/usr/bin/python3';
const CONDA = 'miniforge3/envs/bio';
const CONDA_FILES = {
  'miniforge3/conda-meta/history': '',
  'miniforge3/etc/profile.d/conda.sh': 'conda() { "$HOME/miniforge3/bin/conda" "$@"; }\n',
  'miniforge3/bin/activate': 'exit 9\n',
  [`${CONDA}/conda-meta/state`]: '{"env_vars": {"OWN": "it\'s $(id)", "GONE": "***unset***"}}',
  [`${CONDA}/etc/conda/env_vars.d/a.json`]: '{"OWN": "package", "GONE": "package", "PACKAGE": "a"}',
  [`${CONDA}/etc/conda/activate.d/a.sh`]:
    'set -- x; cd /; read -r line; echo noise; words=(two one); export SCRIPT=$words CC=conda\n',
};

/** The directory is both the user's home and the one that they submit from. */
function inHome(home, words, { env, input } = {}) {
  return intertie(words, {
    cwd: home,
    input,
    env: { HOME: home, INTERTIE_DIR: net.a.dir, PYTHONPATH: undefined, ...env },
  });
}

async function atPartner(home, words, options) {
  const { code, stdout, stderr } = await inHome(home, ['run', '--sites', 'b', ...words], options);
  expect(code, stderr).toBe(0);
  return stdout;
}

function makeVenv(home, python, ...options) {
  execFileSync(python, ['-m', 'venv', '--without-pip', ...options, join(home, 'venv')]);
  const program = join(home, 'venv/bin/python');
  const run = (code, env) =>
    execFileSync(program, ['-c', code], { encoding: 'utf8', cwd: '/', env: { HOME: home, ...env } });
  return { run, sitePackages: run('import sysconfig; print(sysconfig.get_path("purelib"))').trim() };
}

describe.runIf(inject('sandboxed') && inject('testSoftware'))('environments', () => {
  beforeAll(() => net.up([1, 2]));
  afterAll(() => net.down());

  test('activation leaves the arguments, streams and exit code to the command, and --env wins', async () => {
    const show = 'echo "$CONDA_DEFAULT_ENV|$OWN|$GONE|$PACKAGE|$SCRIPT|$CC|$PWD|$1|$(cat)"; exit 7';
    const words = [
      'run',
      '--sites',
      'b',
      '--conda',
      'bio',
      '--env',
      'CC=mine',
      '--',
      'sh',
      '-c',
      show,
      'sh',
      'a  b',
    ];
    expect(await inHome(scratch(CONDA_FILES), words, { input: 'stdin\n' })).toEqual({
      code: 7,
      stdout: "bio|it's $(id)||a|two|mine|/task|a  b|stdin\n",
      stderr: expect.stringMatching(/^noise\nJob/),
    });
  });

  test('a token among the variables stays at home, and one in a script is refused', async () => {
    const home = scratch({
      ...CONDA_FILES,
      [`${CONDA}/conda-meta/state`]: '{"env_vars": {"HF_TOKEN": "hf_abc", "OWN": "1"}}',
    });
    const words = [
      '--conda',
      'bio',
      '--',
      'sh',
      '-c',
      'echo $OWN $HF_TOKEN; grep -rl hf_[a]bc "$CONDA_PREFIX"; :',
    ];
    expect(await atPartner(home, words)).toBe('1\n');
    const script = join(home, CONDA, 'etc/conda/activate.d/keys.sh');
    writeFileSync(script, 'export API_KEY=hf_abc\n');
    expect((await inHome(home, ['run', ...words])).stderr).toMatch(/keys.sh holds a password or a token/);
    expect(await atPartner(home, ['--leave-out', script, ...words])).toBe('1\n');
  });

  test('a base environment leaves out its cache and its environments, but not what links into the cache', async () => {
    const home = scratch({ ...CONDA_FILES, 'miniforge3/pkgs/a/data': 'cached\n' });
    symlinkSync(join(home, 'miniforge3/pkgs/a/data'), join(home, 'miniforge3/data'));
    symlinkSync('data', join(home, 'miniforge3/link'));
    const show = 'cd "$CONDA_PREFIX"; echo $CONDA_DEFAULT_ENV *; cat link';
    expect(await atPartner(home, ['--conda', 'base', '--', 'sh', '-c', show])).toBe(
      'base bin conda-meta data etc link\ncached\n',
    );
  });

  test.each([
    ['source ~/miniforge3/etc/profile.d/conda.sh\nconda activate bio', '--conda bio'],
    ['module load Miniconda3/4.9\neval "$(conda shell.bash hook)"\nsource activate bio', '--conda bio'],
    [
      '. "$(conda info --base)/etc/profile.d/conda.sh"\nconda activate $HOME/miniforge3/envs/bio',
      `--conda ~/${CONDA}`,
    ],
    ['source $HOME/miniforge3/bin/activate bio', '--conda bio'],
  ])('a script runs with the line that --check prints: %j', async (lines, option) => {
    const script = (header) => `#!/bin/bash -e\n#SBATCH -t 5\n${header}\n${lines}\nprintenv PACKAGE\n`;
    const home = scratch({ ...CONDA_FILES, 'job.sh': script('') });
    const added = (await inHome(home, ['submit', '--check', 'job.sh'])).stdout.match(/^#INTERTIE .*/gm);
    expect(added.map((line) => line.replaceAll("'", ''))).toEqual([`#INTERTIE ${option}`]);
    writeFileSync(join(home, 'job.sh'), script(added.join('\n')));
    expect(await inHome(home, ['submit', '--check', 'job.sh'])).toMatchObject({ code: 0 });
    expect(await atPartner(home, ['job.sh'])).toBe('a\n');
  });

  test('a script that activates another environment is refused, or else stopped', async () => {
    const home = scratch({
      ...CONDA_FILES,
      'named.sh': '#!/bin/bash\nconda activate other\necho ran\n',
      'computed.sh': '#!/bin/bash\nconda activate $(echo other) 2>/dev/null\necho ran\n',
    });
    for (const script of ['named.sh', 'computed.sh']) {
      const { code, stdout, stderr } = await inHome(home, ['run', '--sites', 'b', '--conda', 'bio', script]);
      expect({ failed: code !== 0, stdout }).toEqual({ failed: true, stdout: '' });
      expect(stderr).toMatch(/activates other,? and the job has --conda bio/);
    }
  });

  test.each([
    ['conda activate bio\nconda deactivate\nperl -v', /Line 3 leaves the environment/],
    ['conda activate base\nperl -v', /Line 2 leaves the environment/],
    ['conda deactivate\nconda activate bio\nperl -v\nconda deactivate\ngzip --help', /^$/],
  ])('an interpreter that runs outside the environment at home is a problem: %j', async (lines, problem) => {
    const home = scratch({ ...CONDA_FILES, [`${CONDA}/bin/perl`]: '', 'job.sh': `#!/bin/bash\n${lines}\n` });
    const { stdout } = await inHome(home, ['submit', '--check', '--conda', 'bio', 'job.sh']);
    expect(stdout.match(/^job.sh, line.*/gm)?.join() ?? '').toMatch(problem);
  });

  test("numpy gives what it gives at home, also through a link and with the user's own site-packages", async () => {
    const home = scratch({ '.local/lib/python3.12/site-packages/mine.py': 'SEED = 5\n' });
    symlinkSync(TEST_SOFTWARE.numpyEnvironment, join(home, 'env'));
    const code =
      'import mine, numpy; print(numpy.__version__, numpy.random.default_rng(mine.SEED).integers(1e9))';
    const atHome = execFileSync(join(home, 'env/bin/python'), ['-Bc', code], {
      encoding: 'utf8',
      env: { HOME: home },
    });
    const command = ['sh', '-ec', 'python -c "$0"; pip --version >&2', code];
    expect(await atPartner(home, ['--conda', './env', '--', ...command])).toBe(atHome);
  }, 180_000);

  test("a venv on conda's Python runs without that environment, and on top of it", async () => {
    const home = scratch();
    const { run } = makeVenv(home, join(TEST_SOFTWARE.numpyEnvironment, 'bin/python'));
    const code =
      'import sqlite3, ssl, sys; print(sys.version, sys.prefix, ssl.OPENSSL_VERSION, sqlite3.sqlite_version)';
    for (const options of [[], ['--conda', TEST_SOFTWARE.numpyEnvironment]])
      expect(await atPartner(home, [...options, '--venv', 'venv', '--', 'python', '-c', code])).toBe(
        run(code),
      );
  });

  test('editable installs bring their code, and not the history or data beside it', async () => {
    const home = scratch({
      'a/.git/config': '',
      'a/data/large.bin': '',
      'a/results.csv': '',
      'a/by_path/__init__.py': '',
      'a/by_path/table.txt': '',
      'b/pyproject.toml': '',
      'b/lib/__init__.py': '',
      'b/other/__init__.py': '',
      'c/src/by_hook/part.py': '',
      'c/notes.txt': '',
      'job.sh': `#!/bin/bash -e\nmodule load python/3\nsource venv/bin/activate\nvenv/bin/python -c 'import by_path'\ncd "$VIRTUAL_ENV/.."\nfind a b c -type f | sort\n`,
    });
    const { sitePackages } = makeVenv(home, SYSTEM_PYTHON);
    writeFileSync(join(sitePackages, 'all.pth'), `${home}/a\nimport __editable___b_finder\n`);
    writeFileSync(join(sitePackages, '__editable___b_finder.py'), `MAPPING = {"b": "${home}/b/lib"}\n`);
    mkdirSync(join(sitePackages, 'c-1.dist-info'));
    const directUrl = { url: `file://${home}/c`, dir_info: { editable: true } };
    writeFileSync(join(sitePackages, 'c-1.dist-info/direct_url.json'), JSON.stringify(directUrl));
    expect((await inHome(home, ['submit', '--check', 'job.sh'])).stdout).toMatch(/^#INTERTIE --venv venv$/m);
    expect(await atPartner(home, ['--venv', 'venv', 'job.sh'])).toBe(
      'a/by_path/__init__.py\na/by_path/table.txt\nb/lib/__init__.py\nc/src/by_hook/part.py\n',
    );
  });

  test("a library from LD_LIBRARY_PATH reaches the venv's Python, and not the host's programs", async () => {
    // The host has a library of this name too, without which its bash does not start.
    const home = scratch({
      'module/z.c': 'int answer(void) { return 42; }',
      'user.c': 'int answer(void); int ask(void) { return answer(); }',
    });
    const { sitePackages } = makeVenv(home, SYSTEM_PYTHON);
    const compile = (...words) => execFileSync('gcc', ['-shared', '-fPIC', ...words], { cwd: home });
    compile('-o', 'module/libtinfo.so.6', '-Wl,-soname,libtinfo.so.6', 'module/z.c');
    compile('-o', join(sitePackages, 'user.so'), 'user.c', 'module/libtinfo.so.6');
    const code = `import ctypes, os; print(ctypes.CDLL("${sitePackages}/user.so").ask(), os.system("bash -c :"))`;
    const env = { LD_LIBRARY_PATH: join(home, 'module') };
    expect(await atPartner(home, ['--venv', 'venv', '--', 'python', '-c', code], { env })).toBe('42 0\n');
  });

  test.each([
    [[], '~/venv is a venv of yours'],
    [['--venv', 'other'], 'activates ~/venv, and the job has --venv other'],
  ])('a script is refused if its venv is not the one that travels: %j', async (options, message) => {
    const home = scratch({ 'job.sh': '#!/bin/bash\nsource ~/venv/bin/activate\npython3 -V\n' });
    makeVenv(home, SYSTEM_PYTHON);
    cpSync(join(home, 'venv'), join(home, 'other'), { recursive: true, verbatimSymlinks: true });
    const { code, stderr } = await inHome(home, ['submit', ...options, 'job.sh']);
    expect(code).not.toBe(0);
    expect(stderr).toContain(message);
    expect(stderr).not.toContain('--carry');
  });

  test('a command from the active environment gets a hint at the option', async () => {
    const home = scratch({
      'venv/bin/tool': '',
      'venv/bin/python': '',
      'venv/pyvenv.cfg': '',
      'job.sh': '#!/bin/sh\ntool\n',
    });
    const env = { VIRTUAL_ENV: join(home, 'venv'), PATH: `${home}/venv/bin:${process.env.PATH}` };
    expect((await inHome(home, ['submit', '--', 'tool'], { env })).stderr).toContain(`--venv ${home}/venv`);
    const { stdout } = await inHome(home, ['submit', '--check', 'job.sh'], { env });
    expect(stdout.match(/^#INTERTIE .*/gm)).toEqual([`#INTERTIE --venv ${home}/venv`]);
  });
});
