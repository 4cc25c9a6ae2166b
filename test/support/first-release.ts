import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const COMMIT = '6d4f4f5fbc6332af658187ae10137dd8c472bd8a';
const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
const CACHED = join(REPOSITORY, 'node_modules/.cache', `intertie-${COMMIT.slice(0, 7)}`);

/** The first release's command, in the form of `INTERTIE`. It exists once `buildFirstRelease` has resolved. */
export const FIRST_RELEASE = [process.execPath, join(CACHED, 'dist/intertie.js')];

/** For the hook that calls `buildFirstRelease`, which may have to download the dependencies. */
export const BUILD_TIMEOUT_MS = 600_000;

export function firstReleaseProblem() {
  const { status } = spawnSync('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: REPOSITORY });
  return status === 0 ? undefined : `git finds no commit ${COMMIT.slice(0, 7)} here (git fetch --unshallow)`;
}

/** Builds it from the repository's history, with its own lock file, unless an earlier run has. */
export async function buildFirstRelease() {
  if (existsSync(CACHED)) return;
  mkdirSync(dirname(CACHED), { recursive: true });
  const draft = mkdtempSync(`${CACHED}-`);
  const run = (program, words, cwd = draft) => promisify(execFile)(program, words, { cwd });
  try {
    await run('git', ['archive', '--output', join(draft, 'source.tar'), COMMIT], REPOSITORY);
    await run('tar', ['-xf', 'source.tar']);
    await run('npm', ['run', 'build']);
    // Another test file may have built it meanwhile.
    if (!existsSync(CACHED)) renameSync(draft, CACHED);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** The first release would not have written the empty section [travel], and refuses it. */
export function asFirstReleaseConfig(toml) {
  return toml.replace('\n[travel]\n', '\n');
}
