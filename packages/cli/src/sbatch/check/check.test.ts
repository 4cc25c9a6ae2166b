import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkJob } from './check.ts';

const FILES =
  'fit.py data/1.txt data/2.txt some/1.txt reads/a_R1.fq ref/g.fa ref/g.fa.bwt results/1.txt run_1/x run_2/x';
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
  return checkJob(undefined, { words: ['job.sh'], isCommand: false }, {});
}

test.each([
  ['module load BWA/0.7.17 bio/samtools/1.9', ['--needs bwa', '--needs samtools']],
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
  ['scontrol show job', /cannot reach Slurm/],
])('%s needs a change to the script', async (body, text) => {
  const { findings, travels, linesToAdd } = await check(body);
  expect(findings).toMatchObject([{ kind: 'problem', line: 4, text: expect.stringMatching(text) }]);
  expect([travels, linesToAdd]).toEqual([false, []]);
});

test('an input cannot be written', async () => {
  const { findings } = await check('prog > data/$I.txt', ['#INTERTIE --in data']);
  expect(findings).toMatchObject([{ kind: 'problem', text: expect.stringMatching(/read-only/) }]);
});
