// Installs the workspace with the pinned pnpm, on a machine that has only Node and npm.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const STAMP = 'node_modules/.intertie-installed';
const inputs = ['pnpm-lock.yaml', ...readdirSync('patches').map((name) => `patches/${name}`)];
const wanted = createHash('sha256')
  .update(Buffer.concat(inputs.map((path) => readFileSync(path))))
  .digest('hex');

if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== wanted) {
  // For an install from git, npm has already laid out the root's dependencies in its own way.
  if (!existsSync('node_modules/.pnpm')) rmSync('node_modules', { recursive: true, force: true });
  // Nor may the settings of an outer `npm install --global` or `--omit=dev` reach this install.
  const outer = /^(npm_config_(global|prefix|location|omit|production|dry_run)|NODE_ENV)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !outer.test(name)));
  const { packageManager } = JSON.parse(readFileSync('package.json', 'utf8'));
  const install = ['install', '--frozen-lockfile', '--reporter=append-only', '--loglevel=warn'];
  console.error(`Installing the dependencies with ${packageManager}...`);
  // Its output goes to stderr, since `npm pack` prints its result on stdout.
  const { status } = spawnSync('npx', ['--yes', packageManager, ...install], {
    env,
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) {
    console.error('The install failed. Check that this machine can reach its npm registry.');
    process.exit(1);
  }
  writeFileSync(STAMP, wanted);
}
