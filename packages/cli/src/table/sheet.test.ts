import { expect, test } from 'vitest';
import { parseSheet } from './sheet.ts';

function read(text, wanted = ['id']) {
  const { columns, rows } = parseSheet(Buffer.from(text), 's.csv', new Set(wanted));
  return [columns, ...rows.map(({ cells }) => cells)];
}

const TABLE = [
  ['id', 'Größe (cm)'],
  ['007', '1,5'],
  ['say "hi"', 'NA'],
];

test.each(
  Object.entries({
    Excel: '\uFEFFid,Größe (cm),,\r\n007,"1,5",,\r\n,,,\r\n"say ""hi""",NA,,\r\n,,,\r\n',
    'Excel with semicolons': 'sep=;\r\nid;Größe (cm)\r\n007;1,5\r\n"say ""hi""";NA',
    'Excel as Unicode text': Buffer.from('\uFEFFid\tGröße (cm)\r\n007\t1,5\r\nsay "hi"\tNA\r\n', 'utf16le'),
    'write.csv': '"","id","Größe (cm)"\n"1","007","1,5"\n"2","say ""hi""",NA\n',
    'write.csv2': '"";"id";"Größe (cm)"\n"1";"007";1,5\n"2";"say ""hi""";NA\n',
    'write.table': '"id" "Größe (cm)"\n"a" "007" "1,5"\n"b" "say \\"hi\\"" NA\n',
    'write.table with tabs and no quotes': 'id\tGröße (cm)\n1\t007\t1,5\n2\tsay "hi"\tNA\n',
    pandas: ',id,Größe (cm)\n0,007,"1,5"\n1,"say ""hi""",NA\n',
    'a person': `\n\nid, ${'Größe (cm)'.normalize('NFD')}\n007, "1,5"\n\n"say ""hi""", NA\n`,
  }),
)('a sheet as %s saves it', (_, text) => {
  expect(read(text)).toEqual(TABLE);
});

test.each([
  ['id\n1,5\na b\n', ['id'], [['id'], ['1,5'], ['a b']]],
  ['sample id\na b\n', ['sample id'], [['sample id'], ['a b']]],
  ['"id"\n"1" "a b"\n', ['id'], [['id'], ['a b']]],
  [
    'id n\n1 a 5\n',
    ['id'],
    [
      ['id', 'n'],
      ['a', '5'],
    ],
  ],
  [
    'id;kg, net\na;1,5\n',
    ['id'],
    [
      ['id', 'kg, net'],
      ['a', '1,5'],
    ],
  ],
  [
    'id,note\na," two\r\nlines"\nb,\n',
    ['id'],
    [
      ['id', 'note'],
      ['a', ' two\nlines'],
      ['b', ''],
    ],
  ],
])('%j is read for a job that names %j', (text, wanted, expected) => {
  expect(read(text, wanted)).toEqual(expected);
});

test('a long sheet keeps every row and its line', () => {
  const ids = Array.from({ length: 1500 }, (_, at) => `é\n${at}`);
  const { rows } = parseSheet(
    Buffer.from(`id,n\n${ids.map((id) => `"${id}",\n\n`).join('')}`),
    's.csv',
    new Set(),
  );
  expect(rows.map(({ line, cells }) => [line, cells[0]])).toEqual(ids.map((id, at) => [2 + 3 * at, id]));
});

test.each([
  ['PK\x03\x04\x14\0', 'save its sheet as "CSV UTF-8"'],
  ['id,n\n,\n', 'has no rows'],
  ['id,n\n"a\nb",1\n\nc\n', 'line 5: This row has 1 cell, and the header on line 1 names 2 columns'],
  ['id,dose\n1,1,5\n2,2,5\n', 'line 2: This row has 3 cells'],
  ['My samples, run 3\n\nid,n\na,1\n', 'line 3 has it. If that is the header, remove the lines above it'],
  [
    '[Header],\nDate,3\n[Data],\nid,n\na,1\n',
    'line 1: This line lacks a column that the job names, and line 4',
  ],
  ['id,n\na,1\n#b,2\n', 'line 3: This may be a comment'],
  ['id,n, id\na,1,b\n', 'line 1: Two columns are called "id"'],
  ['id,n\na,1\nid,n\n', 'line 3: This row repeats the header'],
  ['id,n\na,1\nb,"2\nc,3\n', 'line 3: A quotation mark'],
])('%j is refused', (text, message) => {
  expect(() => read(text)).toThrow(message);
});
