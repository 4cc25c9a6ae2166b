import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { lacksTracerIn, REPORT_TRACER, TRACER_CHECK } from './tracer-check.ts';

const run = (script, PATH) => execFileSync('/bin/sh', ['-c', script], { env: { PATH }, encoding: 'utf8' });

test('a machine with no strace says so', () => {
  expect(run(TRACER_CHECK, scratchDir())).toBe('strace is not installed\n');
});

test.runIf(inject('tracing'))('a node reports a strace that only warns, and not one that works', () => {
  const dir = scratchDir();
  writeFileSync(join(dir, 'strace'), '#!/bin/sh\necho seccomp is unavailable >&2', { mode: 0o755 });
  const paths = [`${dir}:${process.env.PATH}`, process.env.PATH];
  expect(paths.map((path) => lacksTracerIn(run(REPORT_TRACER, path)))).toEqual([true, false]);
});
