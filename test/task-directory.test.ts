import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { scratch, start } from './support/command.ts';
import { Federation } from './support/federation.ts';
import { expectOrdinaryDirectory, MANY_FILES } from './support/task-directory.ts';

const net = new Federation();
const unconfinedC = (text, name) =>
  name === 'c' ? text.replace(/^(# )?isolation = .*/m, 'isolation = "none"') : text;
beforeAll(() => net.up([1, 2, 2], { edit: unconfinedC }));
afterAll(() => net.down());

const read = (dir, path) => readFileSync(join(dir, path), 'utf8');
const atB = (options, script, dir) =>
  net.run(
    ['run', '-n', '--sites', 'b', ...options.split(' ').filter(Boolean), '--', 'sh', '-c', script],
    dir,
  );

describe("a task's directory", () => {
  test.each([
    ['a few inputs', 'b', 0],
    ['many inputs', 'b', MANY_FILES],
    ['many inputs and no sandbox', 'c', MANY_FILES],
  ])('with %s is as at home', (_, site, extraFiles) => expectOrdinaryDirectory(net, site, extraFiles));

  test('a large shared input is laid out once, and what one task does to it no other sees', async () => {
    const dir = scratch({ 'ref/large': Buffer.alloc(20 * 2 ** 20), 'ref/1.own': '', 'ref/2.own': '' });
    const script = `echo {index} >> ref/large; touch ref/new{index}; ${net.gate('both')}; tail -c 4 ref/large | tr -d '\\0'; ls ref`;
    const trees = () => readdirSync(join(net.b.dir, 'tasks')).filter((name) => name.startsWith('shared-'));
    const before = trees().length;
    const options = '--sites b --needs gate --array 1-2 --in ref/large --in ref/{index}.own --out ref/new*';
    const id = await net.submit(options, script, dir);
    await net.running(id, 2);
    expect(trees()).toHaveLength(before + 1);
    net.open('both');
    await net.ended(id);
    expect(await net.ok(['logs', id])).toBe('1\n1.own\nlarge\nnew1\n2\n2.own\nlarge\nnew2\n');
  });

  test.each(['b', 'c'])(
    'at %s, directories of look-alike files that change places come back',
    async (site) => {
      const files = (top) => Array.from({ length: MANY_FILES / 2 }, (_, at) => [`${top}/${at}`, top]);
      const dir = scratch(Object.fromEntries([...files('x'), ...files('y')]));
      execFileSync('sh', ['-c', 'touch -d 2020-01-01 x/* y/*'], { cwd: dir });
      await net.ok(
        ['run', '-n', '--sites', site, '--in', '.', '--', 'sh', '-c', 'mv x t; mv y x; mv t y'],
        dir,
      );
      expect([read(dir, 'x/7'), read(dir, 'y/7')]).toEqual(['y', 'x']);
    },
  );

  test('a job of one task can rename a directory of many inputs in one step', async () => {
    const dir = scratch(
      Object.fromEntries(Array.from({ length: MANY_FILES }, (_, at) => [`x/${at}`, `${at}`])),
    );
    expect((await atB('--in x', `perl -e 'rename "x", "y" or die $!'`, dir)).stderr).toBe('');
    expect(read(dir, 'y/7')).toBe('7');
  });

  test("new files get the user's umask, and no setuid bit comes back", async () => {
    const dir = scratch();
    const words = ['run', '-n', '--sites', 'b', '--', 'sh', '-c', 'touch plain; touch tool; chmod 6755 tool'];
    const under = ['sh', '-c', 'umask 027; exec "$@"', 'sh'];
    await start(words, { cwd: dir, under, env: { INTERTIE_DIR: net.a.dir } }).done;
    expect(['plain', 'tool'].map((name) => statSync(join(dir, name)).mode & 0o7777)).toEqual([0o640, 0o755]);
  });

  test('a link counts as its target where that does not travel, or outputs lie beneath it', async () => {
    const dir = scratch({ 'data/v2': 'two', 'runs/3/old': '' });
    symlinkSync('data/v2', join(dir, 'latest'));
    symlinkSync('runs/3', join(dir, 'run'));
    const script = '[ ! -L latest ] && cat latest > run/copy';
    expect((await atB('--in latest --in run --in runs --out run/copy', script, dir)).stderr).toBe('');
    expect(read(dir, 'runs/3/copy')).toBe('two');
    await atB('--in . --out run', 'echo new > run/more', dir);
    expect(read(dir, 'runs/3/more')).toBe('new\n');
  });

  test("a link by the task's absolute path comes back relative, and one to a file that stays behind fails", async () => {
    const dir = scratch();
    await atB('', 'mkdir d; echo 1 > f; ln -s "$PWD/f" d/l', dir);
    expect(readlinkSync(join(dir, 'd/l'))).toBe('../f');
    const { code, stderr } = await atB('--out best', 'echo 9 > epoch9; ln -s epoch9 best', dir);
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining('is a link to "epoch9", which no --out names'),
    ]);
  });

  test('a link to an input whose change stays behind fails too', async () => {
    const dir = scratch({ epoch9: 'old' });
    expect((await atB('--in . --out kept', 'ln -s epoch9 kept', dir)).code).toBe(0);
    const { stderr } = await atB('--in . --out best', 'echo new > epoch9; ln -s epoch9 best', dir);
    expect(stderr).toContain('is a link to "epoch9", which no --out names');
  });

  test('doctor says whether a large input is copied for each task', async () => {
    const findingAt = async (site) =>
      (await net.json(['doctor'], site)).find(({ check }) => check === 'shared inputs');
    expect((await findingAt(net.c)).text).toMatch(/copied for each task|reflinks/);
    const hasOverlays = inject('sandboxed') && execFileSync('bwrap', ['--help']).includes('--overlay');
    if (hasOverlays) expect((await findingAt(net.b)).text).toMatch(/overlay/);
  });
});

describe('fetch and run', () => {
  const keptIn = ({ stderr }) => /kept in (\S+)/.exec(stderr)?.[1];

  test("keep a file of the user's that an output replaces, say where, and never send that copy", async () => {
    const dir = scratch({ 'results/all.csv': 'a year of rows\n' });
    const first = await atB('', 'mkdir results; echo new >> results/all.csv', dir);
    expect([read(dir, 'results/all.csv'), read(dir, `${keptIn(first)}/results/all.csv`)]).toEqual([
      'new\n',
      'a year of rows\n',
    ]);
    const second = await atB('--in .', 'ls -A; echo newer > results/all.csv', dir);
    expect([second, read(dir, 'results/all.csv')]).toEqual([
      { code: 0, stdout: 'results\n', stderr: '' },
      'newer\n',
    ]);
  });

  test('keep an edit made after an earlier fetch, and a link, each time', async () => {
    const dir = scratch({ target: 'mine' });
    symlinkSync('target', join(dir, 'linked'));
    const id = await net.submit('', 'echo v1 | tee report > linked');
    await net.ended(id);
    const fetch = async () => JSON.parse(await net.ok(['fetch', id, '--json'], dir)).replaced;
    const [link] = await fetch();
    expect([link.path, readlinkSync(join(dir, link.keptAs)), read(dir, 'target')]).toEqual([
      'linked',
      'target',
      'mine',
    ]);
    expect(await fetch()).toEqual([]);
    const kept = [];
    for (const edit of ['v2\n', 'v3\n']) {
      writeFileSync(join(dir, 'report'), edit);
      kept.push(...(await fetch()));
    }
    expect(kept.map(({ keptAs }) => read(dir, keptAs))).toEqual(['v2\n', 'v3\n']);
  });

  test('keep a file that became a directory and a directory that became a link, unless the task failed', async () => {
    const dir = scratch({ f: 'file', 'd/x': 'inner' });
    const script = 'rm f; mkdir f; echo new > f/g; mv d e; ln -s e d';
    await atB('--in .', `${script}; exit 1`, dir);
    expect([read(dir, 'f'), readdirSync(dir)]).toEqual(['file', ['d', 'e', 'f']]);
    const kept = keptIn(await atB('--in f --in d', script, dir));
    expect([read(dir, 'f/g'), readlinkSync(join(dir, 'd'))]).toEqual(['new\n', 'e']);
    expect([read(dir, `${kept}/f`), read(dir, `${kept}/d/x`)]).toEqual(['file', 'inner']);
  });

  test('bring back read-only directories, and what changed inside one', async () => {
    const dir = scratch({ 'old/f': '1\n' });
    chmodSync(join(dir, 'old'), 0o555);
    await atB('--in .', 'echo 2 >> old/f; mkdir new; touch new/g; chmod 550 new', dir);
    const modes = ['old', 'new'].map((name) => statSync(join(dir, name)).mode & 0o777);
    execFileSync('chmod', ['-R', 'u+w', dir]);
    expect([read(dir, 'old/f'), modes]).toEqual(['1\n2\n', [0o555, 0o550]]);
  });

  test("can share a directory, and clear only an interrupted one's draft, which is never an input", async () => {
    const [live, abandoned] = [process.pid, 2 ** 22 + 1].map((pid) => `.intertie-draft-${pid}-0f`);
    const dir = scratch({ [live]: '', [abandoned]: '' });
    const id = await net.submit('--in .', 'ls -A; for n in 1 2 3; do head -c 8M /dev/zero > $n; done', dir);
    await net.ended(id);
    await Promise.all([1, 2, 3].map(() => net.ok(['fetch', id], dir)));
    expect([await net.ok(['logs', id]), readdirSync(dir)]).toEqual(['', [live, '1', '2', '3']]);
  });

  test('do not take a file for their own because an output once had the same bytes', async () => {
    const dir = scratch({ notes: 'same\n' });
    expect(keptIn(await atB('', 'echo same > notes', dir))).toBeUndefined();
    expect(read(dir, `${keptIn(await atB('', 'echo other > notes', dir))}/notes`)).toBe('same\n');
  });
});

test.runIf(inject('aligners'))(
  'a real pipeline gives at a partner what it gives at home, twice',
  async () => {
    let seed = 1;
    const random = (below) => {
      seed = (seed * 48_271) % 2_147_483_647;
      return seed % below;
    };
    const genome = Array.from({ length: 20_000 }, () => 'ACGT'[random(4)]).join('');
    const reads = (name) =>
      Array.from({ length: 20 }, (_, at) => {
        const from = random(genome.length - 100);
        return `@${name}.${at}\n${genome.slice(from, from + 100)}\n+\n${'I'.repeat(100)}\n`;
      }).join('');
    const files = {
      'ref/genome.fa': `>chr1\n${genome}\n`,
      ...Object.fromEntries([1, 2, 3].map((sample) => [`reads/${sample}.fq`, reads(sample)])),
      Makefile: [
        'merged.bam: $(patsubst reads/%.fq,bam/%.bam,$(wildcard reads/*.fq))\n\tsamtools merge -f $@ $^',
        'bam/%.bam: reads/%.fq ref/genome.fa.bwt\n\tmkdir -p bam; bwa mem ref/genome.fa $< | samtools sort -o $@',
        'ref/genome.fa.bwt: ref/genome.fa\n\tbwa index $<; samtools faidx $<\n',
      ].join('\n'),
    };
    const [home, away] = [scratch(files), scratch(files)];
    const alignments = (cwd) => execFileSync('samtools', ['view', 'merged.bam'], { cwd, encoding: 'utf8' });
    for (const lines of [60, 80]) {
      const steps = execFileSync('make', {
        cwd: home,
        encoding: 'utf8',
        stdio: 'pipe',
        env: { PATH: process.env.PATH },
      });
      expect(await net.ok(['run', '-n', '--sites', 'b', '--in', '.', '--', 'make'], away)).toBe(steps);
      expect(alignments(away)).toBe(alignments(home));
      expect(alignments(away).match(/\tchr1\t/g)).toHaveLength(lines);
      const more = reads('more');
      for (const dir of [home, away]) appendFileSync(join(dir, 'reads/2.fq'), more);
    }
    expect(existsSync(join(away, '.intertie-replaced'))).toBe(false);
  },
);
