import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../../../../files/src/testing/scratch.ts';
import { AttemptDir, TASKS_DIR } from '../../spool/attempt-dir.ts';
import { Layouts } from './layouts.ts';

function spool() {
  const dir = scratchDir();
  const source = join(dir, 'tree');
  mkdirSync(source);
  const assign = (layouts, key) => {
    const attempt = new AttemptDir(join(dir, TASKS_DIR, key));
    mkdirSync(attempt.root, { recursive: true });
    const layout = layouts.assign(attempt, { mounts: [{ path: '/data', source }], tagPaths: [] });
    return { layoutDir: layout.dir, remove: () => rmSync(attempt.root, { recursive: true }) };
  };
  return { source, assign, open: () => new Layouts(dir, [dir]) };
}

test('a layout serves later tasks until its tree is evicted', async () => {
  const { source, assign, open } = spool();
  const layouts = open();
  const first = assign(layouts, 'first');
  first.remove();
  await layouts.sweep();
  const second = assign(layouts, 'second');
  expect([second.layoutDir, existsSync(first.layoutDir)]).toEqual([first.layoutDir, true]);
  second.remove();
  rmSync(source, { recursive: true });
  await layouts.sweep();
  expect(existsSync(first.layoutDir)).toBe(false);
});

test("an earlier daemon's layout stays for as long as its attempt does", async () => {
  const { assign, open } = spool();
  const { layoutDir, remove } = assign(open(), 'running');
  const layouts = open();
  await layouts.sweep();
  expect(existsSync(layoutDir)).toBe(true);
  remove();
  await layouts.sweep();
  expect(existsSync(layoutDir)).toBe(false);
});
