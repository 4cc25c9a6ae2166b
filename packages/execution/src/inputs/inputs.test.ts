import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashFile } from '@intertie/files';
import { expect, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { AttemptDir } from '../spool/attempt-dir.ts';
import { Inputs } from './inputs.ts';

// The launch is one that a first-release origin sends: it has no `exactOutputs`.
test.each([
  ['copied', 'bwrap --bind work /task', false],
  ['mounted by the first release', 'bwrap --ro-bind /site/files/cache-a/blob /task/in', true],
])('an input with other bytes after the run, which was %s', async (_name, wrapper, countsAsUnchanged) => {
  const dir = new AttemptDir(scratchDir());
  const [blob, input] = [join(dir.root, 'blob'), join(dir.path('work'), 'in')];
  mkdirSync(dir.path('work'));
  writeFileSync(blob, 'input');
  const entry = { path: 'in', executable: false, content: { hash: await hashFile(blob), bytes: 5 } };
  const launch = { inputs: [{ manifest: entry.content }], outputs: [] };
  const blobStore = { dir: '/site/files/cache-a' };
  const inputs = await Inputs.of(launch, blobStore, { read: () => ({ entries: [entry] }) });
  writeFileSync(dir.path('wrapper'), wrapper);
  writeFileSync(input, 'other');

  const { hasSameBytes } = await inputs.initialFiles(dir);
  expect(await hasSameBytes(entry, lstatSync(input, { bigint: true }))).toBe(countsAsUnchanged);
});
