// Bundles the command and its parts into dist/. Only `level`, which is native, stays outside.
import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { type BuildResult, build, type Plugin } from 'esbuild';
import { INSTALLED_SBATCH } from '../../packages/cli/src/travel/submission/installed-sbatch.ts';
import { bundledPackages } from './bundled-packages.ts';
import { buildDashboard, FONT_FILE } from './dashboard.ts';
import { noticesOf } from './notices.ts';
import { sbomOf } from './sbom.ts';

process.chdir(fileURLToPath(new URL('../..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

// Bundled CommonJS libraries still call `require` for Node's own modules.
const REQUIRE =
  "import { createRequire as __createRequire } from 'node:module';\nconst require = __createRequire(import.meta.url);";

// Separate bundles share no code, so a command that only talks to a daemon loads little.
const loadedOnDemand: Plugin = {
  name: 'loaded-on-demand',
  setup: ({ onResolve }) =>
    onResolve(
      { filter: /^@intertie\/|^\.\/program\.ts$|\/(fault-injection|undici|run-sbatch|explain-slurm)\.ts$/ },
      ({ kind, path }) =>
        kind === 'dynamic-import' ? { path: `./${parse(path).name}.js`, external: true } : undefined,
    ),
};

function bundle(name: string, entry: string, firstLine = ''): Promise<BuildResult<{ metafile: true }>> {
  return build({
    entryPoints: [entry],
    outfile: `dist/${name}.js`,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    external: ['level'],
    // V8 keeps a bundle's text, at two bytes a character if one comment needs that. Names stay, for stack traces.
    ...(['daemon', 'program'].includes(name) && {
      minifyWhitespace: true,
      legalComments: 'external',
      lineLimit: 200,
    }),
    plugins: [loadedOnDemand],
    banner: { js: firstLine + REQUIRE },
    metafile: true,
    logLevel: 'warning',
  });
}

const [, ...bundles] = await Promise.all([
  promisify(execFile)('node_modules/.bin/tsc', ['-p', 'packages/api/tsconfig.library.json']),
  bundle('library', 'packages/api/src/library.ts'),
  bundle('intertie', 'packages/cli/src/main.ts', '#!/usr/bin/env node\n'),
  bundle('program', 'packages/cli/src/program.ts'),
  bundle('run-sbatch', 'packages/cli/src/commands/run-sbatch.ts'),
  bundle('explain-slurm', 'packages/cli/src/commands/explain-slurm.ts'),
  bundle('daemon', 'packages/daemon/src/index.ts'),
  bundle('sim-harness', 'packages/sim-harness/src/index.ts'),
  bundle('fault-injection', 'packages/cli/src/testnet/fault-injection.ts'),
  bundle('undici', 'packages/cli/src/images/registry/undici.ts'),
  bundle('conformance', 'packages/conformance/src/index.ts'),
  bundle('sim-worker', 'packages/cli/src/sim/worker.ts'),
  bundle('runner', 'packages/execution/src/local/runner/main.ts'),
  bundle('agent', 'packages/cli/src/travel/agent/main.ts'),
  buildDashboard('dist/dashboard'),
]);
chmodSync('dist/intertie.js', 0o755);
mkdirSync('dist/bin');
writeFileSync('dist/bin/sbatch', INSTALLED_SBATCH, { mode: 0o755 });

const outputs = bundles.flatMap(({ metafile }) => Object.values(metafile.outputs));
const packages = bundledPackages([FONT_FILE, ...outputs.flatMap(({ inputs }) => Object.keys(inputs))]);
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesOf(packages));
writeFileSync('dist/sbom.cdx.json', `${JSON.stringify(sbomOf(packages), null, 2)}\n`);
