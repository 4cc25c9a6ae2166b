import { escapeControls } from '@intertie/common';
import { expect, test } from 'vitest';
import { csvLines } from './csv.ts';
import { LogText } from './log-text.ts';

test('controls are shown as escapes, and the writing of any language is left alone', () => {
  expect(escapeControls('\x1b[2J\x9b\x7f\n\u202e\u2067\u200f\u061c\u2028')).toBe(
    String.raw`\u001b[2J\u009b\u007f\n\u202e\u2067\u200f\u061c\u2028`,
  );
  const writing = 'naïve 日本語 שלום می\u200cخواهم 👩\u200d🔬';
  expect(escapeControls(writing)).toBe(writing);
});

test('a log reads the same wherever it is cut', () => {
  const bytes = Buffer.concat([Buffer.from('é\tb\r\n1%\r2%\n\x1b]0;x\x07\u202e'), Buffer.from([0x9b, 0xe2])]);
  for (let cut = 0; cut <= bytes.length; cut++) {
    const log = new LogText();
    const shown = log.next(bytes.subarray(0, cut)) + log.next(bytes.subarray(cut)) + log.end();
    expect(shown).toBe('é\tb\n1%\n2%\n\\u001b]0;x\\u0007\\u202e\ufffd\ufffd');
  }
});

test.each([
  ['=1+1', "'=1+1"],
  ['+1', "'+1"],
  ['-1', "'-1"],
  ['@SUM(A1)', "'@SUM(A1)"],
  ['\t=1', '\\t=1'],
  ['a\n=1', 'a\\n=1'],
  ['a;=1', "a;'=1"],
  ['a,"b"', '"a,""b"""'],
  [1.5, '1.5'],
  [null, ''],
])('in CSV, %j is %s', (cell, written) => {
  expect(csvLines([['x', cell]])).toEqual([`x,${written}`]);
});
