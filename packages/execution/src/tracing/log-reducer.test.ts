// Logs that real programs give only by chance, on other architectures or with other versions of strace.
import { LIMITS } from '@intertie/protocol';
import { expect, test } from 'vitest';
import { LogReducer } from './log-reducer.ts';
import { TraceError } from './strace-text.ts';

const entries = ['root', 'root/a', 'root/b'].map((path) => ({ path }));
const TREES = [{ path: '/w', entries: [...entries, { path: 'root/a/run', content: {} }] }];
const BEGIN = '1 stat("/.intertie/task-begins/w", 0x1) = -1 ENOENT (No such file or directory)\n';
const MISS = '= -1 ENOENT (No such file or directory)';
const THREAD = 'clone(child_stack=0x1, flags=CLONE_VM|CLONE_FS|CLONE_FILES|CLONE_THREAD)';

function reduce(log) {
  const reducer = new LogReducer(TREES);
  for (const char of `${BEGIN}${log.replace(/^ +/gm, '')}\n1 +++ exited with 0 +++\n`) reducer.write(char);
  const { accesses, sideEffects, incomplete } = reducer.finish(true);
  const lines = [...accesses, ...sideEffects].map(({ kind, path, subject }) => `${kind} ${path ?? subject}`);
  return [...lines.filter((line) => !line.startsWith('found')), ...(incomplete ? ['incomplete'] : [])];
}

/** Process 3 is the child of 1, which is in /w/a, or of 2, which is in /w/b. */
const IN_DOUBT = `1 fork() = 20
  2 chdir("b") = 0
  1 chdir("a") = 0
  1 vfork( <unfinished ...>
  2 vfork( <unfinished ...>
  1 <... vfork resumed>) = 21
  2 <... vfork resumed>) = 22`;

test('a process whose directory is in doubt has missed a path in each that it may be in', () => {
  const log = `${IN_DOUBT}\n3 access("x", F_OK) ${MISS}\n3 execve("./run", 0x1, 0x1) = 0`;
  expect(reduce(log)).toEqual(['missed /w/a/x', 'missed /w/b/x', 'executed /w/a/run']);
});

test.each([
  'openat(AT_FDCWD</w/b>, "/etc/ld.so.cache", O_RDONLY) = 3</etc/ld.so.cache>',
  'getcwd("/w/b", 4096) = 5',
  'open("log", O_WRONLY|O_CREAT|O_TRUNC, 0666) = 3</w/b/log>',
])('%s ends that doubt', (call) => {
  expect(reduce(`${IN_DOUBT}\n3 ${call}\n3 mkdir("x", 0777) = 0`).at(-1)).toBe('written /w/b/x');
});

test.each([
  ['1 fork() = 20\n2 +++ killed by SIGKILL +++', 'fault SIGKILL'],
  ['1 fork() = -1 EAGAIN (Resource temporarily unavailable)', 'fault EAGAIN'],
])('a host that is short of memory or processes causes a fault: %j', (log, fault) => {
  expect(reduce(log)).toEqual([fault]);
});

test('what may be a thread may have changed the directory of its parent', () => {
  const log = `1 ${THREAD} = 20\n1 fork() = 21\n2 chdir("a") = 0\n1 access("x", F_OK) ${MISS}`;
  expect(reduce(log)).toEqual(['missed /w/x', 'missed /w/a/x']);
});

test('a clone that is restarted has no child, and a process id may be used again', () => {
  const log = `1 fork() = ? ERESTARTNOINTR (To be restarted)
    1 fork() = 20
    2 chdir("a") = 0
    2 +++ killed by SIGTERM +++
    1 fork() = 21
    2 mkdir("x", 0777) = 0`;
  expect(reduce(log)).toEqual(['written /w/x']);
});

test('a process that is killed in a call may have made it', () => {
  const log = `1 ${THREAD} = 20
    1 ${THREAD} = 21
    1 ${THREAD} = 22
    2 openat(AT_FDCWD, "x", O_WRONLY|O_CREAT|O_APPEND, 0666 <unfinished ...>
    3 newfstatat(AT_FDCWD, "y",  <unfinished ...>
    4 ???( <unfinished ...>
    3 <... newfstatat resumed> <unfinished ...>) = ?
    2 <... openat resumed>) = -1 (errno 18446744073709551359)
    2 +++ exited with 0 +++
    4 +++ exited with 0 +++`;
  expect(reduce(log)).toEqual(['appended /w/x']);
});

test("a 32-bit program's calls are understood, and an unknown call is a side effect", () => {
  const log = `1 stat64("x", 0x1) ${MISS}
    1 fcntl64(3</w/a/run>, F_SETLK64, {l_type=F_WRLCK, l_whence=SEEK_SET, l_start=0, l_len=0}) = 0
    1 openat2(AT_FDCWD, "x", 0x1, 24) = -1 ENOSYS (Function not implemented)
    1 chroot("a") = -1 EPERM (Operation not permitted)`;
  expect(reduce(log)).toEqual(['missed /w/x', 'locked /w/a/run', 'system-call chroot']);
});

test('an address beyond the machine is a side effect, even on a port that the task has too', () => {
  const to = (host) =>
    `{sa_family=AF_INET6, sin6_port=htons(80), inet_pton(AF_INET6, "${host}", &sin6_addr)}`;
  const log = `1 bind(3<socket:[1]>, ${to('::')}, 28) = 0
    1 connect(4<socket:[2]>, ${to('::ffff:127.0.0.1')}, 28) = 0
    1 sendmmsg(5<socket:[3]>, [{msg_hdr={msg_name=${to('2001:db8::1')}, msg_namelen=28}}], 1, 0) = -1 ENETUNREACH (x)`;
  expect(reduce(log)).toEqual(['network [2001:db8::1]:80']);
});

test.each([
  `${IN_DOUBT}\n3 mkdir("x", 0777) = 0`,
  '1 rename("a", "c") = ?',
  `1 stat("/proc/77/cwd/x", 0x1) ${MISS}`,
  '1 chmod("/proc/self/fd/9", 0600) = 0',
  '1 <... open resumed>) = 3</w/x>',
  '1 open("abc"..., O_RDONLY) = 3',
  '1 +++ superseded by execve in pid 2 +++',
  '1 clone3(0x1, 88) = 20',
  `1 symlink("${'a/../'.repeat(200)}l", "l") = 0\n1 stat("l", 0x1) = -1 ELOOP (Too many levels)`,
  '2 open("x", O_RDONLY) = 3</w/x>',
])('nothing is guessed from a log that is unclear or costs too much (%#)', (log) => {
  expect(() => reduce(log)).toThrow(TraceError);
});

test('a trace with no room for a side effect is incomplete', () => {
  const connect = (_, at) => `1 connect(3<socket:[1]>, {sa_family=AF_UNIX, sun_path="/${at}"}, 9) ${MISS}`;
  const logOf = (length) => Array.from({ length }, connect).join('\n');
  expect(reduce(logOf(LIMITS.sideEffectsPerTrace))).not.toContain('incomplete');
  expect(reduce(logOf(LIMITS.sideEffectsPerTrace + 1))).toContain('incomplete');
});

test('a trace has room for only so many bytes of paths', () => {
  const reducer = new LogReducer(TREES);
  reducer.write(BEGIN);
  const miss = (at) => reducer.write(`1 stat("/${'x'.repeat(4000)}${at}", 0x1) ${MISS}\n`);
  expect(() => Array.from({ length: LIMITS.manifestBytes / 4000 }, (_, at) => miss(at))).toThrow(TraceError);
});
