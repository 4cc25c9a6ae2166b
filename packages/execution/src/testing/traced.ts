import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { quoted } from '@intertie/common';
import { onTestFinished } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { killProcessTree } from '../local/runner/process-table.ts';
import { guestFilter } from '../runtime/seccomp.ts';
import { SYSTEM_FILE_OPTIONS, systemDirs } from '../runtime/system-files.ts';
import { MARK_TASK_BEGINS, TASK_PATH } from '../scripts/command.ts';
import { AttemptDir } from '../spool/attempt-dir.ts';
import { LogReducer } from '../tracing/log-reducer.ts';
import { readTrace } from '../tracing/read-trace.ts';
import { prepareTracer } from '../tracing/tracer-script.ts';

export const UNSENT = { unsentBytes: 100 };
export const UNLISTED = { unlisted: true };

/** Writes files at `source`, and returns their tree. Each is a text, `{}` for a directory, a link, UNSENT or UNLISTED. */
function writeTree(path, source, files) {
  const entries = new Map();
  const add = (name, thing) => {
    if (name !== '.' && !entries.has(dirname(name))) add(dirname(name), {});
    const at = join(source, name);
    const isText = typeof thing === 'string';
    if (isText || thing.unsentBytes) writeFileSync(at, isText ? thing : '', { mode: 0o755 });
    else if (thing.link) symlinkSync(thing.link, at);
    else mkdirSync(at);
    if (thing.unsentBytes) truncateSync(at, thing.unsentBytes);
    entries.set(name, { path: join('root', name), ...(isText ? { content: {} } : thing) });
  };
  add('.', {});
  for (const [name, thing] of Object.entries(files)) add(name, thing);
  return { path, entries: [...entries.values()] };
}

/**
 * Starts a bash script under real strace and bubblewrap, with `files` in its writable directory /w and `data` in the
 * read-only /data. Its /etc/resolv.conf is missing and its network is its own, so it reaches nothing.
 */
export async function startTraced(script, files = {}, data = {}, { isDiskFull = false } = {}) {
  const dir = new AttemptDir(scratchDir());
  const at = (name) => join(dir.root, name);
  const trees = [writeTree('/w', at('w'), files), writeTree('/data', at('data'), data)];
  mkdirSync(at('tmp'));
  if (isDiskFull) symlinkSync('/dev/full', dir.path('trace-log'));
  writeFileSync(at('filter'), guestFilter({ limitsSysv: true, isTraced: true }));
  writeFileSync(at('hosts'), '127.0.0.1 localhost\n::1 localhost\n');
  const options = [
    ...['--unshare-all', '--as-pid-1', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
    ...['--uid', '1234', '--gid', '1234', '--proc', '/proc', '--dev', '/dev', '--seccomp', '6'],
    ...systemDirs().flatMap(({ path, target }) =>
      target ? ['--symlink', target, path] : ['--ro-bind', path, path],
    ),
    ...['--ro-bind', '/usr/share', '/.intertie/original/0/usr/share', '--ro-bind', at('hosts'), '/etc/hosts'],
    ...['--bind', at('w'), '/w', '--ro-bind', at('data'), '/data', '--bind', at('tmp'), '/tmp'],
  ];
  const inside = `cd /w; trap : TERM; [ -e own-before ]; (${MARK_TASK_BEGINS}; exec bash -c "$0"); code=$?; cat own-after 2>/dev/null; exit $code`;
  const launcher = `exec ${await prepareTracer(dir, trees)} bwrap ${quoted(...options)} ${SYSTEM_FILE_OPTIONS} --remount-ro / sh -c ${quoted(inside, script)} 6<filter`;
  const env = {
    PATH: TASK_PATH,
    HOME: '/tmp',
    LANG: 'C.UTF-8',
  };
  const child = spawn('/bin/sh', ['-c', launcher], {
    cwd: dir.root,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  onTestFinished(() => killProcessTree(child.pid));
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output))
    child[name].on('data', (text) => {
      output[name] += text;
    });
  const ended = once(child, 'close').then(async ([code]) => {
    let problem = '';
    const trace = await readTrace(dir, trees, (text) => {
      problem = text;
    });
    const log = () => gunzipSync(readFileSync(dir.path('trace-log'))).toString();
    return { ...trace, ...output, code, problem, log, dir, trees };
  });
  return { pid: child.pid, dir, output, ended };
}

export async function traced(script, files, data) {
  return (await startTraced(script, files, data)).ended;
}

/** What the same run would have given with a strace before 5.15, which never prints a working directory. */
export function withOldStrace({ log, trees }) {
  const reducer = new LogReducer(trees);
  reducer.write(
    log()
      .replaceAll(/AT_FDCWD<[^>]*>/g, 'AT_FDCWD')
      .replaceAll('>(deleted)', ' (deleted)>'),
  );
  return reducer.finish(true);
}

/** The accesses beneath /w and /data, as lines such as "read /w/a". */
export function ownAccesses({ accesses }) {
  const lines = accesses
    .filter(({ path }) => /^\/(w|data)\//.test(path))
    .map(({ kind, path }) => `${kind} ${path}`);
  return [...new Set(lines)];
}
