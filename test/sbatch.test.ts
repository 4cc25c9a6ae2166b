import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { intertie, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
// Like mpiexec, it is given a count and a command, and tells each copy its rank.
const LAUNCHER = `sh -c 'for rank in $(seq 0 $(($0 - 1))); do PMI_RANK=$rank BY=tag "$@" || exit; done'`;
const TAGS = `[tags.grep]\nsetup = "export PATH=/from-tag:$PATH"\n[tags."grep-0.1"]\n[tags.tool]\nsetup = "export LOADEDMODULES=a/1:bio/Tool/2.1.0"\n[tags.mpi]\nlauncher = ${JSON.stringify(LAUNCHER)}\n`;

beforeAll(() => net.up([1, 4], { edit: (text, name) => (name === 'b' ? text + TAGS : text) }));
afterAll(() => net.down());

const read = (dir, path) => readFileSync(join(dir, path), 'utf8');
const run = (script, ...options) => net.run(['run', ...options, 'job.sh'], scratch({ 'job.sh': script }));
const sortedLines = (text) => text.trim().split('\n').sort();

test('the example runs at another site, with the lines that --check prints', async () => {
  const dir = scratch();
  cpSync(new URL('../examples/sbatch', import.meta.url), dir, { recursive: true });
  const before = await intertie(['submit', '--check', 'count.sbatch'], { cwd: dir });
  expect(before.code).toBe(1);
  const lines = before.stdout.match(/^#INTERTIE .*\n/gm).join('');
  const script = read(dir, 'count.sbatch').replace('set -e', `${lines}set -e`);
  writeFileSync(join(dir, 'count.sbatch'), `\uFEFF${script.replaceAll('\n', '\r\n')}`);
  expect(await net.ok(['submit', '--check', 'count.sbatch'], dir)).toMatch(/a site fits/);

  const id = (await net.ok(['submit', 'count.sbatch'], dir)).trim();
  expect(await net.ended(id)).toMatchObject(Array(4).fill({ state: 'succeeded', site: 'b' }));
  await net.ok(['fetch', id], dir);
  for (const index of [1, 2, 3, 4]) {
    expect(read(dir, `results/${index}.count`)).toBe(`${index}\n`);
    expect(read(dir, `logs/motifs-${index}.out`)).toBe(`Searching samples/${index}.txt\n`);
  }
});

test("a script sees Slurm's variables, and only its own files come back", async () => {
  const names =
    'JOB_NAME ARRAY_TASK_ID ARRAY_TASK_COUNT ARRAY_TASK_MIN ARRAY_TASK_MAX ARRAY_TASK_STEP CPUS_PER_TASK CPUS_ON_NODE NTASKS MEM_PER_CPU';
  const dir = scratch({
    'job.sh': `#!/bin/bash -l
#SBATCH -J "it's $(id)" -a 2-7:3 -n 2 -c 2 --mem-per-cpu=64 -o %j.out --export=A=b
#INTERTIE --needs grep
echo ${names.replace(/\w+/g, '$SLURM_$&')} $A $1 >&2
[[ $PATH = */from-tag:* ]] && touch $SLURM_SUBMIT_DIR/$SLURM_JOB_ID.made`,
  });
  await net.ok(['run', 'job.sh', 'arg'], dir);
  const [{ id }] = await net.a.client.jobs(1);
  const made = ['0002.made', '0002.out', '0005.made', '0005.out'].map((name) => id + name);
  expect(readdirSync(dir).sort()).toEqual([...made, 'job.sh']);
  expect(read(dir, `${id}0005.out`)).toBe("it's $(id) 5 2 2 5 3 2 4 2 64 b arg\n");
});

test('srun starts a copy for each task, and fails if one does', async () => {
  const { code, stdout } = await run(
    `#SBATCH -n 3
echo once
srun --mpi pmix sh -c 'echo $SLURM_PROCID/$SLURM_NTASKS'
srun -n1 echo alone
srun --ntasks 2 sh -c 'exit $((SLURM_PROCID * 7))'`,
    '--local-only',
    '--cpus',
    '1',
  );
  expect([code, sortedLines(stdout)]).toEqual([7, ['0/3', '1/3', '2/3', 'alone', 'once']]);
  expect((await net.a.client.jobs(1))[0].name).toBe('job.sh');
});

test("srun uses a tag's launcher, and with --tasks the ranks are the copies", async () => {
  const script = "#SBATCH -n 2\nsrun sh -c 'echo $SLURM_PROCID/$SLURM_NTASKS $BY'";
  expect((await run(script, '--needs', 'mpi')).stdout).toBe('0/2 tag\n1/2 tag\n');
  expect(sortedLines((await run(script, '--tasks', '3')).stdout)).toEqual(['0/3', '1/3', '2/3']);
});

test("a tag's launcher is found whatever the user's PATH, which the ranks get", async () => {
  const words = '--needs mpi --tasks 2 --env PATH=/mine -- /bin/sh -c'.split(' ');
  expect(await net.ok(['run', ...words, 'echo $INTERTIE_RANK $PATH'])).toBe('0 /mine\n1 /mine\n');
});

test('software is loaded only by tags', async () => {
  const script =
    '#!/bin/bash -e\nmodule purge\nmodule load grep\nconda activate x\nsource activate x\necho loaded';
  expect(await run(script, '--needs', 'grep')).toMatchObject({ code: 0, stdout: 'loaded\n', stderr: '' });
  const { code, stderr } = await run('#!/bin/bash -e\nif true; then module load grep; fi', '--local-only');
  expect(code).toBe(1);
  expect(stderr).toMatch(/line 2: .*asks for no tag.*Nothing can load "grep"/s);
});

test("a module's version counts only where a tag, its set-up or the program shows it", async () => {
  const version = /\d+\.\d+/.exec(execFileSync('grep', ['--version'], { encoding: 'utf8' }))[0];
  const { code, stdout, stderr } = await run(
    `#!/bin/bash
PATH=/usr/bin; module load grep/0 && [[ $PATH = */from-tag:* ]] && ml grep/${version} bio/tool/2.1 tool-2 && echo shown
V=7; module load other/$V # intertie: ok
echo vouched
module -q load grep-1.5 2>/dev/null
echo went on`,
    '--needs',
    'grep,grep-0.1,tool',
  );
  expect([code, stdout]).toEqual([137, 'shown\nvouched\n']);
  expect(stderr).toContain(
    `it loads grep-1.5 and this site has grep ${version}. Add #INTERTIE --needs grep/1.5.`,
  );
});

test('a script that is certain to fail is refused, and runs with the lines that it was told to add', async () => {
  const script = '#!/bin/bash -login\n#SBATCH -t 5\nmake -s\n./simulate 3\n';
  const dir = scratch({
    'job.sh': script,
    Makefile: 'all:\n\techo built\n',
    simulate: 'echo "simulated $1"\n',
  });
  chmodSync(join(dir, 'simulate'), 0o755);
  const jobs = await net.a.client.jobs();
  const { code, stderr } = await net.run(['submit', 'job.sh'], dir);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/line 3: Makefile is not declared/)]);
  expect(await net.a.client.jobs()).toHaveLength(jobs.length);
  writeFileSync(
    join(dir, 'job.sh'),
    script.replace('make', `${stderr.match(/^#INTERTIE .*\n/gm).join('')}make`),
  );
  expect(await net.ok(['run', '--sites', 'b', 'job.sh'], dir)).toBe('built\nsimulated 3\n');
});

test.skipIf(!inject('tcsh'))('a tcsh script runs, and is said to be unread', async () => {
  expect(await run('#!/bin/tcsh\n#SBATCH -J c\nset name = $SLURM_JOB_NAME\necho $name')).toMatchObject({
    code: 0,
    stdout: 'c\n',
    stderr: expect.stringMatching(/tcsh script cannot be read/),
  });
});

test.each([
  [
    '#PBS -J 1-5:2 -l select=1:ncpus=2:mpiprocs=2',
    '$PBS_O_WORKDIR',
    '$PBS_ARRAY_INDEX',
    '$NCPUS $(wc -l <$PBS_NODEFILE) $(printenv PBS_QUEUE | wc -w)',
    '2 2 1',
  ],
  [
    '#$ -t 1-5:2 -pe smp 2',
    '$SGE_O_WORKDIR',
    '$SGE_TASK_ID',
    '$NSLOTS $SGE_TASK_LAST $SGE_TASK_STEPSIZE',
    '2 5 2',
  ],
])('%s is an array, with the variables of its scheduler', async (directive, home, index, words, expected) => {
  const dir = scratch({
    'job.sh': `${directive}\ncd /; cd ${home}\necho ${words} $SLURM_JOB_ID >part-${index}`,
  });
  await net.ok(['run', 'job.sh'], dir);
  expect(readdirSync(dir).sort()).toEqual(['job.sh', 'part-1', 'part-3', 'part-5']);
  expect(read(dir, 'part-5')).toBe(`${expected}\n`);
});

test("a script does not hide an input of its own name, and %b is the last digit of a log's index", async () => {
  const dir = scratch({
    'jobs/run.sh': '#SBATCH -a 17 -o %b/%a-%r.log\nsh ./run.sh',
    'run.sh': 'echo inner',
  });
  await net.ok(['run', '--in', 'run.sh', 'jobs/run.sh'], dir);
  expect(read(dir, '7/17-0.log')).toBe('inner\n');
});

test('a job waits for its dependency', async () => {
  const first = await net.submit('--needs gate --sites b', `${net.gate('first')}; false`);
  const dir = scratch({
    'job.sh': `#SBATCH -d afterany:${first}\n#INTERTIE --needs gate\ncp ${net.gateDir}/first seen`,
  });
  const id = (await net.ok(['submit', 'job.sh'], dir)).trim();
  expect(await net.tasks(id)).toMatchObject([{ attempts: 0 }]);
  net.open('first');
  await net.ended(id);
  await net.ok(['fetch', id], dir);
  expect(existsSync(join(dir, 'seen'))).toBe(true);
});

test('neither a refused script nor --check submits anything', async () => {
  const jobs = await net.a.client.jobs();
  expect(await run('#SBATCH --hold\ndate')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/job.sh, line 1: --hold/),
  });
  const { code, stdout } = await net.run(
    ['submit', '--check', 'job.sh'],
    scratch({ 'job.sh': '#SBATCH -c 64\ndate' }),
  );
  expect([code, stdout]).toEqual([1, expect.stringMatching(/CPUs/)]);
  expect(await net.a.client.jobs()).toHaveLength(jobs.length);
});
