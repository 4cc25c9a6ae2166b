import { expect, test } from 'vitest';
import { TakenOutputs } from './taken-outputs.ts';

const file = (path, hash = path) => ({ path, executable: false, content: { hash, bytes: 1 } });

/** The paths that all tasks get, and then those of each task. */
function selected(shared, byTask) {
  const outputs = new TakenOutputs();
  for (const id of ['A', 'B']) {
    const link = { path: `bam/${id}.bam`, executable: false, link: `../work/${id}` };
    outputs.add([link, file(`work/${id}`), file('log', id), file('ref')], { label: id }, 'site');
  }
  const selection = outputs.select({ shared, byTask });
  return [selection.shared, ...selection.byTask].map((each) =>
    each
      .map(({ entry }) => entry.path)
      .sort()
      .join(' '),
  );
}

test('a task that names its own outputs gets those, the targets of their links, and the shared ones that are named', () => {
  expect(selected(['ref'], [['**/A.b?m'], ['bam/B.*']])).toEqual([
    'ref',
    'bam/A.bam work/A',
    'bam/B.bam work/B',
  ]);
});

test('patterns that match only the files of the user select nothing, so both versions of a file are there to clash', () => {
  expect(selected(['run.py'], [['reads/A']])).toEqual(['bam/A.bam bam/B.bam log log ref work/A work/B', '']);
});

test('a file that differs between tasks is left out once other outputs are named', () => {
  expect(selected(['ref'], [])).toEqual(['bam/A.bam bam/B.bam ref work/A work/B']);
});
