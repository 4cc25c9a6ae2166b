import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { scratch } from './support/command.ts';

const fromRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

test.each([
  ['core', "import { x } from '@intertie/daemon';\nexport const y = x;", 'noRestrictedImports'],
  [
    'daemon',
    "import { x } from '@intertie/core/src/gateway.ts';\nexport const y = x;",
    'noRestrictedImports',
  ],
  ['daemon', "import { x } from '../../core/src/gateway.ts';\nexport const y = x;", 'noRestrictedImports'],
  ['conformance', "import { x } from '@intertie/core';\nexport const y = x;", 'noRestrictedImports'],
  ['core', "import { x } from 'libp2p';\nexport const y = x;", 'noRestrictedImports'],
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
