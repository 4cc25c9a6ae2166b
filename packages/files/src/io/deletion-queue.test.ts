import { chmodSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../testing/scratch.ts';
import { DeletionQueue } from './deletion-queue.ts';

test('any number of directories is removed whatever their modes, and the targets of their links are kept', async () => {
  const root = scratchDir();
  mkdirSync(join(root, 'kept'));
  writeFileSync(join(root, 'kept/file'), '');
  const failures = [];
  const queue = new DeletionQueue((error) => failures.push(error));

  for (const count of [300, 1]) {
    for (let number = 0; number < count; number++) {
      const dir = join(root, `-${number} *`);
      mkdirSync(join(dir, 'locked'), { recursive: true });
      symlinkSync(join(root, 'kept'), join(dir, 'locked/link'));
      chmodSync(join(dir, 'locked'), 0);
      queue.add(dir);
    }
    await expect.poll(() => readdirSync(root)).toEqual(['kept']);
  }
  expect([readdirSync(join(root, 'kept')), failures]).toEqual([['file'], []]);
});
