import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LocalSystemFiles, SYSTEM_FILE_OPTIONS } from './system-files.ts';

const wordsOf = (shell) => execFileSync('/bin/sh', ['-c', `printf '%s\\n' ${shell}`], { encoding: 'utf8' });

test('tasks that start within one second share the very options that each would have found, and later ones look again', async () => {
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  const files = new LocalSystemFiles();
  await expect.poll(() => files.options()).not.toBe(SYSTEM_FILE_OPTIONS);
  expect(wordsOf(files.options())).toBe(wordsOf(SYSTEM_FILE_OPTIONS));
  now.mockReturnValue(1_000);
  expect(files.options()).toBe(SYSTEM_FILE_OPTIONS);
});
