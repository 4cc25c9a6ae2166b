import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashFile } from '@intertie/files';
import { expect, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { AttemptDir } from '../spool/attempt-dir.ts';
import { Inputs } from './inputs.ts';

// The launch is one that a first-release origin sends: it has no `exactOutputs`.
test.each([
  ['copied by this release', true, true, false],
  ['placed by the first release, unconfined', false, false, false],
  ['mounted by the first release, so that only its mount point is left', false, true, true],
])('an input with other bytes after the run, %s', async (_name, isPlaced, isIsolated, countsAsUnchanged) => {
  const dir = new AttemptDir(scratchDir());
  const [blob, input] = [join(dir.root, 'blob'), join(dir.path('work'), 'in')];
  mkdirSync(dir.path('work'));
  writeFileSync(blob, 'input');
  const entry = { path: 'in', executable: false, content: { hash: await hashFile(blob), bytes: 5 } };
  const launch = { inputs: [{ manifest: entry.content }], outputs: [] };
  const inputs = await Inputs.of(launch, { pathOf: () => blob }, { read: () => ({ entries: [entry] }) });
  if (isPlaced) await inputs.place(dir, undefined, { admit: (_sizes, copy) => copy(false) });
  writeFileSync(input, 'other');

  const { hasSameBytes } = await inputs.initialFiles(dir, isIsolated);
  expect(await hasSameBytes(entry, lstatSync(input, { bigint: true }))).toBe(countsAsUnchanged);
});
