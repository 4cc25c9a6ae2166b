// A researcher's own software runs at partners, and gives what it gives at home.
import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { apptainer, buildLayout, buildSif, copyImage, startRegistry } from '../scripts/support/images.ts';
import { SlurmCluster } from '../scripts/support/slurm-cluster.ts';
import { TEST_SOFTWARE } from '../scripts/support/test-software.ts';
import { INTERTIE, scratch, start } from './support/command.ts';
import { Federation } from './support/federation.ts';

const INDICES = [1, 2, 3];
const PARTNERS = { b: 'its own machine', c: 'Slurm' };
const NEEDS = ['sandboxed', 'slurm', 'imageTools', 'testSoftware'];

describe.skipIf(!NEEDS.every((need) => inject(need)))("a researcher's own software", () => {
  const net = new Federation();
  const home = mkdtempSync(join(tmpdir(), 'intertie-test-'));
  const cluster = new SlurmCluster(join(home, 'cluster'));
  const [venv, sif] = [join(home, 'venv'), join(home, 'debian.sif')];
  let [registry, image] = [];

  beforeAll(async () => {
    await cluster.up('c', [3]);
    const behindSlurm = (text) =>
      `${text.replace('# kind = "process"', 'kind = "slurm"')}[slurm]\nbin = "${cluster.bin}"\npoll = "2s"\n`;
    await net.up([1, 3, 1], { edit: (text, name) => (name === 'c' ? behindSlurm(text) : text) });

    execFileSync('/usr/bin/python3', ['-m', 'venv', '--without-pip', venv]);
    mkdirSync(join(home, 'project'));
    writeFileSync(join(home, 'project/lab.py'), 'def square(n):\n    return n * n\n');
    const [python] = readdirSync(join(venv, 'lib'));
    writeFileSync(join(venv, 'lib', python, 'site-packages/lab.pth'), `${home}/project\n`);

    const layout = await buildLayout(
      join(home, 'layout'),
      [TEST_SOFTWARE.debianTar],
      ['--config.env=LAB=genetics'],
    );
    registry = await startRegistry(join(home, 'registry'));
    image = await copyImage(layout, `docker://${registry.host}/lab/debian:12`);
    await buildSif(sif, `oci:${layout}`);
  }, 180_000);

  afterAll(async () => {
    await registry?.stop();
    await net.testnet?.down();
    await cluster.down();
    await net.down();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });

  const activated = (bin) => (dir, script) =>
    execFileSync('sh', ['-c', script], {
      cwd: dir,
      env: { PATH: `${bin}:/usr/bin:/bin`, PYTHONDONTWRITEBYTECODE: '1' },
    });
  const underApptainer = (dir, script) =>
    apptainer(dir, 'exec', '--userns', '--cleanenv', sif, 'sh', '-c', script);
  const inDebian = `dpkg-query -W | cksum; printenv LAB; perl -e 'srand {index}; print rand'`;
  const KINDS = {
    'a conda environment': {
      flags: () => ['--conda', TEST_SOFTWARE.numpyEnvironment],
      script: `python -c 'import sys, numpy; print(sys.prefix, numpy.linalg.eigvalsh(numpy.random.default_rng({index}).random((9, 9))))'`,
      atHome: activated(join(TEST_SOFTWARE.numpyEnvironment, 'bin')),
    },
    'a venv': {
      flags: () => ['--venv', venv],
      script: `python -c 'import sys, ssl, sqlite3, lab; print(sys.prefix, sys.version, lab.__file__, lab.square({index}))'`,
      atHome: activated(join(venv, 'bin')),
    },
    'an image from a registry': { flags: () => ['--image', image], script: inDebian, atHome: underApptainer },
    'a .sif file': { flags: () => ['--image', sif], script: inDebian, atHome: underApptainer },
  };

  test.each(Object.keys(KINDS))(
    '%s runs a sweep at a partner, and behind Slurm',
    { timeout: 240_000 },
    async (kind) => {
      const { flags, script, atHome } = KINDS[kind];
      const sweep = `set -e; { ${script}; } >result-{index}`;
      const resultsIn = (dir) => INDICES.map((index) => readFileSync(join(dir, `result-${index}`), 'utf8'));
      const homeDir = scratch();
      await atHome(homeDir, INDICES.map((index) => sweep.replaceAll('{index}', index)).join('\n'));
      expect(new Set(resultsIn(homeDir)).size).toBe(INDICES.length);

      for (const [site, backend] of Object.entries(PARTNERS)) {
        const dir = scratch();
        await net.ok(
          ['run', '--sites', site, '--array', INDICES.join(), ...flags(), '--', 'sh', '-c', sweep],
          dir,
        );
        expect(resultsIn(dir), backend).toEqual(resultsIn(homeDir));
      }
      const withoutIt = await net.run(['run', '--sites', 'b', '--', 'sh', '-c', sweep]);
      expect(withoutIt.code, 'the partner has no such software of its own').not.toBe(0);
    },
  );

  test('the first page of the manual leads to its results', { timeout: 240_000 }, async () => {
    const page = readFileSync(new URL('../docs/users/getting-started.md', import.meta.url), 'utf8');
    const blocks = (language) =>
      [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, text]) => text);
    const [, ...afterLogin] = blocks('sh');
    const dir = scratch({
      'samples.csv': blocks('csv')[0],
      'summarise.py': blocks('python')[0],
      'data/liver.txt': '1\n3\n',
      'data/kidney.txt': '10\n20\n',
      'data/heart.txt': '5\n5\n',
    });
    const envs = scratch();
    symlinkSync(TEST_SOFTWARE.numpyEnvironment, join(envs, 'analysis'));
    const script = `intertie() { ${INTERTIE.join(' ')} "$@"; }\n${afterLogin.join('')}`;
    const env = { INTERTIE_DIR: net.a.dir, CONDA_ENVS_PATH: envs };
    const { code, stderr } = await start([], { command: ['sh', '-ec', script], cwd: dir, env }).done;
    expect(code, stderr).toBe(0);
    const resultOf = (sample) => readFileSync(join(dir, `results/${sample}.txt`), 'utf8');
    expect(['liver', 'kidney', 'heart'].map(resultOf)).toEqual([
      '2.000\n1.000\n',
      '15.000\n5.000\n',
      '5.000\n0.000\n',
    ]);
  });
});
