import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { gatherInputs } from '../job/inputs.ts';
import { planJob } from '../job/plan.ts';
import { checkJob } from './check.ts';
import { ScriptAnalysis } from './script-analysis.ts';

const FILES =
  'Makefile sim fit.py data/1.txt data/2.txt some/1.txt reads/a_R1.fq ref/g.fa ref/g.fa.bwt results/1.txt run_1/x run_2/x';
const startDir = process.cwd();
const dir = mkdtempSync(join(tmpdir(), 'intertie-test-'));

beforeAll(() => {
  process.chdir(dir);
  for (const path of FILES.split(' ')) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '');
  }
});

afterAll(() => {
  process.chdir(startDir);
  rmSync(dir, { recursive: true });
});

function check(body, added = []) {
  writeFileSync(
    'job.sh',
    ['#!/bin/bash', '#SBATCH -a 1-2', ...added, 'I=$SLURM_ARRAY_TASK_ID', body].join('\n'),
  );
  return checkJob(undefined, { words: ['job.sh'], isCommand: false, options: {} });
}

test.each([
  ['module load BWA/0.7.17 bio/samtools/1.9', ['--needs bwa/0.7.17', '--needs samtools/1.9']],
  ['make -j 4', ['--in Makefile']],
  ['srun -n1 nice ./sim 3', ['--in sim']],
  ['conda activate torch', ['--needs torch']],
  ['F="data/$I.txt"; python3 fit.py --data="$F"', ['--in fit.py', "--in 'data/{index}.txt'"]],
  [
    'cd "$SLURM_SUBMIT_DIR"; prog data/$I.txt results/$I.txt',
    ["--in 'data/{index}.txt'", "--out 'results/*'"],
  ],
  ['S=$(pick $I); prog reads/"$S"_R1.fq', ["--in 'reads/*_R1.fq'"]],
  ['prog ref/g.fa', ['--in ref/g.fa', "--in 'ref/g.fa.*'"]],
  ['(cd run_$I && prog > log); wc -l < fit.py', ["--in 'run_{index}'", '--in fit.py']],
  ['prog -o out/$I.bam > $I.log 2> t; rm t', ["--out 'out/*'", "--out '{index}.log'"]],
  ['mkdir -p results; prog > results/$I.txt; cat results/$I.txt', []],
  ["echo fit.py /data; sed '/x/d' </dev/null >$TMPDIR/x; /usr/bin/env", []],
  ['prog /data/x # intertie: ok', []],
])('%s travels once its lines are added', async (body, options) => {
  const { linesToAdd, travels } = await check(body);
  expect(linesToAdd).toEqual(options.map((option) => `#INTERTIE ${option}`));
  expect(travels).toBe(options.length === 0);
  expect(await check(body, linesToAdd)).toMatchObject({ travels: true, linesToAdd: [] });
});

test.each([
  ['REF=/data/hg38.fa\nprog $REF', /^\/data\/hg38.fa will not be there/],
  ['source ~/.bashrc', /Remove the line/],
  [`cat ${dir}/fit.py`, /Write it as fit.py/],
  ['cat ../x', /will not be there/],
  ['prog > $NO_SUCH_SCRATCH/x', /a place at one site/],
  ['cat some/$I.txt', /some\/2.txt does not exist/],
  ['./absent 3', /absent is not here/],
  ['[ -e x ] && srun --multi-prog', /--multi-prog is not supported/],
  ['prog -t $SLURM_CPUS_PER_TASK', /only for a job that asks/],
  ['scontrol show job', /cannot reach Slurm/],
])('%s needs a change to the script', async (body, text) => {
  const { findings, travels, linesToAdd } = await check(body);
  expect(findings).toMatchObject([{ kind: 'problem', line: 4, text: expect.stringMatching(text) }]);
  expect([travels, linesToAdd]).toEqual([false, []]);
});

test('a file elsewhere is there once it is carried, and cannot be written', async () => {
  const data = mkdtempSync(join(tmpdir(), 'intertie-test-'));
  onTestFinished(() => rmSync(data, { recursive: true }));
  writeFileSync(join(data, 'hg38.fa'), '');
  const body = `REF=${data}/hg38.fa; prog $REF`;
  const { linesToAdd } = await check(body);
  expect(linesToAdd).toEqual([`#INTERTIE --carry ${data}/hg38.fa`]);
  expect(await check(body, linesToAdd)).toMatchObject({ findings: [] });
  const { findings } = await check(`cat ${data}/*.fa > ${data}/all`, [`#INTERTIE --carry ${data}`]);
  expect(findings).toMatchObject([{ text: expect.stringMatching(/all is carried, and so is read-only/) }]);
});

test('an input may be written', async () => {
  expect(await check('prog > data/$I.txt', ['#INTERTIE --in data'])).toMatchObject({ findings: [] });
});

test('a tcsh script is checked for modules and paths only, with a remark that says so', async () => {
  writeFileSync(
    'job.csh',
    '#!/bin/tcsh\n#SBATCH -t 5\nmodule load solver\nsolver /project/mesh.dat fit.py\n',
  );
  const { findings } = await checkJob(undefined, { words: ['job.csh'], isCommand: false, options: {} });
  expect(findings.map(({ text }) => text)).toEqual(
    [
      /tcsh script cannot be read/,
      /solver is installed/,
      /mesh.dat will not be there/,
      /fit.py is not declared/,
    ].map((text) => expect.stringMatching(text)),
  );
});

test('a syntax error is reported with its line', async () => {
  const { findings } = await check('./absent\nif true; then');
  expect(findings).toContainEqual(
    expect.objectContaining({ line: 5, text: expect.stringMatching(/cannot be read/) }),
  );
  expect(await certainFailures('./absent\nif true; then')).toEqual([]);
});

async function certainFailures(body, options = {}) {
  writeFileSync('job.sh', `#!/bin/bash\n#SBATCH -a 1-2\n${body}\n`);
  const plan = await planJob({ words: ['job.sh'], isCommand: false, options });
  const analysis = new ScriptAnalysis(plan.batch, plan, await gatherInputs(plan));
  return analysis.certainFailures().map(({ text }) => text);
}

test.each([
  ['./sim 3; echo done', /^sim is not declared/],
  ['set -e; date; cd "$SLURM_SUBMIT_DIR" || exit 1\ntime ./absent | tee log', /^absent is not here/],
  ['P=./sim; for i in 1 2; do srun -ln1 --mpi pmix "$P" $i; done', /^sim is not declared/],
  ['module load mpi; mpirun -np $SLURM_NTASKS ./sim && echo ok', /^sim is not/, { tags: ['mpi'] }],
  ['[ -n "$1" ] || exit 1; ./sim &', /^sim is not/],
  ['cd "$SLURM_SUBMIT_DIR" || exit\nmkdir -p x && ./sim || exit 2', /^sim is not/],
  ['module load gcc-9.4', /gcc-12 is another version/, { tags: ['gcc-12'] }],
  ['./sim; exit $?', /^sim is not/],
  ['python3 fit.py', /^fit.py is not declared/],
  ['python3 -u fit.py; echo done', /^fit.py is not declared/],
  ['Rscript --vanilla fit.py', /^fit.py is not declared/],
  ['bash -x sim', /^sim is not declared/],
  ['source ~/.bashrc; scontrol show job; cc --version; rm -f old; ./sim', /^sim is not/],
  ['log() { echo "$(date) $*" >&2; }; log start; ./sim; log done', /^sim is not/],
  ['. ./sim 2>/dev/null', /^sim is not/],
  ['prog < data/$SLURM_ARRAY_TASK_ID.txt', /^data\/\{index\}.txt is not declared/],
  ['prog > results/x', /no directory results/],
  ['cd run_1; ./absent', /^run_1\/absent is not here/, { in: ['run_1'] }],
  ['make', /^Makefile is not declared/],
  ['make -j 4 all CC=cc', /^Makefile is not declared/],
  ['prog; srun --multi-prog conf', /--multi-prog is not supported/],
  ['srun --ntask=2 prog', /--ntask is not an option/],
  ['module load gcc', /gcc is installed at one site/],
  ['module load gcc/9', /gcc-12 is another version/, { tags: ['gcc-12'] }],
  ['ml GCC/9', /gcc-90 is another version/, { tags: ['gcc-90'] }],
])('%s is certain to fail', async (body, text, options = {}) => {
  expect(await certainFailures(body, options)).toEqual([expect.stringMatching(text)]);
});

test.each([
  ['./sim', { in: ['sim'] }],
  ['./sim # intertie: ok'],
  ['./sim', { after: ['1'] }],
  ['cc -o new new.c && ./new'],
  ['tar xf tools.tar\n./new'],
  ['cat > new <<E\necho\nE\nchmod +x new; ./new'],
  ['{ echo date; } > new; ./new'],
  ['x=$(unpack); ./new'],
  ['build() { cc -o new new.c; }; build; ./new'],
  ['save() { echo date > "$1"; }; save new; ./new'],
  ['enter() { cd "$1"; }; enter data; ./absent'],
  ['source /opt/tool/unpack.sh; ./new'],
  ['source ./absent 2>/dev/null'],
  ['bash on-the-path'],
  ['python3 -u -c fit.py'],
  ['./absent || echo none'],
  ['! ./absent'],
  ['./absent || exit 0'],
  ['cd "$SOMEWHERE" && ./absent'],
  ['conda activate run-2', { tags: ['run-1'] }],
  ['./absent\nif [ $? != 0 ]; then echo none; fi'],
  ['[ -x ./absent ] && ./absent'],
  ['if [ -x ./absent ]; then ./absent; fi'],
  ['while false; do ./absent; done'],
  ['for i in $NONE; do ./absent; done'],
  ['unused() { ./absent; }'],
  ['[ -n "$1" ] || exit 0; ./absent'],
  ['exec date; ./absent'],
  ['P=./absent; [ -z "$1" ] && P=./sim; $P', { in: ['sim'] }],
  ['P="./sim 3"; $P', { in: ['sim'] }],
  ['P=./sim; (P=./absent); echo | P=./absent; $P', { in: ['sim'] }],
  ['$BIN/absent'],
  [`\${PROG:-./absent}`],
  ['(cd data); ./sim', { in: ['sim', 'data'] }],
  ['cd run_$SLURM_ARRAY_TASK_ID; ./x', { in: ['run_{index}'] }],
  ['cd /opt/tool; ./absent'],
  ['mkdir -p out/a; prog > out/a/x 2>&1'],
  ['prog > out/x', { out: ['out/*'] }],
  ['make', { in: ['Makefile'] }],
  ['make fit', { in: ['fit.py'] }],
  ['make --version'],
  ['make -C /opt/x'],
  ['python3 -m json.tool'],
  ['srun prog --multi-prog; srun -J --pty prog; srun $OPTIONS -o x prog'],
  ['srun() { :; }; srun --pty bash'],
  ['module load gcc || true'],
  ['. /usr/local/conda/etc/profile.d/conda.sh; conda activate x'],
  ['module load gcc/9', { tags: ['gcc-9.4.0'] }],
  ['module load gcc/9', { tags: ['gcc'] }],
  ['module load python/3.11', { tags: ['python3'] }],
])('%s may work', async (body, options = {}) => {
  expect(await certainFailures(body, options)).toEqual([]);
});
