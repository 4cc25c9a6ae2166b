import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { taskShellDirectoryOf } from '../../packages/common/src/os/task-shell.ts';

export const INTERTIE = [process.execPath, fileURLToPath(new URL('../../dist/intertie.js', import.meta.url))];

const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('INTERTIE_')),
);

const NO_LOGIN = { XDG_CONFIG_HOME: '/nonexistent' };

/** Starts the built command. `output` grows as it runs, and `done` resolves when it has ended. */
export function start(words, { cwd, env, input = '', under = [], command = INTERTIE } = {}) {
  const [program, ...rest] = [...under, ...command, ...words];
  const child = spawn(program, rest, { cwd, env: { ...cleanEnv, ...NO_LOGIN, ...env } });
  // With null it stays open, for the test to write to.
  child.stdin.on('error', () => undefined);
  if (input !== null) child.stdin.end(input);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  const done = new Promise((resolve) => child.on('close', (code) => resolve({ code, ...output })));
  return { child, output, done };
}

export function intertie(words, options) {
  return start(words, options).done;
}

/** A directory that lasts as long as the test, holding `files`. */
export function scratch(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'intertie-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  return dir;
}

/** The ids of the processes whose command line holds `text`, and of the lanes whose directory does. */
export function processesWith(text) {
  return readdirSync('/proc').filter((pid) => {
    try {
      if (!/^\d+$/.test(pid)) return false;
      return [readFileSync(`/proc/${pid}/cmdline`, 'utf8'), taskShellDirectoryOf(pid)].join().includes(text);
    } catch {
      return false;
    }
  });
}
