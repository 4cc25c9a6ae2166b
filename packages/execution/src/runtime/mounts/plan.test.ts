import { posix } from 'node:path';
import { seededRandom } from '@intertie/core';
import { attempt } from 'es-toolkit';
import { describe, expect, test } from 'vitest';
import { fileInTree, PLAN_LIMITS, planFileSystem } from './plan.ts';

/** The spool is an object of paths. Each is 'file', 'directory' or '-> TARGET'. */
const lookupIn = (spool) => (source) => {
  const entry = spool[source];
  return entry?.startsWith('-> ') ? { kind: 'link', target: entry.slice(3) } : entry && { kind: entry };
};
const tree = (path, source) => ({ path, content: { kind: 'tree', source } });
const host = (path) => ({ path, content: { kind: 'host', source: path } });
const link = (path, target) => ({ path, content: { kind: 'link', target } });
const supplied = (path, kind) => ({ path, content: { kind } });
const flattened = (planned) => [planned, ...(planned.children ?? []).flatMap(flattened)];

function plan(placements, spool = {}) {
  const root = planFileSystem(placements, lookupIn({ file: 'file', dir: 'directory', ...spool }));
  return flattened(root).map(({ path, kind, source, target }) =>
    `${path} ${kind} ${source?.path ?? target ?? ''}`.trim(),
  );
}

describe('a plan', () => {
  test('makes the parents of a mount, and says where their other entries come from', () => {
    const placements = [tree('/usr/local/env', 'dir'), tree('/home/ada/x', 'file'), host('/usr')];
    expect(plan(placements)).toEqual([
      '/ directory',
      ...['/usr directory /usr', '/usr/local directory /usr/local', '/usr/local/env bind dir'],
      ...['/home directory', '/home/ada directory', '/home/ada/x bind file'],
    ]);
  });

  test.each([
    ['usr/lib', '/usr/lib/x'],
    ['/mnt', '/mnt/x'],
    ['../../../oldroot/etc', '/oldroot/etc/x'],
    ['.//a/../b/', '/b/x'],
  ])("follows a parent's link to %s within the task's view", (target, location) => {
    const [asMount, inTree] = [
      plan([tree('/lib', 'link'), tree('/lib/x', 'file')], { link: `-> ${target}` }),
      plan([tree('/', 'dir'), tree('/lib/x', 'file')], { 'dir/lib': `-> ${target}` }),
    ];
    for (const planned of [asMount, inTree]) expect(planned).toContain(`${location} bind file`);
  });

  test("replaces a link at the mount's own path, and a tree's file where a parent must be", () => {
    const spool = { 'dir/link': '-> /elsewhere', 'dir/file': 'file' };
    expect(plan([tree('/', 'dir'), tree('/link', 'file'), tree('/file/x', 'file')], spool)).toEqual([
      ...['/ directory dir', '/link bind file', '/file directory', '/file/x bind file'],
    ]);
  });

  test('shows the later of two things at one path', () => {
    expect(plan([host('/opt'), tree('/opt', 'dir')])).toEqual(['/ directory', '/opt bind dir']);
  });

  test('puts a reserved directory at its very path, whatever links the image has', () => {
    const placements = [tree('/', 'dir'), supplied('/own/libs', 'reserved')];
    expect(plan(placements, { 'dir/own': '-> /tmp' })).toEqual([
      '/ directory dir',
      '/own directory',
      '/own/libs reserved',
    ]);
  });

  const deep = (name) => `/${`${name}/`.repeat(PLAN_LIMITS.paths / 2)}x`;
  const detour = `${'x/../'.repeat(400)}.`;
  test.each([
    ['the sandbox itself uses "/proc/1/x"', [link('/a', '/proc/1'), tree('/a/x', 'file')]],
    ['the sandbox itself uses "/tmp"', [link('/a', '/'), tree('/a/tmp', 'dir')]],
    ['its links form a loop', [link('/a', 'b'), link('/b', 'a'), tree('/a/x', 'file')]],
    ['it must be a directory, and not a file', [tree('/a', 'file'), tree('/a/x', 'file')]],
    ['it must be a directory, and not a link', [link('/', '/a')]],
    ['another mount changes where', [link('/a', '/b/c/d'), tree('/a/x', 'file'), link('/b/c/d', '/e')]],
    ['its files are missing', [tree('/a', 'evicted')]],
    ['more than 2000 paths', [tree(deep('a'), 'file'), tree(deep('b'), 'file')]],
    ['its links make it too long', [link('/a', `${'b'.repeat(200)}/`.repeat(16)), tree('/a/x', 'file')]],
    ['too many links', [link('/a', detour), ...Array(4).fill(tree(`${'/a'.repeat(39)}/x`, 'file'))]],
  ])('is refused if %s', (reason, placements) => {
    expect(() => plan([supplied('/proc', 'reserved'), supplied('/tmp', 'writable'), ...placements])).toThrow(
      reason,
    );
  });

  test('never reads through a link, and has nothing beneath one, whatever the trees hold', () => {
    const random = seededRandom(1);
    const pick = (choices) => choices[random.below(choices.length)];
    const path = (names) => Array.from({ length: pick([1, 2, 3]) }, () => pick(names)).join('/');
    const fill = (spool, source) => {
      const target = `-> ${pick(['', '/'])}${path(['a', 'b', '..'])}`;
      spool[source] = pick(source.length > 5 ? ['file', target] : ['directory', 'directory', 'file', target]);
      if (spool[source] === 'directory') for (const name of ['a', 'b']) fill(spool, `${source}/${name}`);
    };
    let planned = 0;
    for (let round = 0; round < 500; round++) {
      const spool = {};
      for (const source of ['0', '1', '2']) fill(spool, source);
      const placements = ['0', '1', '2'].map((source) => tree(`/${path(['a', 'b'])}`, source));
      const read = [];
      const lookup = (source) => read.push(source) && lookupIn(spool)(source);
      const [, root] = attempt(() => planFileSystem(placements, lookup));
      expect(
        read.filter((source) => source.includes('/') && spool[posix.dirname(source)] !== 'directory'),
      ).toEqual([]);
      if (!root) continue;
      planned++;
      const all = flattened(root);
      const links = all.filter(({ kind }) => kind === 'link');
      expect(all.filter(({ path }) => links.some((each) => path.startsWith(`${each.path}/`)))).toEqual([]);
      expect(
        all.filter(({ source }) => source && !['file', 'directory'].includes(spool[source.path])),
      ).toEqual([]);
    }
    expect(planned).toBeGreaterThan(200);
  });
});

test('a file of a tree is found through its links, and never outside it', () => {
  const spool = {
    t: 'directory',
    't/in': '-> /file',
    't/out': '-> ../secret',
    't/file': 'file',
    secret: 'file',
  };
  expect(['/in', '/out', '/'].map((path) => fileInTree('t', path, lookupIn(spool)))).toEqual([
    't/file',
    undefined,
    undefined,
  ]);
});
