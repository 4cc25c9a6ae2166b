import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { scratch } from './support/command.ts';

const fromRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

test.each([
  ['core', "import { x } from 'node:fs';\nexport const y = x;", 'noNodejsModules'],
  ['core', 'export const y = Date.now();', 'noRestrictedGlobals'],
  ['core', 'export const y = Math.random();', 'The core is synchronous'],
  ['core', 'export const y = async (): Task => 1;', 'The core is synchronous'],
])('the linter keeps out of %s: %j', (name, source, rule) => {
  const rules = ['biome.json', 'scripts/lint/pure-core.grit', '.gitignore'].map((path) => [
    path,
    readFileSync(fromRoot(path)),
  ]);
  const cwd = scratch({ ...Object.fromEntries(rules), [`packages/${name}/src/planted.ts`]: source });
  const { status, stderr } = spawnSync(fromRoot('node_modules/.bin/biome'), ['lint', 'packages'], {
    cwd,
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([1, expect.stringContaining(rule)]);
});

test('the linter finds imports that cross packages or run up the layers', () => {
  const planted = {
    'core/src/up-a-package.ts': ['../../daemon/src/index.ts', 'imports-of-core'],
    'daemon/src/past-the-index.ts': ['../../core/src/gateway.ts', 'imports-of-daemon'],
    'conformance/src/not-independent.ts': ['../../core/src/index.ts', 'imports-of-conformance'],
    'core/src/jobs/up-a-layer.ts': ['../handoff/host.ts', 'layers-of-core'],
    'core/src/handoff/to-the-top.ts': ['../index.ts', 'layers-of-core'],
    'daemon/src/store/up-a-layer.ts': ['../http/server.ts', 'layers-of-daemon'],
    'daemon/src/new-folder/unlisted.ts': ['../http/server.ts', 'unlisted-folder-of-daemon'],
    'core/src/undeclared.ts': ['libp2p', 'unresolved'],
  };
  const files = { '.dependency-cruiser.mjs': readFileSync(fromRoot('.dependency-cruiser.mjs')) };
  for (const [path, [target]] of Object.entries(planted)) {
    files[`packages/${path}`] = `import type { X } from '${target}';\nexport type Y = X;`;
    if (target.startsWith('.')) files[join('packages', path, '..', target)] = 'export type X = 1;';
  }
  const { status, stdout } = spawnSync(fromRoot('node_modules/.bin/depcruise'), ['packages'], {
    cwd: scratch(files),
    encoding: 'utf8',
  });
  expect(status).toBe(Object.keys(planted).length);
  for (const [path, [, rule]] of Object.entries(planted))
    expect(stripVTControlCharacters(stdout)).toContain(`${rule}: packages/${path}`);
});
