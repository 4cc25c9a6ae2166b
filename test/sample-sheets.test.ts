import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
beforeAll(() => net.up([2, 2]));
afterAll(() => net.down());

const read = (...path) => readFileSync(join(...path), 'utf8');

test('each row runs at a partner with its own files and cells, and with nothing else of the sheet', async () => {
  const names = ['a b; touch x', '$(id)', "it's {index}", 'a*'];
  const rows = names.map((name, at) => `"${name}";Patient${at};00${at}\r\n`);
  const dir = scratch({
    'sheet.csv': `\uFEFFsample;patient;Größe, cm\r\n${rows.join(';;\r\n')}`,
    ...Object.fromEntries(names.map((name) => [`in/${name}_1.fq`, `${name}\n`])),
  });
  const script = `{ cat in/*; echo "$SIZE" {sample} '{sample}'; } > {sample}.txt; touch a-other.txt`;
  const options = ['--table', 'sheet.csv', '--in', 'in/{sample}_*.fq', '--out', '{sample}.txt'];
  await net.ok(
    ['run', '--sites', 'b', ...options, '--env', 'SIZE={Größe, cm}', '--', 'sh', '-c', script],
    dir,
  );

  expect(names.map((name) => read(dir, `${name}.txt`))).toEqual(
    names.map((name, at) => `${name}\n00${at} ${name} ${name}\n`),
  );
  expect(existsSync(join(dir, 'a-other.txt'))).toBe(false);
  const [{ id }] = await net.a.client.jobs();
  expect((await net.tasks(id))[1]).toMatchObject({ index: 2, site: 'b', row: { sample: '$(id)' } });
  expect(await net.ok(['status', id])).toMatch(/^2 +sample=\$\(id\) +succeeded +b/m);
  const trail = JSON.stringify(await net.json(['audit'], net.b));
  expect(trail).toContain('$(id)');
  expect(trail).not.toContain('Patient');
});

test('a script gets cells as arguments and variables, and a rerun keeps each task with its row', async () => {
  const dir = scratch({
    's.tsv': 'id\tdose\nA\t1,5\nB\tNA\n',
    'job.sh': `#!/bin/bash
#SBATCH --time 1
#INTERTIE --table s.tsv --env DOSE={dose} --needs gate
[ "$1" = A ] || [ -e ${net.gateDir}/mended ] || exit 1
echo "$SLURM_ARRAY_TASK_ID $1 $DOSE"`,
  });
  const id = (await net.ok(['submit', 'job.sh', '{id}'], dir)).trim();
  await net.ended(id);
  expect(await net.ok(['explain', id, '--task', '2'])).toMatch(`Task 2 (id=B) of job ${id}: failed`);
  net.open('mended');
  const rerun = (await net.ok(['rerun', id])).trim();
  expect(await net.ended(rerun)).toMatchObject([{ index: 2, row: { id: 'B', dose: 'NA' } }]);
  expect([await net.log(id, 1), await net.log(rerun, 2)]).toEqual(['1 A 1,5\n', '2 B NA\n']);
});

test('--after gives each row what an earlier job wrote for it', async () => {
  const dir = scratch({ 's.csv': 'id\nA\nB\n' });
  const first = await net.submit('--table s.csv', 'echo made {id} > {id}.txt; echo {id} > log', dir);
  const second = await net.submit(`--table s.csv --after ${first} --in {id}.txt`, 'cat *', dir);
  await net.ended(second);
  expect(await net.ok(['logs', second])).toBe('made A\nmade B\n');
  expect((await net.run(['fetch', first])).stderr).toMatch(
    'Tasks 1 (id=A) and 2 (id=B) wrote different files',
  );
});

test('absolute paths in cells are inputs if they lie beneath the directory, and can be carried otherwise', async () => {
  const [dir, far] = [scratch({ 'a.fq': 'a\n', '-b.fq': 'b\n' }), scratch({ x: 'x\n', y: 'y\n', z: 'z\n' })];
  writeFileSync(join(dir, 's.csv'), `r1,ref\n${dir}/a.fq,${far}/x\n${dir}/-b.fq,${far}/y\n`);
  const options = '--sites b --table s.csv --in {r1} --carry {ref}'.split(' ');
  await net.ok(['run', ...options, '--', 'sh', '-c', `{ cat {r1} {ref}; ls ${far}; } > {r1}.out`], dir);
  expect([read(dir, 'a.fq.out'), read(dir, '-b.fq.out')]).toEqual(['a\nx\nx\ny\n', 'b\ny\nx\ny\n']);
});

test('the file of --each is text in a shell too', async () => {
  const dir = scratch({ 'a b;id.txt': 'one\n', '$(id)*.txt': 'two\n' });
  const words = ['run', '--each', '*.txt', '--out', '{}.n', '--', 'sh', '-c', 'cat {} | tee "{}.n"'];
  expect(await net.ok(words, dir)).toBe('two\none\n');
  expect(read(dir, 'a b;id.txt.n')).toBe('one\n');
});

test('no glob, file of --each or cell sends a credential that the user did not name', async () => {
  const dir = scratch({ 's.csv': 'file\nid_rsa\n', id_rsa: 'secret' });
  expect(await net.ok(['run', '--in', '*', '--', 'ls'], dir)).toBe('s.csv\n');
  for (const options of ['--each id_*', '--table s.csv --in {file}']) {
    const run = (more) => net.run(`run ${options} ${more}-- ls`.split(' '), dir);
    expect((await run('')).stderr).toContain('A task needs "id_rsa", which is a credential');
    expect((await run('--in id_rsa ')).stdout).toBe('id_rsa\n');
  }
});

test.each([
  [['--in', '{id}.fq', '--', 'true'], 's.csv, line 3: The input "a*.fq" does not exist'],
  [
    ['--', 'sh', '-c', 'echo {id} > {group}.txt'],
    'line 3: This row and that on line 2 would both write "x.txt"',
  ],
])('%j is refused at submission', async (words, message) => {
  const dir = scratch({ 's.csv': 'id,group\nab,x\na*,x\n', 'ab.fq': '' });
  expect((await net.run(['submit', '--table', 's.csv', ...words], dir)).stderr).toContain(message);
});

test('the API refuses a cell that leads an output out of the directory', async () => {
  const taskInputs = [{ files: [], cells: [{ column: 'dir', text: '..' }] }];
  await expect(net.a.client.submit({ command: ['true'], outputs: ['{dir}/x'], taskInputs })).rejects.toThrow(
    'With the cells of task 0, the output "../x" leaves',
  );
});
