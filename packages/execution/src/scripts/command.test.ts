import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { commandScript } from './command.ts';

// Without the mark, the site reports that it never started, and even --at-most-once runs it again.
test.each([
  ['/dev/null', 'ran\n'],
  ['/dev/full', ''],
])('a command runs only if the mark of its start can be written: %s', (mark, printed) => {
  const script = commandScript({
    ...{ workDir: '/', setup: [], launch: { command: ['echo', 'ran'], env: ['B=2'], needs: { cpus: 1 } } },
    ...{ tmpDir: '/nonexistent', scope: { kind: 'unconfined', attemptDir: '/nonexistent' } },
  });
  const { stdout } = spawnSync('sh', ['-c', `sh -c "$0" 3>>${mark}`, script], { encoding: 'utf8' });
  expect(stdout).toBe(printed);
});
