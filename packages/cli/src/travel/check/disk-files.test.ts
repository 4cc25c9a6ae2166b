import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { linkSync, mkdtempSync, realpathSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, inject, test } from 'vitest';
import { DiskFiles } from './disk-files.ts';

const dir = realpathSync(mkdtempSync(join(tmpdir(), 'disk-files-')));
afterAll(() => rmSync(dir, { recursive: true }));

function file(name: string, text: string): string {
  writeFileSync(join(dir, name), text);
  return join(dir, name);
}

test('describes entries without following links, and takes an impossible path for a missing one', () => {
  const data = file('data', 'abc');
  linkSync(data, join(dir, 'second'));
  symlinkSync('data', join(dir, 'link'));
  const home = new DiskFiles([]);
  expect(home.entryAt(data)).toMatchObject({ type: 'file', bytes: 3, isUsers: true, hasOtherNames: true });
  expect(home.entryAt(join(dir, 'link'))).toMatchObject({ type: 'link', link: 'data' });
  expect(home.listingOf(dir)?.get('link')).toBe('link');
  for (const name of ['none', 'data/x', 'n'.repeat(300)])
    expect(home.entryAt(join(dir, name))).toBeUndefined();
});

test('finds what the kernel opens to run a file', () => {
  const home = new DiskFiles([]);
  expect(home.interpreterOf(file('script', '#! /opt/r/bin/Rscript --vanilla\n'))).toBe('/opt/r/bin/Rscript');
  expect(home.interpreterOf(realpathSync('/bin/sh'))).toMatch(/\/ld-/);
  expect(home.interpreterOf(file('plain', 'echo\n'))).toBeUndefined();
});

test('compares a file with a hash', () => {
  const content = { hash: createHash('sha256').update('abc').digest('hex'), bytes: 3 };
  const home = new DiskFiles([]);
  expect(home.hasContent(file('same', 'abc'), content)).toBe(true);
  expect(home.hasContent(file('longer', 'abcde'), content)).toBe(false);
});

test.runIf(inject('acls'))('finds an ACL that a file does not have from its directory', () => {
  const paths = [file('line\nend', ''), file('with-acl', ''), join(dir, 'team')];
  const inherited = join(dir, 'team/file');
  const script = 'setfacl -m u:1:r with-acl; mkdir team; setfacl -d -m u:1:r team; touch team/file';
  execFileSync('sh', ['-ec', script], { cwd: dir });
  const inPlace = [inherited, ...paths].map((path) => ({ path, dir: dirname(path) }));
  expect(new DiskFiles([]).firstWithOwnRights(inPlace)).toBe(paths[1]);
  expect(new DiskFiles([]).firstWithOwnRights([{ path: inherited, dir }])).toBe(inherited);
});

test('credits a name to another job only if it changed while one ran', () => {
  const path = file('made', '');
  const { ctimeMs } = statSync(path);
  const running = new DiskFiles([{ fromMs: ctimeMs - 1, toMs: Number.POSITIVE_INFINITY }]);
  expect([path, join(dir, 'none')].map((each) => running.isFromOtherJob(each))).toEqual([true, false]);
  expect(new DiskFiles([{ fromMs: 0, toMs: ctimeMs - 1 }]).isFromOtherJob(path)).toBe(false);
});
