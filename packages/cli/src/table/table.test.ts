import { fillIn } from '@intertie/protocol';
import { expect, test } from 'vitest';
import { parseSheet } from './sheet.ts';
import { Table } from './table.ts';

const SHEET = 'ref,sample id,patient,r1\nhg,{index},Ada,./a*.fq\nhg,{ref},Bo,b.fq\n';

function tableOf(templates, text = SHEET) {
  const sheet = parseSheet(Buffer.from(text, 'latin1'), 's.csv', new Set());
  return new Table(sheet, { words: [], env: [], in: [], out: [], carry: [], ...templates });
}

test('a task has only the cells that the job names, and first one that tells the rows apart', () => {
  expect(tableOf({ words: ['{ref}', '{{patient}}'], in: ['{r1}'] }).rows[1].cells).toEqual([
    { column: 'r1', text: 'b.fq' },
    { column: 'ref', text: 'hg' },
  ]);
});

test.each([
  ['{sample id} {ref} {index}', '{index} hg 1'],
  ['{{ref}} {{patient}} {{print}} {{index}} {{{ref}}}', '{ref} {patient} {print} {index} {{ref}}'],
  ['{"a":{"b":{ref}}}', '{"a":{"b":hg}}'],
  ...['{print $1}', '{print NR}', `\${ref}`, '{a,b}', '{1..3}', 'x{2}', '{}', '{ echo; }', '{{"a": 1}}'].map(
    (text) => [text, text],
  ),
])('%j reaches the task as %j', (word, expected) => {
  const table = tableOf({ words: [word, '{ref}'] });
  expect(fillIn(table.template(word), 1, table.rows[0])).toBe(expected);
});

test.each([
  [
    { words: ['{R1}'] },
    SHEET,
    'no column "R1". Its columns are "ref", "sample id", "patient", "r1". To pass',
  ],
  [{ out: ['{sample name}'] }, SHEET, 'no column "sample name"'],
  [{ words: ['{index}'] }, SHEET, 'names no column'],
  [{ words: ['{index}'] }, 'index,a\n1,2\n', 'Rename the column'],
  [{ words: ['{a}'] }, 'a,b\n1,\xe9\n\xe9,2\n', 'line 3: The cell in a is not in UTF-8'],
  [{ words: ['{a}'] }, `a\n${'x'.repeat(9000)}\n`, 'line 2: The cells that the job uses are past a limit'],
  [{ in: ['{b}.fq'] }, 'a,b\n1,2\n3,\n', 'line 3: --in "{b}.fq" needs the cell in b, which is empty'],
  [{ in: ['{a}'] }, 'a\n/scratch/reads/a.fq\n', 'Give --carry in place of that --in'],
  [{ in: ['{a}'] }, `a\n${process.cwd()}-other/a.fq\n`, 'outside this directory'],
  [{ in: ['{a}'] }, `a\n${process.cwd()}/../a.fq\n`, 'through ".."'],
  [{ carry: ['{a}'] }, 'a\nreads/a.fq\n', 'Make it absolute, or use --in'],
  [{ in: ['{a}'] }, 'a\n.\n', 'names the whole directory'],
  [{ out: ['out/{a}'] }, 'a\n../../x\n', 'through ".."'],
])('%j is refused', (templates, text, message) => {
  expect(() => tableOf(templates, text)).toThrow(message);
});

test('a cell cannot lead what the command writes elsewhere', () => {
  const table = tableOf({ words: ['{a}', '{b}'] }, 'a,b\nx..y,../x\n');
  table.checkWritten(['out/{a}.txt']);
  expect(() => table.checkWritten(['out/{b}.txt'])).toThrow('line 2: The command writes a file named by {b}');
});

test('two rows that would write one file are refused', () => {
  const table = tableOf({ words: ['{ref}', '{r1}'] });
  table.checkOutputs(['{r1}.bam', '{ref}-{index}.bam', 'log']);
  expect(() => table.checkOutputs(['{ref}.bam'])).toThrow(
    'line 3: This row and that on line 2 would both write "hg.bam"',
  );
});
