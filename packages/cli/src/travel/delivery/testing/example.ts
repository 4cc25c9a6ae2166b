// A user's directory, a copy's result for it, and a Slurm job that delivers that result with the real shell scripts.
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { stampOf } from '../../../files/file-version.ts';
import { privateDirectory, TravelState } from '../../state/travel-state.ts';
import { claimLines } from '../claim-lines.ts';
import { offer, settle } from './agent-process.ts';
import { MockSlurm } from './mock-slurm.ts';

export const ODD_NAME = "-it's a\n$name *";
export const [STARTED_US, ENDED_US] = [2e15, 2e15 + 60e6];
export const LOG = 'the copy printed this\n';

/** Each path with its type, mode and content. */
export function treeOf(root) {
  const describe = (path) => {
    const stats = fs.lstatSync(path);
    if (stats.isSymbolicLink()) return `-> ${fs.readlinkSync(path)}`;
    return `${(stats.mode & 0o777).toString(8)} ${stats.isFile() ? fs.readFileSync(path, 'utf8') : '/'}`;
  };
  const paths = execFileSync('find', [root, '-mindepth', '1', '-printf', '%P\\0'], {
    encoding: 'utf8',
  }).split('\0');
  return Object.fromEntries(paths.filter(Boolean).map((path) => [path, describe(join(root, path))]));
}

export class Example {
  contents = {};

  /** With `elsewhere`, the user's directory is on another file system than the user's state. */
  constructor({ elsewhere = false } = {}) {
    const roots = [tmpdir(), elsewhere ? '/dev/shm' : tmpdir()].map((dir) =>
      fs.realpathSync(fs.mkdtempSync(join(dir, 'delivery-'))),
    );
    onTestFinished(() => execFileSync('sh', ['-c', 'chmod -R u+rwx "$@"; rm -rf "$@"', 'sh', ...roots]));
    [this.dir, this.work] = roots;
    this.state = new TravelState('test', join(this.dir, 'state'));
    privateDirectory(this.state.submissionDir('s'));
    this.slurm = new MockSlurm(join(this.dir, 'slurm'));
    this.slurm.submit('1');
    vi.stubEnv('PATH', `${this.slurm.bin}:/usr/bin:/bin`);
    const script = `echo "$SLURM_MEM_PER_NODE \${_intertie_restarts-$SLURM_RESTART_COUNT}" >>'${this.dir}/ran'`;
    fs.writeFileSync(join(this.dir, 'wrapper'), `${claimLines(this.state, 's')}${script}\n`);
  }

  at = (path) => join(this.work, path);

  sh(script) {
    return execFileSync('sh', ['-ec', `umask 022; ${script}`], { cwd: this.work, encoding: 'utf8' });
  }

  blob(text) {
    const hash = createHash('sha256').update(text).digest('hex');
    this.contents[hash] = text;
    return { hash, bytes: Buffer.byteLength(text) };
  }

  file(path, text, more = {}) {
    return {
      kind: 'file',
      path: this.at(path),
      content: this.blob(text),
      mode: 0o644,
      mtimeUs: ENDED_US,
      ...more,
    };
  }

  directory(path, more = {}) {
    return { kind: 'directory', path: this.at(path), mtimeUs: ENDED_US, ...more };
  }

  unchanged(path) {
    return {
      kind: 'unchanged',
      path: this.at(path),
      version: stampOf(fs.lstatSync(this.at(path), { bigint: true })),
    };
  }

  /** Fills the directory, and returns a copy that makes every kind of change, with the tree that must come of it. */
  everyChange() {
    this.sh(
      `mkdir data tmp out; echo in >data/in; echo old >result; echo t >tmp/t; echo f >was-file; echo x >tool`,
    );
    const changes = [
      { kind: 'removal', path: this.at('tmp') },
      { kind: 'removal', path: this.at('was-file') },
      this.directory('was-file'),
      this.directory('new', { mode: 0o555 }),
      this.file('new/.hidden', 'same'),
      this.file(`out/${ODD_NAME}`, 'same', { mode: 0o600 }),
      this.file('result', 'new', { isRewritten: true }),
      this.file('rows', 'row\n', { isAppended: true }),
      { kind: 'link', path: this.at('out/latest'), target: '../result', mtimeUs: ENDED_US },
      { kind: 'hard-link', path: this.at('out/in'), target: this.at('data/in') },
      { kind: 'attributes', path: this.at('tool'), mode: 0o755, mtimeUs: ENDED_US },
    ];
    const preconditions = [
      ...['data/in', 'result', 'tmp/t', 'was-file', 'tool'].map((path) => this.unchanged(path)),
      { kind: 'names', path: this.at('tmp'), names: ['t'] },
    ];
    const after = {
      data: '755 /',
      'data/in': '644 in\n',
      new: '555 /',
      'new/.hidden': '644 same',
      out: '755 /',
      [`out/${ODD_NAME}`]: '600 same',
      'out/in': '644 in\n',
      'out/latest': '-> ../result',
      result: '644 new',
      rows: '644 row\n',
      tool: '755 x\n',
      'was-file': '755 /',
    };
    return { changes, preconditions, before: treeOf(this.work), after };
  }

  request({ changes, preconditions = [] }, taskId = '1') {
    const copy = {
      changes,
      preconditions,
      logs: { stdout: this.blob(LOG) },
      startedUs: STARTED_US,
      endedUs: ENDED_US,
    };
    const rules = { allowed: [{ path: this.work, except: [] }] };
    return { userDir: this.state.userDir, taskId, contents: this.contents, copy, rules };
  }

  offer(copy, taskId = '1') {
    return offer(this.request(copy, taskId));
  }

  settle(taskId = '1') {
    return settle({ userDir: this.state.userDir, taskId });
  }

  /** Starts the job as Slurm would with --open-mode=append, and records its end unless it was requeued. */
  async runJob(id = '1', shell = '/bin/sh') {
    const { slurm } = this;
    slurm.set(id, { JobState: 'RUNNING' });
    const restarts = slurm.get(id, 'Restarts');
    const env = {
      SLURM_JOB_ID: id,
      SLURM_RESTART_COUNT: restarts,
      SLURM_MEM_PER_NODE: slurm.get(id, 'MinMemoryNode'),
    };
    const log = fs.openSync(join(this.dir, `log-${id}`), 'a');
    const job = spawn(shell, [join(this.dir, 'wrapper')], {
      env,
      detached: true,
      stdio: ['ignore', log, log],
    });
    fs.closeSync(log);
    const isRequeued = () => slurm.get(id, 'Restarts') !== restarts;
    const notice = setInterval(() => {
      if (!isRequeued()) return;
      clearInterval(notice);
      fs.appendFileSync(join(this.dir, `log-${id}`), '*** JOB 1 CANCELLED DUE TO JOB REQUEUE ***\n');
    }, 10);
    const [code] = await once(job, 'exit');
    clearInterval(notice);
    if (!isRequeued()) slurm.set(id, { JobState: code === 0 ? 'COMPLETED' : 'FAILED' });
    return slurm.get(id, 'JobState');
  }

  #read(name) {
    return fs.existsSync(join(this.dir, name)) ? fs.readFileSync(join(this.dir, name), 'utf8') : '';
  }

  log = (id = '1') => this.#read(`log-${id}`);

  /** A line for each run of the script, with the memory and the restart count that it saw. */
  runs = () => this.#read('ran');

  /** The contents of the files that are kept or staged. */
  held() {
    const dir = join(this.state.userDir, 'replaced');
    const holders = fs.existsSync(dir) ? fs.readdirSync(dir).map((name) => `${join(dir, name)}/`) : [];
    const files = holders.filter(fs.existsSync).flatMap((holder) => Object.values(treeOf(holder)));
    return files.filter((text) => !text.endsWith('/')).sort();
  }
}
