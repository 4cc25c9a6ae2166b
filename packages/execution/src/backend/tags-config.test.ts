import { mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tagsSection } from './tags-config.ts';

const kept = { paths: ['/opt/gcc', '/opt/apps/matlab'], partners: ['a', 'b'] };

const dir = mkdtempSync(join(tmpdir(), 'tags-'));
const [apps, matlab, linkToApps, linkToUsr] = ['apps', 'apps/matlab', 'a', 'u'].map((name) =>
  join(dir, name),
);
mkdirSync(matlab, { recursive: true });
symlinkSync(apps, linkToApps);
symlinkSync('/usr/share', linkToUsr);

test.each([
  [{ 'r/4.3': { default: true }, 'r/4.4': { default: true } }, 'second default, beside r/4.3'],
  [
    { kept, apps: { paths: ['/opt/apps/'] } },
    'cannot keep /opt/apps/matlab from partners, since the tag apps',
  ],
  [{ kept, alias: { ...kept, partners: ['a', 'b', 'c'] } }, 'since the tag alias shows it'],
  [{ kept: { paths: ['/usr/local/MATLAB'], partners: [] } }, "every task sees the system's directories"],
  [{ kept: { paths: [linkToUsr], partners: [] } }, 'cannot keep /usr/share from partners'],
  [{ kept: { paths: [matlab], partners: [] }, apps: { paths: [linkToApps] } }, 'since the tag apps'],
  [{ kept, one: { paths: ['/opt/gcc'] }, two: { paths: ['/opt/apps/matlab'] } }, 'since the tag one'],
  [{ kept, gcc: { paths: ['/opt/gcc', '/opt/apps/mat'] } }, undefined],
  [{ kept, apps: { paths: ['/opt/apps'], partners: ['B', 'a'] } }, undefined],
])('case %#', (tags, problem) => {
  const messages = tagsSection.safeParse(tags).error?.issues.map(({ message }) => message) ?? [];
  expect(messages).toEqual(problem ? [expect.stringContaining(problem)] : []);
});
