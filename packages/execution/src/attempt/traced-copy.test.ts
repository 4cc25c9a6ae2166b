import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeTree } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { busyboxImage, having, link, writable } from '../testing/mounts.ts';
import { siteWith } from '../testing/runtime-site.ts';
import { launch } from '../testing/site.ts';
import { ADA, readOutputs } from '../testing/traces.ts';
import { endingOf } from './ending.ts';
import { withGivenTrees } from './traced-copy.ts';

const OLD = { mtimeUs: 1_500_000_000_123_456 };
const old = (thing, mode = 0o644) => having({ ...OLD, mode }, thing);
const unsent = (unsentBytes) => having({ ...OLD, mode: 0o640, unsentBytes });

/** Returns a function that runs a script as a copy, and collects it. */
async function copySite(options = {}, supervisor = 'runner') {
  const site = await siteWith('bubblewrap', supervisor, options);
  // Some trees have directories that only root could empty as they are.
  onTestFinished(() => removeTree(site.spoolDir));
  let copies = 0;
  return async (script, trees, more = {}) => {
    const task = launch(`t${++copies}`, script, { traced: ADA, ...more });
    const ran = await site.run(task, { trees });
    const collect = async () => {
      const outcome = await ran.attempt.collect(endingOf(task, ran.dir));
      const outputs =
        outcome.outputs && readOutputs(site.blobStores.results(site.self, task.key), outcome.outputs);
      return { ...ran, ...outputs, outcome, collect };
    };
    return collect();
  };
}

const runCopy = async (...words) => (await copySite())(...words);
const pathsOf = ({ written }) => written.map(({ path }) => `/${path}`);

describe.runIf(inject('sandboxed') && inject('tracing'))('a traced task', () => {
  test.each(['runner', 'batch-system'])(
    'is its user, on a machine of its own with no network (%s)',
    async (supervisor) => {
      const run = await copySite({ network: true }, supervisor);
      const script = `id -un; id -u; id -gn; id -g; echo ~ada ~; stat -c %U:%G /home/ada; grep -c : /proc/net/dev
      find /tmp /var/tmp /dev/shm /task -mindepth 1; touch /tmp/a; ls /var/tmp; stat -c %a /tmp /var/tmp
      getent ahostsv4 $(hostname) >/dev/null; ls /proc/self/fd | grep -x . | xargs; echo $$ >&2; hostname >&2`;
      const trees = { '/home/ada': writable({}) };
      const copies = await Promise.all([1, 2, 3].map(() => run(script, trees)));
      const lines = ['ada', 5001, 'lab', 600, '/home/ada /home/ada', 'ada:lab', 1, 1777, 1777, '0 1 2 3', ''];
      expect(copies[0].stdout).toBe(lines.join('\n'));
      expect(copies[0].trace.sideEffects.filter(({ kind }) => kind === 'network')).toEqual([]);
      const distinct = (line) => new Set(copies.map(({ stderr }) => stderr.split('\n')[line])).size;
      // Two of three random ids may be equal by chance.
      expect(distinct(0)).toBeGreaterThan(1);
      expect(distinct(1)).toBe(3);
    },
  );

  test('is stopped soon after it reads an unsent file, under either supervisor', async () => {
    const trees = { '/p': writable({ u: unsent(1) }) };
    const stopped = async (supervisor) => (await copySite({}, supervisor))('cat /p/u; sleep 1000', trees);
    for (const { outcome, trace } of await Promise.all(['runner', 'batch-system'].map(stopped))) {
      expect([outcome.cause, trace.incomplete]).toEqual(['signal', true]);
      expect(trace.accesses).toContainEqual({ kind: 'read', path: '/p/u', followsLink: true });
    }
  });

  test('sees the sizes, modes and times of its origin, and an unsent file takes no room', async () => {
    const project = old(
      {
        huge: unsent(2 ** 40),
        a: old('x'),
        b: having({ hardLink: 'root/a' }, 'x'),
        shut: old({ in: old('y', 0o400) }, 0o555),
      },
      0o750,
    );
    const script = `cd /p; stat -c '%n %a %.6Y' . shut shut/in; stat -c '%n %s %b %a %Y' huge; stat -c %h a shut/in`;
    const { stdout, trace } = await runCopy(script, { '/p': writable(project) });
    const time = '1500000000.123456';
    expect(stdout).toBe(
      `. 750 ${time}\nshut 555 ${time}\nshut/in 400 ${time}\nhuge ${2 ** 40} 0 640 1500000000\n2\n1\n`,
    );
    expect(trace).toMatchObject({ written: [], removed: [], incomplete: false });
  });

  test('returns all that differs, the same when asked again, and leaves the next copy its own files', async () => {
    const run = await copySite();
    const files = ['same', 'gone', 'hidden', 'mode', 'linked', 'kind'].map((name) => [name, old('abc')]);
    const trees = {
      '/p': writable({ ...Object.fromEntries(files), 'from/d/e/f': old('moved'), to: {}, 'tmp/a/b': 'x' }),
    };
    const script = `cd /p; cp -p hidden /tmp/h; printf xyz 1<>hidden; touch -r /tmp/h hidden
      rm -r gone tmp kind; mkdir kind; chmod 600 mode; ln linked second; ln -s /etc/passwd link
      perl -e 'rename "from/d", "to/d" or die'; printf new >'-a "b
c'; ln ./-a* z; mkdir shut; printf secret >shut/f; chmod 0 shut/f shut`;
    const { trace, texts, outputNames, stderr, collect } = await run(script, trees);
    expect(stderr).toBe('');
    expect(texts).toEqual({
      '/p/-a "b\nc': 'new',
      '/p/hidden': 'xyz',
      '/p/mode': 'abc',
      '/p/shut/f': 'secret',
      '/p/to/d/e/f': 'moved',
    });
    expect(outputNames).toHaveLength(6);
    expect(trace.removed).toEqual(['/p/from/d', '/p/gone', '/p/kind', '/p/tmp']);
    expect(Object.fromEntries(trace.written.map((entry) => [entry.path, entry]))).toMatchObject({
      'p/kind': { mode: 0o755 },
      'p/link': { link: '/etc/passwd' },
      'p/mode': { mode: 0o600, ...OLD },
      'p/second': { hardLink: 'p/linked', content: { bytes: 3 } },
      'p/shut': { mode: 0 },
      'p/shut/f': { mode: 0 },
      'p/z': { hardLink: 'p/-a "b\nc' },
    });
    const { mtimeUs } = trace.written.find(({ path }) => path === 'p/z');
    expect([trace.startedUs <= mtimeUs, mtimeUs <= trace.endedUs]).toEqual([true, true]);
    expect((await collect()).trace).toEqual(trace);
    expect((await run('cat /p/hidden /p/gone', trees)).stdout).toBe('abcabc');
  });

  test('returns no bytes for an unsent file, unless it was written anew', async () => {
    const trees = { '/p': writable({ moved: unsent(2 ** 40), grown: unsent(2 ** 40), redone: unsent(3) }) };
    const { trace, texts } = await runCopy('cd /p; mv moved there; echo >>grown; printf abc >redone', trees);
    expect(texts).toEqual({ '/p/redone': 'abc' });
    expect(trace.written.flatMap(({ unsentBytes }) => unsentBytes ?? [])).toEqual([2 ** 40 + 1, 2 ** 40]);
  });

  test.each([
    ['mkfifo /p/pipe', 'mknod /p/pipe'],
    ['touch -d 1960-01-01 /p/file', 'mknod /p/file'],
    ['chmod u+s /p/file', 'chmod /p/file'],
    ['mv /p/envs /p/other', 'rename /p/envs/one'],
  ])('`%s` is a side effect', async (script, subject) => {
    const { trace } = await runCopy(script, {
      '/p': writable({ file: 'x', envs: {} }),
      '/p/envs/one': { bin: 'x' },
    });
    expect(trace.sideEffects).toContainEqual({ kind: 'system-call', subject });
    expect(trace).toMatchObject({ written: [], removed: [] });
  });

  test.for([
    ['the system', '/home', {}],
    ['/tmp', '/tmp/homes', {}],
    [
      'an image',
      '/home',
      {
        get '/'() {
          return busyboxImage();
        },
      },
    ],
  ])('has mounts within each other in %s', async ([where, top, system], { skip }) => {
    skip(where === 'an image' && !inject('imageTools'));
    const home = `${top}/ada`;
    const trees = {
      ...system,
      [home]: writable(having({ unlisted: true, ...OLD }, { '.cache': {} })),
      [`${home}/.bashrc`]: 'rc ',
      [`${home}/data`]: link('work/p'),
      [`${home}/work/p`]: writable(old({ input: 'in ', 'venv/stale': 'x' }, 0o755)),
      [`${home}/work/p/venv`]: { lib: 'lib ' },
      [`${home}/work/p/venv/var`]: writable({}),
    };
    const script = `cd ${home}; stat -c %Y . work/p; cat .bashrc data/input data/venv/lib; id -un
      for path in ../x .bashrc data/venv/x data/venv/stale/x; do ! (: >$path) 2>/dev/null || echo wrote $path; done
      ln data/input .cache/input; printf v >data/venv/var/v`;
    const { stdout, stderr, trace } = await runCopy(script, trees);
    expect([stdout, stderr]).toEqual(['1500000000\n1500000000\nrc in lib ada\n', '']);
    const changed = ['.cache', '.cache/input', 'work/p/venv/var', 'work/p/venv/var/v'];
    expect([pathsOf(trace), trace.removed]).toEqual([changed.map((path) => `${home}/${path}`), []]);
  });

  test("is led by none of its links into the host's files", async () => {
    const outside = scratchDir();
    mkdirSync(join(outside, 'sub'));
    writeFileSync(join(outside, 'sub', 'key'), 'key');
    const trees = {
      '/p': writable({
        a: link(outside),
        b: link(outside),
        c: link(outside),
        'ro/deep': link(outside),
        d: {},
      }),
      '/p/a/sub': writable({ mine: 'x' }),
      '/p/b': { file: 'x' },
      '/p/c': writable({ mine: 'x' }),
      '/p/ro': { deep: {} },
      '/p/ro/deep/sub': writable({ mine: 'x' }),
    };
    const script = `cd /p; ls a/sub b c ro/deep/sub | xargs; rmdir d; ln -s ${outside}/sub d`;
    const { stdout, texts, trace } = await runCopy(script, trees);
    expect([stdout, texts, pathsOf(trace)]).toEqual([
      'a/sub: mine b: file c: mine ro/deep/sub: mine\n',
      {},
      ['/p', '/p/d'],
    ]);
    expect(readdirSync(outside, { recursive: true })).toEqual(['sub', 'sub/key']);
  });

  test('finds system files at their real paths, whatever is mounted beside them', async () => {
    const trees = {
      '/usr/bin/stand-in': '#!/bin/sh\necho stood in',
      '/usr/share/from-home': {},
      '/etc/profile.d': { 'a.sh': '' },
    };
    const { stdout } = await runCopy(
      `stand-in; find /usr/bin /usr/share -maxdepth 1 -lname '/.intertie*'; realpath /bin/cat`,
      trees,
    );
    expect(stdout).toMatch(/^stood in\n(\/usr)?\/bin\/cat\n$/);
  });

  test('that fails returns its trace, and no files', async () => {
    const { outcome, trace, outputNames } = await runCopy('echo >/p/out; cat /p/missing', {
      '/p': writable({}),
    });
    expect([outcome.cause, outputNames, trace.incomplete]).toEqual(['exit-code', ['trace'], false]);
    expect(trace.accesses).toContainEqual(expect.objectContaining({ kind: 'missed', path: '/p/missing' }));
  });

  test('loses its idle processes when it ends, as under Slurm, and is incomplete if one was busy', async () => {
    const [run, trees] = [await copySite(), { '/p': writable({}) }];
    const inBash = (script) => run('', trees, { command: ['bash', '-c', script] });
    const idle = await inBash('exec > >(tee /p/log); (sleep 1.5; touch /p/late) & echo done');
    expect([idle.outcome.cause, idle.texts]).toEqual(['completed', { '/p/log': 'done\n' }]);
    const busy = await inBash('while :; do :; done &');
    expect([busy.outcome.cause, busy.trace.incomplete]).toEqual(['output-refused', true]);
  });

  test('is refused if its mounts together list more than the host can hold in memory', async () => {
    const tree = { manifest: { hash: 'a'.repeat(64), bytes: LIMITS.manifestBytes }, bytes: 0 };
    const mounts = ['/a', '/b', '/c'].map((path) => ({ path, tree }));
    await expect(withGivenTrees('prepare', { mounts })).rejects.toThrow('too many files in all');
  });

  test.each([[writable({})], [{ file: unsent(1) }], [having({ unlisted: true })]])(
    'alone gets a tree that is writable or partial (%#)',
    async (tree) => {
      await expect(runCopy('true', { '/p': tree }, { traced: undefined })).rejects.toThrow(
        'only a traced task',
      );
    },
  );
});
