import { expect, test } from 'vitest';
import { tagsSection } from './tags-config.ts';

const kept = { paths: ['/opt/gcc', '/opt/apps/matlab'], partners: ['a', 'b'] };

test.each([
  [{ 'r/4.3': { default: true }, 'r/4.4': { default: true } }, 'second default, beside r/4.3'],
  [
    { kept, apps: { paths: ['/opt/apps/'] } },
    'cannot keep /opt/apps/matlab from partners, since the tag apps',
  ],
  [{ kept, alias: { ...kept, partners: ['a', 'b', 'c'] } }, 'since the tag alias shows it'],
  [{ kept: { paths: ['/usr/local/MATLAB'], partners: [] } }, "every task sees the system's directories"],
  [{ kept, gcc: { paths: ['/opt/gcc', '/opt/apps/mat'] } }, undefined],
  [{ kept, apps: { paths: ['/opt/apps'], partners: ['B', 'a'] } }, undefined],
])('%j: %s', (tags, problem) => {
  const messages = tagsSection.safeParse(tags).error?.issues.map(({ message }) => message) ?? [];
  expect(messages).toEqual(problem ? [expect.stringContaining(problem)] : []);
});
