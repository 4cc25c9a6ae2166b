import { expect, test } from 'vitest';
import { systemTree } from './system-image.ts';

test("an image can be made of this machine's own root", () => {
  const { files, partialDirs } = systemTree('/', ['/usr', '/var', '/etc/ssl', '/etc/ld.so.conf']);
  const sources = files.map(({ source }) => source);
  expect(sources).toContain('/etc/ld.so.cache');
  expect(sources).not.toContain('/etc/passwd');
  expect(partialDirs).toEqual(expect.arrayContaining(['/', '/etc']));
});
