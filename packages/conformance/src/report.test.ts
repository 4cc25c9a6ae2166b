import { expect, test } from 'vitest';
import { junitReport, textReport } from './report.ts';

const result = (id, verdict, detail) => ({
  id,
  level: 'MUST',
  title: 'do so',
  verdict,
  detail,
  durationMs: 250,
});

test('the text gives each verdict with its detail, and the totals', () => {
  expect(textReport([result('HOST-1', 'passed', null), result('HOST-2', 'failed', 'it did not')])).toEqual([
    'passed       HOST-1     MUST do so',
    'failed       HOST-2     MUST do so',
    '                        it did not',
    '',
    '1 passed, 1 failed, 0 not checked',
  ]);
});

test("a gateway's words stay text in the XML", () => {
  const xml = junitReport([
    result('HOST-2', 'failed', '"/><x>&\0\x1b\ud800\uffff😀'),
    result('FILE-1', 'not checked', 'busy'),
  ]);
  expect(xml).toContain('<failure message="&quot;/&gt;&lt;x&gt;&amp;    😀"/>');
  expect(xml).toContain('<skipped message="busy"/>');
  expect(xml).toContain('tests="2" failures="1" errors="0" skipped="1" time="0.5"');
});
