// Runs images at a partner, and compares what they do with what the real Apptainer does.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import {
  apptainer,
  buildLayout,
  buildSif,
  copyImage,
  type Registry,
  startRegistry,
  writeBusyboxTar,
} from '../scripts/support/images.ts';
import { intertie } from './support/command.ts';
import { Federation } from './support/federation.ts';

const SETTINGS = [
  ...['A=a b', 'B=image', 'Q="q" \\x', 'PATH=/opt/tool:/bin', 'HOME=/of-image', 'LANG=en_GB'].map(
    (each) => `--config.env=${each}`,
  ),
  ...[
    '--config.workingdir=/bin',
    '--config.entrypoint=/bin/echo',
    '--config.entrypoint=entry',
    '--config.cmd=c  d',
  ],
];

const DEFINITION = `Bootstrap: oci
From: layout
%environment
  echo 'export C="from $A"' >/tmp/intertie-test-$$; source /tmp/intertie-test-$$; rm /tmp/intertie-test-$$
  export PATH=/first:$PATH B=definition LD_LIBRARY_PATH=/own/lib
%runscript
  echo "run $C: $*"
`;

const TAG = `[tags.tool]\nsetup = 'export PATH="/of tag:$PATH" LD_LIBRARY_PATH=/of-tag/lib'\n`;

const REPORT = ['sh', '-c', 'echo "$A|$B|$C|$Q|$PATH|$LANG"; [ $HOME != /of-image ] && [ $PWD != /bin ]'];

describe.skipIf(!inject('sandboxed') || !inject('imageTools') || !inject('testSoftware'))('an image', () => {
  const net = new Federation();
  let dir = '';
  let registry: Registry;
  let inRegistry = '';
  const command = (...words) =>
    intertie(words, { cwd: dir, env: { INTERTIE_DIR: net.a.dir, XDG_CACHE_HOME: join(dir, 'cache') } });
  const ok = async (...words) => {
    const { code, stdout, stderr } = await command(...words);
    expect(code, stderr + stdout).toBe(0);
    return stdout.replace(/\n$/, '');
  };
  const run = (image, ...words) => ok('run', '--sites', 'b', '--image', image, ...words);
  const atHome = (verb, ...words) => apptainer(dir, verb, '--userns', '--cleanenv', '--no-eval', ...words);

  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), 'intertie-test-'));
    [registry] = await Promise.all([
      startRegistry(join(dir, 'registry')),
      net.up([1, 2], { edit: (text) => text + TAG }),
    ]);
    const layout = await buildLayout(
      join(dir, 'layout'),
      [await writeBusyboxTar(join(dir, 'busybox.tar'))],
      SETTINGS,
    );
    inRegistry = await copyImage(layout, `docker://${registry.host}/lab/tool:1`);
    writeFileSync(join(dir, 'tool.def'), DEFINITION);
    await buildSif(join(dir, 'converted.sif'), 'oci:layout');
    await buildSif(join(dir, 'defined.sif'), 'tool.def');
    await apptainer(dir, 'build', '--sandbox', 'sandbox', 'tool.def');
  });
  afterAll(async () => {
    await Promise.all([net.down(), registry?.stop()]);
    rmSync(dir, { recursive: true, force: true });
  });

  test.each([
    ['in a registry', () => inRegistry, 'converted.sif'],
    ['converted to a .sif', () => 'converted.sif', 'converted.sif'],
    ['built from a definition', () => 'defined.sif', 'defined.sif'],
    ['in a sandbox', () => 'sandbox', 'sandbox'],
  ])('%s runs as in Apptainer', async (_, image, sif) => {
    expect(await run(image(), '--', ...REPORT)).toBe(await atHome('exec', sif, ...REPORT));
    const own = ['--env', 'B=own', '--env', 'PATH=/bin'];
    expect(await run(image(), ...own, '--', ...REPORT)).toBe(await atHome('exec', ...own, sif, ...REPORT));
    expect(await run(image())).toBe(await atHome('run', sif));
    const words = ['-x', '$A  `id`'];
    expect(await run(image(), '--entrypoint', '--', ...words)).toBe(await atHome('run', sif, ...words));
  });

  test("keeps what a tag adds to the search paths, which the image's scripts overwrite", async () => {
    const report = ['sh', '-c', 'echo "$PATH $LD_LIBRARY_PATH"'];
    const [path, libraries] = (await atHome('exec', 'defined.sif', ...report)).split(' ');
    expect(await run('defined.sif', '--needs', 'tool', '--', ...report)).toBe(
      `/of tag:${path} /of-tag/lib:${libraries}`,
    );
  });

  test('in a directory is sent without what --leave-out names', async () => {
    for (const name of ['kept', 'private']) writeFileSync(join(dir, 'sandbox', `${name}.txt`), name);
    const words = ['--leave-out', 'sandbox/private.txt', '--', 'sh', '-c', 'echo /*.txt'];
    expect(await run('sandbox', ...words)).toBe('/kept.txt');
  });

  test('with no shell runs its entry point', async () => {
    execFileSync('tar', ['-cf', 'bare.tar', '-C', '/bin', 'busybox'], { cwd: dir });
    const settings = ['--config.env=A=a "b"', '--config.entrypoint=/busybox', '--config.cmd=env'];
    await buildLayout(join(dir, 'bare'), [join(dir, 'bare.tar')], settings);
    expect(await run('bare')).toContain('A=a "b"\n');
    await buildSif(join(dir, 'bare.sif'), 'oci:bare');
    expect(await run('bare.sif')).toContain('A=a "b"\n');
  });

  test('shows its digest, and is not pulled for a second job', async () => {
    const submit = () => ok('submit', '--image', inRegistry, '--', 'true');
    await submit();
    const logged = registry.log().length;
    const id = await submit();
    const digest = execFileSync(
      'skopeo',
      ['inspect', '--tls-verify=false', '--format={{.Digest}}', 'oci:layout'],
      { cwd: dir },
    );
    expect(await ok('status', id)).toContain(`${inRegistry}@${String(digest).trim()}`);
    expect(registry.log().slice(logged)).not.toContain('/blobs/');
  });

  test('combines with --carry, a script, --check and a job file', async () => {
    mkdirSync(join(dir, 'reference'));
    writeFileSync(join(dir, 'reference/genome'), 'ACGT\n');
    const header = `#!/bin/sh\n#SBATCH -J x\n#INTERTIE --image defined.sif --carry ${dir}/reference --sites b`;
    writeFileSync(
      join(dir, 'job.sh'),
      `${header}\necho "$C $SLURM_JOB_NAME"\ncat ${dir}/reference/genome /.singularity.d/labels.json\n`,
    );
    await ok('submit', '--check', 'job.sh');
    // Only the image decides whether it has a program or an environment.
    writeFileSync(join(dir, 'conda.sh'), `${header}\nsource activate tools\nvitest\n`);
    await ok('submit', '--check', 'conda.sh');
    const id = await ok('submit', 'job.sh');
    await ok('wait', id);
    expect(await ok('logs', id)).toContain('from a b x\nACGT\n{');

    const modules =
      '[modules.one]\ncommand = "[ $B = image ]"\n[modules.two]\nimage = "sandbox"\ncommand = "[ $B = definition ]"';
    writeFileSync(join(dir, 'job.toml'), `image = "${inRegistry}"\n${modules}\n`);
    await ok('wait', await ok('submit', 'job.toml'));
  });

  test.each([
    [['--image', 'absent.sif', '--', 'true'], 2, '--image absent.sif: There is no such file'],
    [['--image', 'defined.sif', '--platform', 'linux-s390x', '--', 'true'], 1, 'the job is for linux-s390x'],
    [['--image', 'defined.sif', '--platform', 'any', '--', 'true'], 2, 'runs on one platform'],
    [['--entrypoint', '--', 'true'], 2, 'Add --image'],
  ])('is refused at submission: %j', async (words, code, message) => {
    expect(await command('submit', ...words)).toMatchObject({
      code,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });
});
