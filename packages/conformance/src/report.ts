import { groupOf } from './requirements.ts';
import type { Result } from './run.ts';

const VERDICTS = ['passed', 'failed', 'not checked'] as const;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

function count(results: readonly Result[], verdict: Result['verdict']): number {
  return results.filter((result) => result.verdict === verdict).length;
}

/** Details quote the gateway, so whoever prints these must escape control characters. */
export function textReport(results: readonly Result[]): string[] {
  const lines = results.flatMap(({ id, level, title, verdict, detail }) => [
    `${verdict.padEnd(11)}  ${id.padEnd(9)}  ${level} ${title}`,
    ...(detail === null ? [] : [`${''.padEnd(24)}${detail}`]),
  ]);
  return [...lines, '', VERDICTS.map((verdict) => `${count(results, verdict)} ${verdict}`).join(', ')];
}

/** XML cannot hold most control characters, lone surrogates or non-characters, even as references. */
function attributes(values: Record<string, string | number>): string {
  const escaped = (text: string): string =>
    text.replace(
      /[&<>"\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/gu,
      (character) => ENTITIES[character] ?? ' ',
    );
  return Object.entries(values)
    .map(([name, value]) => `${name}="${escaped(String(value))}"`)
    .join(' ');
}

function testCase({ id, level, title, verdict, detail, durationMs }: Result): string {
  const head = `    <testcase ${attributes({ classname: groupOf(id), name: `${id} ${level} ${title}`, time: durationMs / 1000 })}`;
  if (verdict === 'passed') return `${head}/>`;
  const element = verdict === 'failed' ? 'failure' : 'skipped';
  return `${head}>\n      <${element} ${attributes({ message: detail ?? '' })}/>\n    </testcase>`;
}

export function junitReport(results: readonly Result[]): string {
  const totals = attributes({
    name: 'intertie conformance',
    tests: results.length,
    failures: count(results, 'failed'),
    errors: 0,
    skipped: count(results, 'not checked'),
    time: results.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000,
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals}>`,
    ...results.map(testCase),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}
