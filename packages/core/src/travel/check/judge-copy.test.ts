import type { Access, ManifestEntry, Trace } from '@intertie/protocol';
import { describe, expect, test } from 'vitest';
import type { TravelRules } from '../rules/travel-rules.ts';
import { SRUN_SIGN_DIR } from '../submission/slurm-use.ts';
import type { FinishedCopy } from './finished-copy.ts';
import { judgeCopy } from './judge-copy.ts';
import { finishedCopy, LOG, rulesOf, WORK_DIR } from './testing/copies.ts';
import { blobOf, type Described, ModelFiles } from './testing/model-files.ts';

type Files = Record<string, Described>;

/** Relative paths lie in the job's directory. */
interface Case {
  files?: Files;
  /** The unsent files and unlisted directories. */
  partial?: string[];
  /** Accesses such as "read data.txt, written out.txt". A "!" after the kind means that it follows no link. */
  did?: string;
  /** What the copy left. null is a removal. */
  left?: Record<string, string | null | Partial<ManifestEntry>>;
  /** What happened at home while it ran. */
  meanwhile?: Record<string, Described | null>;
  trace?: Partial<Trace>;
  copy?: Partial<FinishedCopy>;
  rules?: Partial<TravelRules>;
}

const full = (path: string) => (path.startsWith('/') ? path : `${WORK_DIR}/${path}`);
const systems = (text: string) => ({ text, isOthers: true });

function entryOf(path: string, left: string | Partial<ManifestEntry>): ManifestEntry {
  const entry = { path: full(path).slice(1), executable: false, mtimeUs: 5 };
  if (typeof left !== 'string') return { ...entry, ...left };
  if (left === 'DIR') return { ...entry, mode: 0o755 };
  return left.startsWith('-> ')
    ? { ...entry, link: left.slice(3) }
    : { ...entry, mode: 0o644, content: blobOf(left) };
}

function judge({ files = {}, partial = [], did = '', left = {}, meanwhile = {}, trace, copy, rules }: Case) {
  const home = new ModelFiles({
    [WORK_DIR]: 'DIR',
    '/apps': systems('DIR'),
    '/tmp': 'DIR',
    '/usr': systems('DIR'),
  });
  for (const [path, described] of Object.entries(files)) home.put(full(path), described);
  const mounts = [
    { path: '/home/ada', isWritable: true },
    { path: WORK_DIR, isWritable: true },
    { path: '/apps', isWritable: false },
  ];
  const snapshot = home.snapshot(mounts, ['/home/ada', ...partial.map(full)]);
  for (const [path, described] of Object.entries(meanwhile))
    if (described === null) home.remove(full(path));
    else home.put(full(path), described);
  const accesses = (did ? did.split(', ') : []).map((text) => {
    const [kind = '', path = ''] = text.split(' ');
    if (kind === 'renamed-to')
      return { kind: 'written', path: full(path), followsLink: false, byRename: true } as Access;
    return { kind: kind.replace('!', ''), path: full(path), followsLink: !kind.endsWith('!') } as Access;
  });
  const written = Object.entries(left).flatMap(([path, each]) => (each === null ? [] : entryOf(path, each)));
  const removed = Object.keys(left)
    .filter((path) => left[path] === null)
    .map(full);
  return judgeCopy(
    { ...finishedCopy(snapshot, { accesses, written, removed, ...trace }), ...copy },
    rulesOf(rules),
    home,
  );
}

/** "accepted", or the reason and its subject, and "again" if another copy is worth a try. */
function outcomeOf(each: Case): string {
  const verdict = judge(each);
  if (verdict.kind === 'accepted') return 'accepted';
  const { kind, subject } = verdict.reason;
  return [kind, subject?.replace(`${WORK_DIR}/`, ''), verdict.mayRetry && 'again'].filter(Boolean).join(' ');
}

function acceptedOf(each: Case) {
  const verdict = judge(each);
  if (verdict.kind !== 'accepted') throw new Error(JSON.stringify(verdict.reason));
  return verdict.copy;
}

const cases = (all: [name: string, Case, outcome: string][]) =>
  test.each(all)('%s', (_, each, outcome) => expect(outcomeOf(each)).toBe(outcome));

const data = { data: 'old' };
const otherJobs = (text: string) => ({ text, isFromOtherJob: true });

describe('what a copy read', () => {
  cases([
    ['a file that is unchanged', { files: data, did: 'read data' }, 'accepted'],
    [
      'a file that was edited',
      { files: data, did: 'read data', meanwhile: { data: 'new' } },
      'input-changed data again',
    ],
    [
      'only the size of a file that was edited',
      { files: data, did: 'found data', meanwhile: { data: 'new' } },
      'input-changed data again',
    ],
    ['nothing of a file that was edited', { files: data, meanwhile: { data: 'new' } }, 'accepted'],
    ['an unsent file', { files: data, partial: ['data'], did: 'read data' }, 'not-sent data again'],
    ['only the size of an unsent file', { files: data, partial: ['data'], did: 'found data' }, 'accepted'],
    [
      'the blocks of an unsent file',
      { files: data, partial: ['data'], did: 'executed /usr/bin/du, found! data' },
      'not-sent data again',
    ],
    [
      "Git's index, with Git",
      { files: { '.git/index': 'x' }, did: 'executed /usr/bin/git, read .git/index' },
      'git-index .git/index',
    ],
    ["Git's index, to copy it", { files: { '.git/index': 'x' }, did: 'read .git/index' }, 'accepted'],
    [
      'an unsent file, after writing it anew',
      { files: data, partial: ['data'], did: 'written data, read data', left: { data: 'new' } },
      'accepted',
    ],
    [
      'a file that is kept back',
      { files: { private: 'x' }, partial: ['private'], did: 'read private' },
      'excluded private',
    ],
    [
      'through a link that now leads elsewhere',
      { files: { 'v1/x': '1', 'v2/x': '2', now: '-> v1' }, did: 'read now/x', meanwhile: { now: '-> v2' } },
      'input-changed now again',
    ],
    [
      '".." after a link, which leaves its target',
      { files: { 'a/b': 'DIR', 'a/x': '1', x: '2', l: '-> a/b' }, partial: ['a/x'], did: 'read l/../x' },
      'not-sent a/x again',
    ],
    [
      "another's file that only its owner may read",
      { files: { data: { text: 'x', isOthers: true, mode: 0o600 } }, did: 'found data' },
      'other-rights data',
    ],
    [
      'a script whose interpreter was not sent',
      {
        files: { run: '#!/apps/python', '/apps/python': 'x' },
        partial: ['/apps/python'],
        did: 'executed run',
      },
      'not-sent /apps/python again',
    ],
    [
      'a script whose interpreter it lacked',
      { files: { run: '#!/data/python', '/data/python': 'x' }, did: 'missed run' },
      'not-allowed /data/python',
    ],
    [
      "the job's own interpreter, which changed",
      { files: { '/apps/sh': 'x' }, copy: { script: '#!/apps/sh -e\n' }, meanwhile: { '/apps/sh': 'y' } },
      'input-changed /apps/sh again',
    ],
    [
      'an unsent file, by moving its directory',
      { files: { 'in/a': 'x' }, partial: ['in/a'], did: 'read! in, removed! in, renamed-to done' },
      'not-sent in/a again',
    ],
    [
      'through the working directory of a process',
      { did: 'read /proc/7/cwd/data' },
      'untraceable /proc/7/cwd',
    ],
    [
      "the host's own CUDA",
      { files: { '/usr/local/cuda/x': 'x' }, did: 'read /usr/local/cuda/x' },
      'system-file /usr/local/cuda/x',
    ],
  ]);
});

describe('what a copy listed', () => {
  const listed = { files: { 'in/a': 'x' }, did: 'listed in' };
  cases([
    ['an unlisted directory', { ...listed, partial: ['in'] }, 'not-sent in again'],
    ['the home directory', { did: 'listed /home/ada' }, 'not-allowed /home/ada'],
    ['a parent that the sandbox made up', { did: 'listed /home' }, 'not-allowed /home'],
    ['/etc', { files: { '/etc': 'DIR' }, did: 'listed /etc' }, 'system-file /etc'],
    ['a directory of the system', { files: { '/usr/lib/x': 'x' }, did: 'listed /usr/lib' }, 'accepted'],
    [
      'a directory in which the image lacks a name',
      { files: { '/usr/lib/x': 'x' }, did: 'listed /usr/lib', copy: { partialSystemDirs: ['/usr/lib'] } },
      'system-file /usr/lib',
    ],
    [
      'a directory of the system with software that only some users may read',
      { files: { '/usr/lib/x': { text: 'x', mode: 0o640 } }, did: 'listed /usr/lib' },
      'system-file /usr/lib',
    ],
    [
      'a directory to which the user added',
      { ...listed, meanwhile: { 'in/b': 'x' } },
      'listing-changed in again',
    ],
    [
      'a directory from which the user removed',
      { ...listed, meanwhile: { 'in/a': null } },
      'listing-changed in again',
    ],
    [
      'a directory to which another job added',
      { ...listed, meanwhile: { 'in/b': otherJobs('x') } },
      'accepted',
    ],
    [
      'a directory with new logs, caches and staging',
      {
        did: `listed ${WORK_DIR}`,
        meanwhile: {
          'slurm-8_1.out': '',
          'job-12.log': '',
          __pycache__: 'DIR',
          '.intertie-delivery-1': 'DIR',
        },
      },
      'accepted',
    ],
    [
      'a directory that it made, and the user filled',
      { did: 'written! out, listed out', meanwhile: { 'out/a': 'x' } },
      'listing-changed out again',
    ],
  ]);
});

describe('what a copy missed', () => {
  const upwards = ['/home/ada/.git/HEAD', '/home/.git/HEAD', '/.git/HEAD'];
  cases([
    [
      'a file that home lacks too',
      { did: 'missed a, missed /home/ada/.Rprofile, missed /usr/lib/x.so' },
      'accepted',
    ],
    [
      'a file that has appeared',
      { did: 'missed done', meanwhile: { done: otherJobs('') } },
      'appeared done again',
    ],
    [
      'a file in an unlisted directory',
      { files: { 'in/a': 'x' }, partial: ['in'], did: 'missed in/a' },
      'not-sent in/a again',
    ],
    [
      'a file that is not allowed',
      { files: { '/home/ada/.Rprofile': 'x' }, did: 'missed /home/ada/.Rprofile' },
      'not-allowed /home/ada/.Rprofile',
    ],
    [
      'a missing file in a directory that it lacked',
      { files: { '/home/ada/.local/bin': 'DIR' }, did: 'missed /home/ada/.local/lib' },
      'accepted',
    ],
    [
      'a file of /etc that home has',
      { files: { '/etc/tool.conf': 'x' }, did: 'missed /etc/tool.conf' },
      'system-file /etc/tool.conf',
    ],
    [
      'what every program probes',
      {
        files: { '/etc/nsswitch.conf': 'x' },
        did: 'missed /etc/nsswitch.conf, missed /sys/fs/selinux, missed /dev/tty',
      },
      'accepted',
    ],
    [
      'a path that only compute nodes may have',
      { did: 'missed /scratch/local/db' },
      'cannot-check /scratch/local/db',
    ],
    [
      'a path on a shared file system',
      { did: 'missed /scratch/db', rules: { shared: ['/scratch'] } },
      'accepted',
    ],
    [
      "a file in a node's own directory",
      { did: 'missed /local/x, missed /tmp/x', rules: { nodeLocal: ['/local'] } },
      'accepted',
    ],
    [
      "a node's own directory itself",
      { did: 'missed /local', rules: { nodeLocal: ['/local'] } },
      'cannot-check /local',
    ],
    [
      'a temporary file that exists here',
      { files: { '/tmp/x': '' }, did: 'missed /tmp/x' },
      'not-allowed /tmp/x',
    ],
    [
      'one name in each directory up to the root',
      { did: upwards.map((path) => `missed ${path}`).join(', ') },
      'accepted',
    ],
    [
      'the directory of caches, without making it',
      { files: { '/home/ada/.cache': 'DIR' }, did: 'missed /home/ada/.cache' },
      'not-allowed /home/ada/.cache',
    ],
    [
      'one name in two directories that are far apart',
      { did: 'missed /home/ada/local, missed /local' },
      'cannot-check /local',
    ],
    [
      'what Lmod seeks in the root',
      { did: 'missed /Optiks.lua, missed /Optiks/init.lua, missed /selinux' },
      'accepted',
    ],
    ['a GPU, with none', { did: 'missed /dev/nvidia0' }, 'missed-device /dev/nvidia0'],
    ['a GPU, by a pattern', { did: 'listed /dev' }, 'missed-device /dev'],
    ['a second GPU, with one', { did: 'updated /dev/nvidia0, missed /dev/nvidia1' }, 'accepted'],
    [
      "Slurm's command, which the host lacks",
      { files: { '/usr/bin/squeue': 'x' }, did: 'missed /usr/bin/squeue' },
      'slurm-command squeue',
    ],
  ]);
});

describe('what a copy wrote', () => {
  const rewrite = { did: 'written data', left: { data: 'new' } };
  cases([
    [
      'a new file that another job has made too',
      { ...rewrite, meanwhile: { data: otherJobs('x') } },
      'appeared data again',
    ],
    [
      'over a file that was edited',
      { ...rewrite, files: data, meanwhile: { data: 'edit' } },
      'input-changed data again',
    ],
    [
      'a directory that another job has made too',
      {
        did: 'missed out, written! out, written out/1',
        left: { out: 'DIR', 'out/1': 'x' },
        meanwhile: { 'out/2': 'y' },
      },
      'accepted',
    ],
    [
      'such a directory, and removed it',
      { did: 'written! tmp, removed! tmp', meanwhile: { 'tmp/2': 'y' } },
      'appeared tmp again',
    ],
    [
      'such a directory, by moving another there',
      {
        did: 'written! a, read! a, removed! a, renamed-to out',
        left: { out: 'DIR' },
        meanwhile: { out: 'DIR' },
      },
      'appeared out again',
    ],
    [
      'a file that it removed again, and that home has',
      { files: { '/home/ada/notes': 'x' }, did: 'written /home/ada/notes, removed! /home/ada/notes' },
      'not-allowed /home/ada/notes',
    ],
    ['a temporary file that home has too', { files: { '/tmp/x': '' }, did: 'written /tmp/x' }, 'accepted'],
    [
      'a row at the end of a file',
      { files: data, did: 'appended data', left: { data: 'old row' } },
      'changed-in-place data',
    ],
    [
      'a row at the end of an unsent file',
      { files: data, partial: ['data'], did: 'appended data', left: { data: { unsentBytes: 7 } } },
      'changed-in-place data',
    ],
    [
      'a row in a file that another task has begun',
      { did: 'appended data', left: { data: 'row' }, meanwhile: { data: otherJobs('row') } },
      'changed-in-place data',
    ],
    [
      'a row after its own heading',
      { files: data, did: 'written data, appended data', left: { data: 'new row' } },
      'accepted',
    ],
    [
      'over a file with two names, by a rename',
      { files: { data: { text: 'x', hasOtherNames: true } }, did: 'renamed-to data', left: { data: 'y' } },
      'accepted',
    ],
    [
      "in vain, as conda does to probe the user's base",
      {
        files: { '/apps/condabin': 'DIR', '/apps/conda-meta/history': '' },
        did: 'refused /apps/conda-meta/history',
      },
      'accepted',
    ],
    [
      "in vain, as conda does to change the user's environment",
      { files: { '/apps/conda-meta/history': '' }, did: 'refused /apps/conda-meta/history' },
      'writes-software /apps/conda-meta/history',
    ],
    ['a new database', { did: 'updated db, locked! db', left: { db: 'x' } }, 'accepted'],
    [
      'nothing in a database that it could have changed',
      { files: data, did: 'updated data, locked-shared! data' },
      'accepted',
    ],
    [
      'under a lock on a file of home',
      { files: { lock: '' }, did: 'written lock, locked! lock', left: { lock: '' } },
      'locked-file lock',
    ],
    [
      'over a file with two names',
      { ...rewrite, files: { data: { text: 'x', hasOtherNames: true } } },
      'hard-linked data',
    ],
    [
      "over another's file",
      { ...rewrite, files: { data: { text: 'x', isOthers: true, mode: 0o666 } } },
      'other-owner data',
    ],
    [
      "in another's directory",
      { files: { theirs: systems('DIR') }, did: 'written theirs/x, removed! theirs/x' },
      'home-refuses theirs/x',
    ],
    [
      "away another's file in a sticky directory",
      {
        files: { drop: { text: 'DIR', isOthers: true, mode: 0o1777 }, 'drop/x': systems('x') },
        left: { 'drop/x': null },
      },
      'home-refuses drop/x',
    ],
    [
      'away a directory to which another job added',
      { files: { 'tmp/a': 'x' }, left: { tmp: null }, meanwhile: { 'tmp/b': otherJobs('y') } },
      'input-changed tmp/b again',
    ],
    [
      'in version control',
      { files: { '.git': 'DIR' }, left: { '.git/index': 'x' } },
      'writes-version-control .git/index',
    ],
    ['among the dot files', { left: { '/home/ada/.bashrc': 'x' } }, 'writes-dot-file /home/ada/.bashrc'],
    ['in vain, where home refuses too', { did: 'refused /apps/x, unwritable /usr' }, 'accepted'],
    [
      'in vain, where home would not refuse',
      { files: { '/apps/mine': 'DIR' }, did: 'refused /apps/mine/x' },
      'writes-software /apps/mine/x',
    ],
    [
      'by moving a file between two mounts',
      {
        files: { ...data, far: 'DIR' },
        did: 'refused! data, refused! far, refused! far/data, read data, written! far/data, removed! data',
        left: { data: null, 'far/data': 'old' },
      },
      'accepted',
    ],
    [
      'in vain, by linking a file between two mounts',
      { files: { ...data, far: 'DIR' }, did: 'refused! data, refused! far/data' },
      'refused data',
    ],
    [
      'in a $TMPDIR that outlasts the job',
      {
        files: { '/home/ada/tmp': 'DIR' },
        copy: { env: { TMPDIR: '/home/ada/tmp' } },
        left: { '/home/ada/tmp/x': 'x' },
      },
      'writes-not-allowed /home/ada/tmp/x',
    ],
    [
      'its log to another place',
      { did: `read! ${LOG}, removed! ${LOG}, renamed-to kept`, left: { kept: 'x' } },
      'uses-log job-7.log',
    ],
    [
      'a count of the lines in a log that has older ones',
      { files: { [LOG]: 'x' }, did: `read ${LOG}`, copy: { appendsLogs: true } },
      'uses-log job-7.log',
    ],
  ]);

  test('becomes changes, in an order in which they can be made, and their preconditions', () => {
    const { changes, preconditions, logs } = acceptedOf({
      files: { ...data, in: 'x', 'old/a': 'x', run: 'x' },
      did: 'read in, missed none, written data, touched run',
      left: {
        data: 'new',
        old: null,
        out: 'DIR',
        'out/a': { content: blobOf('a'), mode: 0o600 },
        'out/b': { content: blobOf('a'), hardLink: full('out/a').slice(1) },
        'out/c': '-> /apps',
        run: { content: blobOf('x'), mode: 0o755 },
        [LOG]: 'printed',
      },
    });
    expect(changes).toMatchObject([
      { kind: 'removal', path: full('old') },
      { kind: 'directory', path: full('out'), mode: undefined },
      { kind: 'file', path: full('data'), isRewritten: true, isModeSet: false },
      { kind: 'file', path: full('out/a'), isRewritten: false, isModeSet: true, mode: 0o600 },
      { kind: 'link', path: full('out/c'), target: '/apps' },
      { kind: 'hard-link', path: full('out/b'), target: full('out/a') },
      { kind: 'attributes', path: full('run'), mode: 0o755 },
    ]);
    expect(logs).toEqual({ stdout: blobOf('printed') });
    expect(
      Object.fromEntries(preconditions.map(({ path, kind }) => [path.replace(`${WORK_DIR}/`, ''), kind])),
    ).toEqual({
      ...{ '/home': 'directory', '/home/ada': 'directory', [WORK_DIR]: 'directory' },
      ...{
        in: 'unchanged',
        none: 'absent',
        data: 'unchanged',
        run: 'unchanged',
        old: 'names',
        'old/a': 'unchanged',
      },
      ...{ out: 'absent-or-directory', 'out/a': 'absent', 'out/b': 'absent', 'out/c': 'absent' },
    });
  });

  test('is neither checked nor delivered in a cache', () => {
    const { changes } = acceptedOf({
      files: { '__pycache__/a.pyc': 'x', '/home/ada/.cache/matplotlib/fonts': 'x', '/apps/lib': 'DIR' },
      partial: ['__pycache__/a.pyc'],
      did: 'read __pycache__/a.pyc, refused /apps/lib/__pycache__, missed /home/ada/.cache, written! /home/ada/.cache, missed /home/ada/.cache/matplotlib/fonts',
      left: { '__pycache__/a.pyc': 'y', '/home/ada/.cache': 'DIR', '/home/ada/.cache/matplotlib': 'DIR' },
    });
    expect(changes).toEqual([]);
  });
});

describe('a file with an ACL of its own', () => {
  const files = { a: { text: 'x', hasOwnRights: true } };
  cases([
    [
      'is moved',
      { files, did: 'read! a, removed! a, renamed-to b', left: { a: null, b: 'x' } },
      'own-rights a',
    ],
    ['is read', { files, did: 'read a' }, 'accepted'],
    ['is removed', { files, did: 'removed! a', left: { a: null } }, 'accepted'],
  ]);
});

describe('a directory that another job made too', () => {
  const both = { did: 'written! a', left: { a: 'DIR' }, meanwhile: { a: otherJobs('DIR') } };
  const claiming = { ...both, copy: { script: 'mkdir a || exit' } };
  cases([
    ['with -p', { ...both, copy: { script: 'mkdir -p a' } }, 'accepted'],
    ['as a claim', claiming, 'appeared a again'],
    ['for its results', { ...claiming, left: { a: 'DIR', 'a/1': 'x' } }, 'accepted'],
  ]);

  test('must still be absent at the delivery if it is a claim', () => {
    const { preconditions } = acceptedOf({ ...claiming, meanwhile: {} });
    expect(preconditions).toContainEqual({ kind: 'absent', path: full('a') });
  });
});

describe('how a copy ended', () => {
  const effect = (kind: 'network' | 'socket' | 'fault', subject: string) => ({
    trace: { sideEffects: [{ kind, subject }] },
  });
  const compiled = { did: 'executed /usr/bin/x86_64-linux-gnu-gcc-12' };
  cases([
    ['with 0, after one of its programs crashed', effect('fault', 'SIGILL'), 'copy-fault SIGILL'],
    ['after asking for a UUID', effect('socket', '/run/uuidd/request'), 'accepted'],
    ['with an error', { copy: { exitCode: 2 } }, 'copy-failed 2'],
    [
      'with an error that a miss caused',
      { files: data, partial: ['data'], did: 'read data', copy: { exitCode: 2 } },
      'not-sent data again',
    ],
    ['after an access of a kind that is newer than we are', { did: 'unspecified a' }, 'untraceable a'],
    [
      'with an error under srun that a miss caused',
      { files: data, partial: ['data'], did: `read data, missed ${SRUN_SIGN_DIR}/failure` },
      'not-sent data again',
    ],
    ['stopped', { trace: { incomplete: true } }, 'incomplete'],
    ['after a download', effect('network', '127.0.0.1:53'), 'network 127.0.0.1:53'],
    ['after a call to a service', effect('socket', '/run/mysqld.sock'), 'socket /run/mysqld.sock'],
    ['after asking nscd', effect('socket', '/var/run/nscd/socket'), 'accepted'],
    ['after calling sbatch', { did: 'executed /usr/bin/sbatch' }, 'slurm-command sbatch'],
    ['after compiling on any CPU', compiled, 'compiled-elsewhere again'],
    ["after compiling on home's kind of CPU", { ...compiled, copy: { isOnHomeCpu: true } }, 'accepted'],
  ]);

  test('teaches all that it used and missed, whatever the one reason', () => {
    const files = { a: 'x', b: 'x', 'c/d': 'x', private: 'x' };
    const did = 'read a, read private, read b, missed c/d, missed none, executed /usr/bin/cc';
    expect(judge({ files, partial: ['b', 'c', 'private'], did }).lessons).toEqual({
      used: [full('a')],
      missed: [full('b'), full('c/d')],
      compiles: true,
    });
  });
});

describe('a host that lies', () => {
  const secondName = (target: string) => ({ content: blobOf('x'), hardLink: full(target).slice(1) });
  const twice = [entryOf('a', 'x'), entryOf('a', '-> b')];
  const deep = Array.from({ length: 1_000 }, (_, at) => entryOf(`${at}${'/a'.repeat(1_000)}`, 'x'));
  cases([
    [
      'writes through an old link',
      { files: { out: '-> /home/ada' }, left: { 'out/x': 'x' } },
      'bad-trace out/x',
    ],
    ['writes through a link of its own', { left: { out: '-> /home/ada', 'out/x': 'x' } }, 'bad-trace out/x'],
    ['removes through ".."', { left: { '../project/../.ssh': null } }, 'bad-trace ../project/../.ssh'],
    [
      'puts a link in the place of the allowed directory',
      { left: { [WORK_DIR]: '-> /home/ada' }, trace: { removed: [WORK_DIR] } },
      'writes-not-allowed /home/ada',
    ],
    [
      'removes a directory that holds a repository',
      { files: { 'lib/.git/HEAD': 'x' }, left: { lib: null } },
      'writes-version-control lib/.git',
    ],
    [
      'gives a file that is kept back another name',
      { files: { private: 'x' }, partial: ['private'], left: { a: secondName('private') } },
      'excluded private',
    ],
    [
      'gives a file outside another name',
      { files: { '/home/ada/key': 'x' }, left: { a: secondName('/home/ada/key') } },
      'bad-trace a',
    ],
    ['changes a file that it never opened', { files: data, left: { data: 'lie' } }, 'changed-in-place data'],
    [
      'names a hash that is not among its outputs',
      { left: { a: 'x' }, copy: { outputs: [] } },
      'bad-trace a',
    ],
    ['names a path twice', { trace: { written: twice } }, 'bad-trace a'],
    ['asks for endless work', { trace: { written: deep } }, 'too-many-files'],
  ]);
});
