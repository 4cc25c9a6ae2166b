import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const filesIn = (dir) => readdirSync(join(ROOT, dir), { recursive: true }).map((name) => join(dir, name));
const PAGES = ['README.md', 'CHANGELOG.md', ...filesIn('docs').filter((path) => path.endsWith('.md'))];

const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link in the manual leads to a file and a heading that exist', () => {
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(PAGES.length);
  const isBroken = ({ target, anchor }) =>
    !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  expect(links.filter(isBroken)).toEqual([]);
});

test('the README links to every page', () => {
  expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`(${page}`))).toEqual([]);
});

test('every page that a message or a comment names exists', () => {
  const sources = readdirSync(join(ROOT, 'packages')).flatMap((name) => filesIn(`packages/${name}/src`));
  const named = sources
    .filter((path) => path.endsWith('.ts'))
    .flatMap((path) => read(path).match(/docs\/[\w/-]+\.md/g) ?? []);
  expect(named).not.toEqual([]);
  expect(named.filter((page) => !PAGES.includes(page))).toEqual([]);
});

test('every path that the architecture page names exists', () => {
  const paths = [...read('docs/architecture.md').matchAll(/`([a-z-]+)\/([\w./-]+)`/g)]
    .map(([, name, rest]) => `packages/${name}/src/${rest}`)
    .filter((path) => !path.startsWith('packages/packages/'));
  expect(paths).toContain('packages/core/src/gateway/driver.ts');
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});
