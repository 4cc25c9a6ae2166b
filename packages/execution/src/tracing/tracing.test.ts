// What real programs leave in a trace, under real strace and bubblewrap.
import { readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, inject, test } from 'vitest';
import { terminateProcessTree } from '../local/runner/process-table.ts';
import { ownAccesses, startTraced, traced, UNLISTED, UNSENT, withOldStrace } from '../testing/traced.ts';
import { tracerProblem } from './probe.ts';
import { readTrace } from './read-trace.ts';

const FILES = { a: 'a\n', 'sub/f': 'f\n', given: { link: '/data' }, empty: {} };
const DATA = { 'ref.fa': 'ref\n' };
const canTrace = inject('sandboxed') && inject('tracing');

const python = (code) => `/usr/bin/python3 -B - <<'END'
import ctypes, fcntl, os, socket, subprocess, threading
def attempt(function, *args):
    try: return function(*args)
    except OSError: pass
${code}
END`;

/** Runs a script whose trace must be whole, and the same with an older strace. */
async function run(script, files = FILES) {
  const result = await traced(script, files, DATA);
  expect({ problem: result.problem, incomplete: result.incomplete }).toEqual({
    problem: '',
    incomplete: false,
  });
  expect(withOldStrace(result).accesses).toEqual(result.accesses);
  const effects = result.sideEffects.map(({ kind, subject }) => `${kind} ${subject}`);
  return { ...result, lines: ownAccesses(result), effects: effects.filter((each) => !each.includes('nscd')) };
}

/** Programs differ in what they look at on the way, so a table leaves that out unless it expects some. */
function expectLines(lines, expected) {
  const wanted = expected.split(', ');
  expect(lines.filter((line) => wanted.includes(line) || !line.startsWith('found '))).toEqual(wanted);
}

describe.runIf(canTrace)('accesses', () => {
  test.each([
    ['cat a nope; ls sub', 'read /w/a, missed /w/nope, listed /w/sub'],
    ['echo >a; echo >>sub/f; : <>new', 'written /w/a, appended /w/sub/f, updated /w/new'],
    ['ln -s /data/ref.fa .; cat ref.fa', 'written /w/ref.fa, read /data/ref.fa'],
    ['ln -s ../../data sub/d; cat sub/d/nope', 'written /w/sub/d, missed /data/nope'],
    ['ln -s /w/sub /tmp/l; cat /tmp/l/../a /tmp/l/g', 'found /w/sub, read /w/a, missed /w/sub/g'],
    ['cat given/ref.fa', 'found /w/given, read /data/ref.fa'],
    ['ln -s sub/new l; echo >l', 'written /w/l, written /w/sub/new'],
    [
      'mv sub b; cat b/f b/g sub/f; echo >b/h',
      'read /w/sub, removed /w/sub, written /w/b, read /w/sub/f, missed /w/sub/g, written /w/sub/h',
    ],
    [
      'cd sub; mv /w/sub /w/b; [ -e g ]; cat ../a',
      'read /w/sub, removed /w/sub, written /w/b, missed /w/sub/g, read /w/a',
    ],
    ['ln a b; echo >>b; rm b', 'read /w/a, written /w/b, appended /w/a, removed /w/b'],
    ['rm a; cat a; rmdir empty', 'removed /w/a, listed /w/empty, removed /w/empty'],
    ['rm -r sub; mkdir sub; cat sub/f', 'listed /w/sub, removed /w/sub/f, removed /w/sub, written /w/sub'],
    [
      'exec 7<sub; cat /dev/fd/7/f /proc/self/fd/7/g; [ -e /proc/self/cwd/h ]; cat /proc/self/root/w/a',
      'read /w/sub/f, missed /w/sub/g, missed /w/h, read /w/a',
    ],
    ['exec >>a; echo >/dev/stdout; cat <(echo)', 'appended /w/a, written /w/a'],
    ['mkdir sub; cat a/x; rmdir sub', 'found /w/sub, found /w/a, listed /w/sub'],
    ['echo >no/x; mkdir none/y', 'missed /w/no, missed /w/none'],
    ['ln -s l l; cat l', 'written /w/l'],
    ['echo >/data/new; ln /data/ref.fa b', 'refused /data/new, refused /data/ref.fa, refused /w/b'],
    ['echo >/tmp/t; mv /tmp/t t', 'missed /w/t, written /w/t, touched /w/t'],
    ['[ -w a ]; [ -w /data/ref.fa ]', 'writable /w/a, unwritable /data/ref.fa'],
    ['flock -s a true; flock new true', 'read /w/a, locked-shared /w/a, updated /w/new, locked /w/new'],
    ['chmod 600 a; touch -c sub; mkfifo p', 'touched /w/a, touched /w/sub, written /w/p'],
    ['truncate -s 1 a; sort -o sub/f a', 'updated /w/a, updated /w/sub/f, read /w/a, written /w/sub/f'],
  ])('%s', async (script, expected) => {
    const { lines, effects } = await run(script);
    expectLines(lines, expected);
    expect(effects).toEqual([]);
  });

  test('a rename is told from other writes, even of the same name', async () => {
    const { accesses } = await run('mkdir b; rmdir b; mv a b');
    const writes = accesses.filter(({ kind, path }) => kind === 'written' && path === '/w/b');
    expect(writes.map(({ byRename }) => byRename)).toEqual([undefined, true]);
  });

  test('a name may hold anything but bytes that are not UTF-8', async () => {
    const name = '-a <b>, "c"\\\n\t\u00011 é) = 3 <unfinished ...>';
    const { lines } = await run('for f in sub/*; do flock "$f" true; done', { [`sub/${name}`]: '' });
    expect(lines).toEqual(expect.arrayContaining([`read /w/sub/${name}`, `locked /w/sub/${name}`]));
    expect(await traced(`cat $'\\xff'`)).toMatchObject({ incomplete: true });
  });

  test('a name may end as the kernel marks a removed file', async () => {
    const { lines } = await run('cd x*; cat nope; ls; exec 3>f; rm f; flock 3', { 'x (deleted)': {} });
    const dir = '/w/x (deleted)';
    expectLines(lines, `missed ${dir}/nope, listed ${dir}, written ${dir}/f, removed ${dir}/f`);
  });

  test("the sandbox's own calls are left out, and a system directory has its usual path", async () => {
    const { accesses } = await run('cat /.intertie/original/0/usr/share/nope /.intertie/nope');
    const paths = accesses.map(({ path }) => path);
    expect(paths).toContain('/usr/share/nope');
    expect(paths.filter((path) => /own-|\.intertie|newroot|uid_map/.test(path))).toEqual([]);
  });

  test('processes that start side by side in different directories are told apart', async () => {
    const dirs = [...'abcdefgh'];
    const files = Object.fromEntries(dirs.map((dir) => [`${dir}/in-${dir}`, '']));
    const script = 'for d in *; do (cd $d; for i in {1..10}; do cat in-$d; mkdir $d$i; done) & done; wait';
    const result = await traced(script, files);
    const expected = dirs.flatMap((dir) => [
      `read /w/${dir}/in-${dir}`,
      ...Array.from({ length: 10 }, (_, at) => `written /w/${dir}/${dir}${at + 1}`),
    ]);
    expect(result.incomplete).toBe(false);
    expect(
      ownAccesses(result)
        .filter((line) => !line.startsWith('found'))
        .sort(),
    ).toEqual(expected.sort());
  });

  test('a script whose interpreter is missing or unsent does not pass for one that ran', async () => {
    const files = { s: '#!/w/nope\n', u: UNSENT };
    const { lines, effects } = await run(`./s; echo '#!/w/u' >own; chmod +x own; ./own`, files);
    expect(lines).toContain('missed /w/s');
    expect(effects).toEqual(['system-call execve']);
    const missing = await run(`./own; echo '#!/w/nope' >own; chmod +x own; ./own`);
    expect(missing.effects).toEqual(['system-call execve']);
  });

  test('tools that copy owners and modes have no side effect', async () => {
    const script = 'sed -i s/a/b/ a; cp -a sub b; tar cf x.tar b; tar xpf x.tar -C empty; gzip a; mv b /tmp';
    const { lines, effects, stderr } = await run(script);
    expect([effects, stderr]).toEqual([[], '']);
    const expected = [
      'read /w/a',
      'written /w/a',
      'read /w/sub/f',
      'written /w/empty/b/f',
      'written /w/a.gz',
    ];
    expect(lines).toEqual(expect.arrayContaining([...expected, 'removed /w/a', 'removed /w/b']));
  });

  test.each([
    ['chgrp 1234 a', 'system-call fchownat'],
    ['chown 0 a', 'system-call fchownat'],
    ['chmod g+s sub', 'system-call fchmodat'],
    ['unshare --user true', 'system-call unshare'],
    [': </dev/tcp/127.0.0.1/6817', 'network 127.0.0.1:6817'],
    ['echo >/dev/udp/127.0.0.1/8125', 'network 127.0.0.1:8125'],
    [`sh -c 'kill -ILL $$' | cat >out`, 'fault SIGILL'],
    [`(ulimit -f 1; trap '' XFSZ; seq 9999 >out); true`, 'fault SIGXFSZ'],
    ['(ulimit -n 3; : <a); true', 'fault EMFILE'],
  ])('%s has a side effect', async (script, effect) => {
    expect((await run(script)).effects).toEqual([effect]);
  });

  test('a process that the task kills, or leaves behind, is no fault', async () => {
    for (const script of ['timeout -s KILL 0.1 sleep 100; true', 'yes | head -1; sleep 100 &'])
      expect((await run(script)).effects).toEqual([]);
  });
});

describe.runIf(canTrace && inject('interpreters'))('interpreters', () => {
  test('Python with a local import, SQLite and multiprocessing', async () => {
    const main = `import multiprocessing, os, sqlite3, lib
with sqlite3.connect('d.db') as db: db.execute('create table t(a)')
with multiprocessing.Pool(2) as pool: pool.map(os.path.exists, ['b', 'c'])
with multiprocessing.Manager() as manager: manager.dict()['a'] = 1`;
    const { lines, effects, code } = await run('/usr/bin/python3 src/main.py', {
      'src/main.py': main,
      'src/lib.py': '',
    });
    expect([code, effects]).toEqual([0, []]);
    const expected =
      'listed /w/src, read /w/src/lib.py, written /w/src/__pycache__, missed /w/b, missed /w/c';
    expect(lines).toEqual(
      expect.arrayContaining([...expected.split(', '), 'updated /w/d.db', 'locked /w/d.db']),
    );
  });

  test('threads share a working directory, and processes do not', async () => {
    const { lines } = await run(
      python(`thread = threading.Thread(target=os.chdir, args=['sub'])
thread.start(); thread.join()
os.mkdir('x')
subprocess.run(['mkdir', 'y'], cwd='../empty')
os.mkdir('z')
os.fchdir(os.open('/data', os.O_PATH)); os.access('nope', os.R_OK)`),
    );
    const expected = ['written /w/sub/x', 'written /w/empty/y', 'written /w/sub/z', 'missed /data/nope'];
    expect(lines).toEqual(expect.arrayContaining(expected));
  });

  test('descriptors, unnamed files and an exchange', async () => {
    const { lines, code } = await run(
      python(`sub = os.open('sub', os.O_PATH)
fcntl.lockf(os.open('f', os.O_RDONLY, dir_fd=sub), fcntl.LOCK_SH)
unnamed = os.open('empty', os.O_TMPFILE | os.O_WRONLY); os.fchmod(unnamed, 0o600)
os.link(f'/proc/self/fd/{unnamed}', 'named', dst_dir_fd=sub)
os.chmod('/proc/self/fd/%d' % os.open('a', os.O_PATH), 0o600)
attempt(os.readlink, 'given/ref.fa')
ctypes.CDLL(None).renameat2(-100, b'sub', -100, b'empty', 2); attempt(os.stat, 'empty/g')`),
    );
    expect(code).toBe(0);
    expectLines(
      lines.filter((line) => line !== 'missed /w/-'),
      'read /w/sub/f, locked-shared /w/sub/f, writable /w/empty, written /w/sub/named, touched /w/a, found /data/ref.fa, ' +
        'read /w/sub, read /w/empty, written /w/sub, written /w/empty, missed /w/sub/g',
    );
  });

  test("the task's own sockets are no side effect, and all others are", async () => {
    const { effects, stdout } = await run(
      python(`socket.getaddrinfo('localhost', 80)
server = socket.create_server(('', 0))
socket.create_connection(('127.0.0.1', server.getsockname()[1]), 1).sendmsg([b'{sa_family=AF_X}'])
own = socket.socket(socket.AF_UNIX); own.bind('s'); own.listen(); socket.socket(socket.AF_UNIX).connect('s')
attempt(socket.create_connection, ('127.0.0.1', 81), 1)
attempt(socket.socket(socket.AF_UNIX).connect, '/w/none')
attempt(socket.socket(socket.AF_UNIX).connect, '\\0abstract')
attempt(socket.socket(socket.AF_INET, socket.SOCK_DGRAM).sendto, b'x', ('127.0.0.1', 9))
attempt(os.setxattr, 'a', 'user.note', b'x')
libc = ctypes.CDLL(None, use_errno=True); libc.syscall(425, 1, 0); print(os.strerror(ctypes.get_errno()))`),
    );
    expect(effects).toEqual([
      'network 127.0.0.1:81',
      'socket /w/none',
      'socket @abstract',
      'network 127.0.0.1:9',
      'system-call setxattr',
    ]);
    expect(stdout).toBe('Function not implemented\n');
  });

  test('R', async () => {
    const { lines, effects } = await run(`Rscript -e 'setwd("sub"); write.csv(readLines("f"), "o.csv")'`);
    expect(lines).toEqual(
      expect.arrayContaining(['missed /w/.Rprofile', 'read /w/sub/f', 'written /w/sub/o.csv']),
    );
    expect(effects).toEqual([]);
  });
});

test.runIf(canTrace && inject('compiler') && inject('aligners'))('make, gcc and git', async () => {
  const files = { 'src/m.c': '#include "m.h"\nint main() {}', 'include/m.h': '' };
  const script = `make -C src CFLAGS=-I../include m && src/m && git init -q && git add include &&
    git -c user.name=Ada -c user.email=ada@example.org commit -qm first`;
  const { lines, effects, code } = await run(script, files);
  expect([code, effects]).toEqual([0, []]);
  const expected =
    'missed /w/src/Makefile, missed /w/src/m.h, read /w/include/m.h, written /w/src/m, executed /w/src/m';
  expect(lines).toEqual(expect.arrayContaining([...expected.split(', '), 'written /w/.git/index']));
});

describe.runIf(canTrace)('the tracer', () => {
  const WITHHELD = {
    a: '',
    'é1 \t': UNSENT,
    'old/u': UNSENT,
    u: UNSENT,
    hidden: UNLISTED,
    '__pycache__/m.pyc': UNSENT,
  };

  test('is found to work here', async () => {
    expect(await tracerProblem()).toBeUndefined();
  });

  test('stops a hopeless copy, and keeps its whole log', async () => {
    // The sandbox has no resolv.conf, so DNS is its own loopback.
    const scripts = ['cat é* a', './u', 'ls hidden', 'getent hosts example.invalid'];
    const results = await Promise.all(scripts.map((script) => traced(`${script}; sleep 1000`, WITHHELD)));
    for (const result of results) expect(result).toMatchObject({ incomplete: true, problem: '' });
    const [reading, running, listing, resolving] = results;
    expect(ownAccesses(reading)).toContain('read /w/a');
    expect(ownAccesses(running)).toContain('executed /w/u');
    expect(ownAccesses(listing)).toContain('listed /w/hidden');
    expect(resolving.sideEffects).toContainEqual({ kind: 'network', subject: '127.0.0.1:53' });
  });

  test("stops a copy that runs one of Slurm's commands, which would wait a minute for its settings", async () => {
    const result = await traced('cp /bin/true sinfo; ./sinfo; sleep 1000');
    expect(result).toMatchObject({ incomplete: true, problem: '' });
  });

  test('lets a copy read a cache, or what it put in the place of an unsent file', async () => {
    const script = `stat u hidden; cat __pycache__/*; echo >u; cat u; echo >t; mv t é*; cat é*
      mkdir new; echo >new/u; mv old older; mv new old; cat old/u; sleep 4; exit 7`;
    expect(await traced(script, WITHHELD)).toMatchObject({ code: 7, incomplete: false });
  });

  test('leaves a task its grace after SIGTERM, even if that reaches the tracer too', async () => {
    const copy = await startTraced(
      `trap 'sleep 0.2; cat a; exit 5' TERM; echo ready; sleep 1000 & wait`,
      FILES,
    );
    await expect.poll(() => copy.output.stdout).toBe('ready\n');
    terminateProcessTree(copy.pid, (pid) => readFileSync(`/proc/${pid}/comm`, 'utf8') !== 'bwrap\n');
    const result = await copy.ended;
    expect([result.code, result.incomplete, ownAccesses(result)]).toEqual([5, false, ['read /w/a']]);
  });

  test('stops a copy whose log cannot be stored', async () => {
    const copy = await startTraced('while :; do [ -e $RANDOM$RANDOM ]; done', {}, {}, { isDiskFull: true });
    expect(await copy.ended).toMatchObject({ code: null, incomplete: true });
  });

  test('gives an incomplete trace for a log that is damaged in any way', async () => {
    const { dir, trees, log } = await run('cat a');
    const [text, stored] = [log(), readFileSync(dir.path('trace-log'))];
    const lines = text.split(/(?<=\n)/);
    const reading = lines.findIndex((line) => line.includes('"a"'));
    const damaged = [
      stored.subarray(0, -4),
      ...['', text.slice(0, -1), lines.slice(0, -1).join(''), text.replace('task-begins', 'other')].map(
        (each) => gzipSync(each),
      ),
      ...['nonsense\n', '1 open("a", O_RDONLY) = 3\n'].map((line) =>
        gzipSync(lines.with(reading, line).join('')),
      ),
    ];
    for (const bytes of damaged) {
      writeFileSync(dir.path('trace-log'), bytes);
      expect((await readTrace(dir, trees)).incomplete).toBe(true);
    }
  });
});
