// Bundles the command and its parts into dist/. Only `level`, which is native, stays outside.
import { execFile } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { buildDashboard } from '../packages/dashboard/build.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

// Bundled CommonJS libraries still call `require` for Node's own modules.
const REQUIRE =
  "import { createRequire as __createRequire } from 'node:module';\nconst require = __createRequire(import.meta.url);";

// Separate bundles share no code, so a command that only talks to a daemon loads little.
const loadedOnDemand = {
  name: 'loaded-on-demand',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^@intertie\/|^\.\/program\.ts$/ }, ({ kind, path }) =>
      kind === 'dynamic-import' ? { path: `./${parse(path).name}.js`, external: true } : undefined,
    ),
};

function bundle(name, entry, firstLine = '') {
  return build({
    entryPoints: [entry],
    outfile: `dist/${name}.js`,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    external: ['level'],
    // V8 keeps a bundle's text, at two bytes a character if one comment needs that. Names stay, for stack traces.
    ...(name === 'daemon' && { minifyWhitespace: true, legalComments: 'external', lineLimit: 200 }),
    plugins: [loadedOnDemand],
    banner: { js: firstLine + REQUIRE },
    logLevel: 'warning',
  });
}

function declareLibraryTypes() {
  return promisify(execFile)('node_modules/.bin/tsc', ['-p', 'packages/api/tsconfig.library.json']);
}

await Promise.all([
  bundle('library', 'packages/api/src/library.ts'),
  declareLibraryTypes(),
  bundle('intertie', 'packages/cli/src/main.ts', '#!/usr/bin/env node\n'),
  bundle('program', 'packages/cli/src/program.ts'),
  bundle('daemon', 'packages/daemon/src/index.ts'),
  bundle('sim-harness', 'packages/sim-harness/src/index.ts'),
  bundle('conformance', 'packages/conformance/src/index.ts'),
  bundle('sim-worker', 'packages/cli/src/sim/worker.ts'),
  bundle('runner', 'packages/execution/src/local/runner/main.ts'),
  buildDashboard('dist/dashboard'),
]);
chmodSync('dist/intertie.js', 0o755);
