import { expect, test } from 'vitest';
import { withheldList } from './early-stop.ts';

test('a mount point that is unlisted stops no copy, since the tree on it hides it', () => {
  const unlisted = (path: string) => ({ path, executable: false, unlisted: true });
  const trees = [
    { path: '/apps', entries: [unlisted('root'), unlisted('root/modulefiles')] },
    { path: '/apps/modulefiles', entries: [{ path: 'root', executable: false }] },
  ];
  expect(withheldList(trees)).toBe('/apps/\n');
});
