import { expect, test } from 'vitest';
import { readUserList } from './user-list.ts';

const read = (text, column) => readUserList(Buffer.from(text), 'list', column);

test.each([
  ['a list', 'alice\nbob'],
  ['a BOM, CRLF, blank lines and comments', '\uFEFF# staff, 2026\r\n alice \r\n\r\nbob\r\n'],
  ['UTF-16', Buffer.from('\uFEFFalice\r\nbob\r\n', 'utf16le')],
  ['one line', 'alice, bob\n'],
  ['a heading', 'Users\nalice\nbob\n'],
  ['empty columns', ',alice,\n,,\n,bob,\n'],
  ['full names beside accounts', 'Name,User name\n"Example, A.",alice\n"B.\nExample",bob\n'],
  ['a title and semicolons', 'Staff list;;\n;;\nName;Login;Room\nExample, A.;alice;1\nExample, B.;bob;2\n'],
  ['tabs and empty cells', '#\troom\tlogin\n1\t\talice\n2\t7\tbob\n'],
  ['a chosen heading', 'Kennung,user\nalice,1\nbob,2', 'kennung'],
  ['a chosen number', 'A. Example,alice\nB. Example,bob', '2'],
])('%s', (_, text, column = undefined) => {
  expect(read(text, column)).toEqual(['alice', 'bob']);
});

test('a name that looks like a heading hides none of those before it', () => {
  expect(read('alice\nuser\nbob')).toEqual(['alice', 'user', 'bob']);
});

test.each([
  ['\n\n', /holds no names/],
  ['user,room\n', /holds no names/],
  ['alice,physics\nbob,biology', /several columns.*--column/],
  ['user,room\nalice,1\n,2', /the row "2" has no name in column 1/],
  ['"alice\nbob', /quotation mark/],
  ['PK\x03\x04\0\0', /is not text. Save it as CSV/],
])('%j is refused', (text, message) => {
  expect(() => read(text)).toThrow(message);
});
