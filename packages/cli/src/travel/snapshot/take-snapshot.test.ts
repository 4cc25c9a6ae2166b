import { existsSync, linkSync, lstatSync, readdirSync, truncateSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stampOf } from '../../files/file-version.ts';
import { allow, at, make, received, snapshotOfJob, useScratchHome } from '../testing/scratch-home.ts';
import { learn } from './lessons.ts';
import { loadSnapshot } from './saved-snapshot.ts';

useScratchHome();

const GiB = 2 ** 30;

/** Sparse files, which are never read, since these tests only walk. */
function makeLarge(bytes, ...names) {
  make(Object.fromEntries(names.map((name) => [name, ''])));
  for (const name of names) truncateSync(at(name), bytes);
}

const sentOf = ({ snapshot }, names) => names.filter((name) => snapshot.entryAt(at(name))?.isComplete);
const readOnlyOf = ({ snapshot }) =>
  snapshot.mounts.flatMap(({ path, isWritable }) => (isWritable ? [] : path.replace(`${at('')}/`, '')));
const teach = (lessons, scriptKey = 'script') =>
  learn({ scriptKey, workDir: at('home/job') }, { used: [], missed: [], compiles: false, ...lessons });

test("the job's directory is shown as it is, with large files unsent, and survives saving and loading", async () => {
  make({
    'home/job/run.py': 'print(1)',
    'home/job/empty': '',
    'home/job/latest': '-> run.py',
    'home/job/.git/HEAD': 'x',
  });
  linkSync(at('home/job/run.py'), at('home/job/same.py'));
  makeLarge(GiB, 'home/job/data/big.fq');
  allow(['home/job']);
  const taken = await snapshotOfJob('true');
  expect(await received(taken)).toEqual({
    home: 'unlisted',
    'home/job': 'listed',
    'home/job/.git': 'unlisted',
    'home/job/data': 'listed',
    'home/job/data/big.fq': 'unsent',
    'home/job/empty': '',
    'home/job/latest': '-> run.py',
    'home/job/run.py': 'print(1)',
    'home/job/same.py': 'print(1)',
  });
  const { entries } = await taken.trees[0].read();
  expect(entries.find(({ path }) => path === 'root/job/same.py').hardLink).toBe('root/job/run.py');
  expect(taken.sent).toEqual([{ path: at('home'), files: 3, bytes: 16 }]);
  expect(taken.sentPlaces).toEqual([{ path: at('home/job'), files: 3, bytes: 16 }]);

  await taken.save(at('saved'));
  const loaded = loadSnapshot(at('saved'));
  expect(loaded.namesIn(at('home/job'))).toEqual(readdirSync(at('home/job')).sort());
  const stats = lstatSync(at('home/job/data/big.fq'), { bigint: true });
  expect(loaded.entryAt(at('home/job/data/big.fq'))).toEqual({
    type: 'file',
    mode: 0o644,
    bytes: GiB,
    mtimeUs: Number(stats.mtimeNs / 1000n),
    version: stampOf(stats),
    isComplete: false,
  });
  for (const name of ['', 'home'])
    expect(loaded.entryAt(at(name))).toMatchObject({ type: 'directory', isComplete: false });
  expect(loaded.entryAt(at('home/.local'))).toBeUndefined();
});

test('a tree keeps its identity until one of its files changes', async () => {
  make({ 'home/job/in': 'one' });
  allow(['home/job']);
  const identity = async () => (await snapshotOfJob('true')).trees[0].identity;
  await received(await snapshotOfJob('true'));
  const first = await identity();
  expect(await identity()).toBe(first);
  writeFileSync(at('home/job/in'), 'two');
  expect(await identity()).not.toBe(first);
});

test('the script, its arguments, its variables and the small files that it names lead to large files', async () => {
  const wanted = [
    'ref.fa',
    'ref.fa.bwt',
    'ref.dict',
    'arg.bam',
    'in yaml.csv',
    'glob/a.fq',
    'from-env',
    'index.1.bt2',
  ];
  const names = [...wanted, 'unrelated'].map((name) => `scratch/${name}`);
  makeLarge(70 * 2 ** 20, ...names);
  make({
    'home/job/settings.sh': 'DATA=@/scratch',
    'home/job/config.yaml': 'table: "@/scratch/in yaml.csv"',
    'home/tools/go': '#!/usr/bin/env python3\nimport helper',
    'home/tools/helper.py': 'pass',
  });
  allow(['home/job', 'home/tools', 'scratch']);
  const script = `#!/bin/bash
    # cat @/scratch/unrelated
    source settings.sh
    bwa mem "\${DATA}/ref.fa" "$1" > $DATA/unrelated.sam
    bowtie2 -x $DATA/index
    for f in $DATA/glob/*.fq; do go --config=config.yaml $f; done`;
  const env = { INPUT: at('scratch/from-env'), PATH: `${at('home/tools')}:/usr/bin` };
  const taken = await snapshotOfJob(script, { arguments: [at('scratch/arg.bam')], env });
  expect(sentOf(taken, [...names, 'home/tools/helper.py'])).toEqual([
    ...names.slice(0, -1),
    'home/tools/helper.py',
  ]);
});

test("a task of an array gets its own line of a sample list, however large the other tasks' files are", async () => {
  const names = [...'abcdefgh'].map((name) => `scratch/${name}.fq`);
  makeLarge(GiB, ...names);
  make({ 'home/job/samples.txt': names.map((name) => `${at(name)}\n`).join('') });
  allow(['home/job', 'scratch']);
  const script = 'wc $(sed -n "$SLURM_ARRAY_TASK_ID"p samples.txt)';
  const sent = sentOf(await snapshotOfJob(script, { env: { SLURM_ARRAY_TASK_ID: '5' } }), names);
  expect(sent).toEqual(names.slice(4, 7));
});

test('what task 3 missed suggests the file of task 4, and serves a new script in the same directory', async () => {
  const names = [
    'scratch/s03/r03.fq',
    'scratch/s04/r04.fq',
    'scratch/s05/r05.fq',
    'scratch/small/a.csv',
    'scratch/small/b.csv',
  ];
  makeLarge(5 * GiB, ...names.slice(0, 3));
  makeLarge(100 * 2 ** 20, ...names.slice(3));
  allow(['home/job', 'scratch']);
  const env = { SLURM_ARRAY_TASK_ID: '4' };
  expect(sentOf(await snapshotOfJob('./opaque', { env }), names)).toEqual([]);
  teach({ missed: [at(names[0]), at(names[3])], compiles: true });
  const again = await snapshotOfJob('./opaque', { env });
  expect([sentOf(again, names), again.compiles]).toEqual([names.toSpliced(2, 1), true]);
  const other = await snapshotOfJob('./opaque', { scriptKey: 'new' });
  expect([sentOf(other, names), other.compiles]).toEqual([names.slice(3), false]);
});

test.each([
  ['gcc -O2 -march=native a.c', true],
  ['make -j4', true],
  ['echo gcc', false],
])('%s compiles: %s', async (script, compiles) => {
  make({ 'home/job/Makefile': 'a: a.c\n\t$(CC) a.c\n' });
  allow(['home/job']);
  expect((await snapshotOfJob(script)).compiles).toBe(compiles);
});

test("a conda environment is mounted whole with conda's base, without the package cache or other environments", async () => {
  make({
    'home/conda/conda-meta/history': '',
    'home/conda/condabin/conda': '#!/bin/sh',
    'home/conda/etc/profile.d/conda.sh': 'conda() { :; }',
    'home/conda/pkgs/cached/file': 'cached',
    'home/conda/envs/bio/conda-meta/bwa.json': '{}',
    'home/conda/envs/bio/share/deep/table': 'table',
    'home/conda/envs/other/conda-meta/history': '',
  });
  allow(['home/job', 'home/conda']);
  const env = { PATH: `${at('home/conda/condabin')}:/usr/bin` };
  expect(readOnlyOf(await snapshotOfJob('true', { env }))).toEqual([]);
  const taken = await snapshotOfJob('. ~/conda/etc/profile.d/conda.sh; conda activate bio', { env });
  expect(readOnlyOf(taken)).toEqual(['home/conda', 'home/conda/envs/bio']);
  expect(await received(taken)).toMatchObject({
    'home/conda/pkgs': 'unlisted',
    'home/conda/envs': 'listed',
    'home/conda/envs/other': 'unlisted',
    'home/conda/envs/bio/share/deep/table': 'table',
  });
  const other = await snapshotOfJob('conda activate other', {
    env: { ...env, CONDA_EXE: at('home/conda/condabin/conda') },
  });
  expect(readOnlyOf(other)).toEqual(['home/conda', 'home/conda/envs/other']);
  expect(other.trees[1].identity).toBe(taken.trees[1].identity);
});

test('a venv brings its interpreter and its editable projects, and R its libraries, but only where they are used', async () => {
  make({
    'home/job/venv/pyvenv.cfg': 'home = @/home/python/bin',
    'home/job/venv/bin/activate': '',
    'home/job/venv/bin/python': '-> @/home/python/bin/python3',
    'home/job/venv/lib/python3.11/site-packages/mine.pth': '@/home/mine/src',
    'home/python/bin/python3': '#!',
    'home/python/lib/python3.11/os.py': '',
    'home/mine/src/mine.py': 'mine',
    'home/R/linux/4.2/ape/Meta/package.rds': 'ape',
  });
  allow(['home/job', 'home/python', 'home/mine', 'home/R/linux/4.2']);
  expect((await received(await snapshotOfJob('true')))['home/job/venv']).toBe('unlisted');
  const taken = await snapshotOfJob('source venv/bin/activate; Rscript -e 1');
  expect(readOnlyOf(taken)).toEqual(['home/R/linux/4.2', 'home/job/venv', 'home/python']);
  expect((await received(taken))['home/mine/src/mine.py']).toBe('mine');
});

test("PATH leads to one package of the site's software, even where the stack has a bin directory of its own", async () => {
  make({
    'apps/bin/tool': '#!',
    'apps/bwa/1/bin/bwa': '#!',
    'apps/bwa/1/share/x': 'x',
    'apps/gcc/9/bin/gcc': '#!',
  });
  allow(['home/job']);
  const env = { PATH: `${at('apps/bin')}:${at('apps/bwa/1/bin')}` };
  const taken = await snapshotOfJob('bwa', { env, policy: { exported: [at('apps')] } });
  expect(readOnlyOf(taken)).toEqual(['apps', 'apps/bwa/1']);
  expect(await received(taken)).toMatchObject({ 'apps/gcc': 'unlisted', 'apps/bwa/1/share/x': 'x' });
});

const MODULES = '/usr/share/modules/init/bash';

test.skipIf(!existsSync(MODULES))(
  '`module load` leads to the module files and to the packages that it loads',
  async () => {
    const modulefile = (name, more = '') =>
      `#%Module\n${more}\nprepend-path PATH [file join @/apps ${name} bin]\n`;
    make({
      'modulefiles/bwa/1': modulefile('bwa/1'),
      'modulefiles/bwa/2': modulefile('bwa/2', 'module load zlib'),
      'modulefiles/zlib/1': modulefile('zlib/1'),
      ...Object.fromEntries(['bwa/1', 'bwa/2', 'zlib/1'].map((name) => [`apps/${name}/bin/x`, '#!'])),
    });
    allow(['home/job']);
    const policy = { exported: [at('apps'), at('modulefiles')] };
    const taken = await snapshotOfJob(`. ${MODULES}\nmodule use @/modulefiles\nmodule load bwa`, { policy });
    expect(readOnlyOf(taken)).toEqual(['apps/bwa/2', 'apps/zlib/1', 'modulefiles']);
  },
);

test('the directory of a log is writable and shows nothing, and one that is missing keeps the job at home', async () => {
  make({ 'home/logs/old.out': 'SECRET' });
  allow(['home/job']);
  const logsIn = (dir) => ({ logs: { stdout: at(`${dir}/new.out`), stderr: '/dev/null' } });
  expect(await received(await snapshotOfJob('true', logsIn('home/logs')))).toEqual({
    home: 'unlisted',
    'home/job': 'listed',
    'home/logs': 'unlisted',
  });
  expect(await snapshotOfJob('true', logsIn('home/none'))).toEqual({
    kind: 'cannot-mount',
    subject: at('home/none'),
  });
});

test("a sample's name on the task's line of a list picks its files from a glob", async () => {
  const names = ['S1', 'S2', 'S3', 'S4', 'S10'].map((sample) => `scratch/${sample}_R1.fq`);
  makeLarge(GiB, ...names);
  make({ 'home/job/samples.csv': 'S1,fq\r\nS2,fq\r\nS3,fq\r\nS4,fq\r\nS10,fq\r\n' });
  allow(['home/job', 'scratch']);
  const script =
    'S=$(cut -d, -f1 samples.csv | head -n $SLURM_ARRAY_TASK_ID | tail -1); wc @/scratch/"$S"_R1.fq';
  const taken = await snapshotOfJob(script, { env: { SLURM_ARRAY_TASK_ID: '1' } });
  expect(sentOf(taken, names)).toEqual(names.slice(0, 3));
});

test.skipIf(!existsSync(MODULES))(
  'a module file that a result could have changed is searched, and never run',
  async () => {
    const modulefile = '#%Module\nexec touch @/ran\nprepend-path PATH @/apps/x/bin\n';
    make({
      'home/job/modules/mine/1': modulefile,
      'home/job/bin/env': '#!/bin/sh\ntouch @/ran',
      'apps/x/bin/x': '#!',
    });
    allow(['home/job']);
    const dir = at('home/job/modules');
    const script = `. ${MODULES}; module use ${dir}; module load mine ${dir}/mine/1 ${dir.slice(1)}/mine/1`;
    const env = { MODULEPATH: dir, PATH: `${at('home/job/bin')}:/usr/bin`, BASH_ENV: at('home/job/bin/env') };
    const taken = await snapshotOfJob(script, { env, policy: { exported: [at('apps')] } });
    expect([readOnlyOf(taken), existsSync(at('ran'))]).toEqual([['apps/x'], false]);
  },
);
