import * as fs from 'node:fs';
import { join, relative } from 'node:path';
import { range } from 'es-toolkit';
import { describe, expect, test } from 'vitest';
import { busyPeriods, noteJobsAtHome } from './activity.ts';
import { readClaims } from './claims.ts';
import { sweepDeliveries } from './sweep.ts';
import { offer } from './testing/agent-process.ts';
import { ENDED_US, Example, LOG, STARTED_US, treeOf } from './testing/example.ts';
import { armShims, disarmShims, shimsFor } from './testing/kill-points.ts';
import { REQUEST } from './testing/mock-slurm.ts';
import { withUserLock } from './user-lock.ts';

const KEPT = ['644 f\n', '644 old\n', '644 t\n'];

describe('a delivery', () => {
  test.each([
    ['beside the state', false],
    ['on another file system', true],
  ])('makes every kind of change %s, and keeps what it replaces for a week', async (_, elsewhere) => {
    const example = new Example({ elsewhere });
    const copy = example.everyChange();
    const visible = () =>
      Object.fromEntries(
        Object.entries(treeOf(example.work)).filter(
          ([path]) => !(elsewhere && path.startsWith('.intertie-')),
        ),
      );
    expect(await example.offer(copy)).toBeUndefined();
    expect(visible()).toEqual(copy.before);
    expect(example.slurm.request('1')).toEqual({
      NumCPUs: '1',
      MinMemoryNode: '211',
      TimeLimit: '1',
      Requeue: '1',
    });

    expect(await example.runJob()).toBe('COMPLETED');
    expect([visible(), example.log(), example.runs()]).toEqual([copy.after, LOG, '']);
    expect(await example.settle()).toEqual({ kind: 'delivered', isSettled: true });
    await sweepDeliveries(example.state);
    expect(example.held()).toEqual(KEPT);
    example.sh(`touch -chd '8 days ago' '${example.state.userDir}'/replaced/* .intertie-*/* || :`);
    await sweepDeliveries(example.state);
    expect([treeOf(example.work), example.held()]).toEqual([copy.after, []]);
  });

  test('keeps what all jobs replace on another file system in one directory, above the allowed one', async () => {
    const example = new Example({ elsewhere: true });
    example.sh('mkdir project; echo old >project/2; echo old >project/3');
    const rules = { allowed: [{ path: example.at('project'), except: [] }] };
    for (const id of ['2', '3']) {
      example.slurm.submit(id);
      const changes = [example.file(`project/${id}`, 'new')];
      const request = example.request({ changes, preconditions: [example.unchanged(`project/${id}`)] }, id);
      await offer({ ...request, rules });
      await example.runJob(id);
    }
    expect(treeOf(example.at('project'))).toEqual({ 2: '644 new', 3: '644 new' });
    expect(fs.readdirSync(example.work)).toEqual(['.intertie-delivery-files', 'project']);
    expect(example.held()).toEqual(['644 old\n', '644 old\n']);
  });

  test('is finished, and not swept away, if its job died after the commit over a week ago', async () => {
    const example = new Example();
    const copy = example.everyChange();
    await example.offer(copy);
    example.slurm.install('sync', 'kill -9 0');
    await example.runJob();
    example.slurm.install('sync', 'true');
    example.sh(`touch -d '8 days ago' '${example.state.userDir}'/replaced/*`);
    await sweepDeliveries(example.state);
    expect([treeOf(example.work), example.held()]).toEqual([copy.after, KEPT]);
  });

  test("moves times to home's clock in their order, but not those that the script chose", async () => {
    const example = new Example();
    const times = { first: STARTED_US, second: STARTED_US + 1, last: ENDED_US, unpacked: 1e15 };
    await example.offer({
      changes: Object.entries(times).map(([name, mtimeUs]) => example.file(name, '', { mtimeUs })),
    });
    await example.runJob();
    const [first, second, last, unpacked] = Object.keys(times).map((name) =>
      Number(fs.statSync(example.at(name), { bigint: true }).mtimeNs / 1000n),
    );
    expect([second - first, last - first, unpacked]).toEqual([1, 60e6, 1e15]);
    expect(Math.abs(last / 1000 - Date.now())).toBeLessThan(50_000);
  });

  test('merges a directory that two tasks made, and delivers only one of two that made the same file', async () => {
    const example = new Example();
    const ids = ['2', '3', '4'];
    for (const id of ids) {
      example.slurm.submit(id);
      const changes = [
        example.directory('out'),
        example.directory('out/all'),
        example.file(`out/all/${id === '2' ? 'own' : 'same'}`, id),
      ];
      await example.offer({ changes }, id);
    }
    const states = await Promise.all(ids.map((id) => example.runJob(id)));
    const winner = states[1] === 'COMPLETED' ? '3' : '4';
    expect(states.sort()).toEqual(['COMPLETED', 'COMPLETED', 'PENDING']);
    expect(treeOf(example.at('out'))).toEqual({
      all: '755 /',
      'all/own': '644 2',
      'all/same': `644 ${winner}`,
    });
  });

  test('starts a few programs for thousands of files', async () => {
    const example = new Example();
    const names = range(2_000).map((at) => `file-${at}`);
    example.sh(`mkdir old gone; for dir in old gone; do (cd $dir; touch ${names.join(' ')}); done`);
    const changes = names.flatMap((name) => [
      { kind: 'removal', path: example.at(`gone/${name}`) },
      example.file(`old/${name}`, name, { isRewritten: true }),
    ]);
    await example.offer({
      changes,
      preconditions: changes.map(({ path }) => example.unchanged(relative(example.work, path))),
    });
    for (const [name, script] of shimsFor(example.dir, 'true')) example.slurm.install(name, script);
    armShims(example.dir, 30);
    expect([await example.runJob(), disarmShims(example.dir)]).toEqual(['COMPLETED', undefined]);
    expect(treeOf(example.at('old'))).toEqual(Object.fromEntries(names.map((name) => [name, `644 ${name}`])));
    expect([treeOf(example.at('gone')), example.held().length]).toEqual([{}, 4_000]);
  });

  test('adds to a file that a job at home begins after the last check', async () => {
    const example = new Example();
    await example.offer({ changes: [example.file('rows', 'ours\n', { isAppended: true })] });
    example.slurm.install('sync', `[ -e '${example.at('rows')}' ] || echo theirs >'${example.at('rows')}'`);
    await example.runJob();
    expect(treeOf(example.work)).toEqual({ rows: '644 theirs\nours\n' });
  });
});

describe('the last check', () => {
  test.each([
    ['data/in', 'touch -r data/in time; echo IN >data/in; touch -r time data/in; rm time'],
    ['new/.hidden', 'mkdir new; touch new/.hidden'],
    ['tmp', 'touch tmp/.more'],
    ['out', 'mv out elsewhere; ln -s elsewhere out'],
  ])(
    'gives the job its request back if %s has changed, and the script sees a first run',
    async (path, edit) => {
      const example = new Example();
      await example.offer(example.everyChange());
      example.sh(edit);
      const before = treeOf(example.work);
      expect(await example.runJob()).toBe('PENDING');
      expect(example.slurm.request('1')).toEqual(REQUEST);
      const reason = { kind: 'changed-before-delivery', subject: example.at(path) };
      expect(await example.settle()).toEqual({ kind: 'withdrawn', reason, isSettled: true });
      expect(await example.runJob()).toBe('COMPLETED');
      expect([treeOf(example.work), example.runs(), example.log(), example.held()]).toEqual([
        before,
        '4000 0\n',
        '',
        [],
      ]);
    },
  );

  test('notices that a staged file was purged', async () => {
    const example = new Example({ elsewhere: true });
    await example.offer({ changes: [example.file('a', 'a'), example.file('b', 'b')] });
    example.sh('rm .intertie-*/*/staged/*/a');
    expect([await example.runJob(), treeOf(example.work)]).toEqual(['PENDING', {}]);
  });

  test('has no time to give back where Slurm would refuse that', async () => {
    const example = new Example();
    fs.writeFileSync(join(example.slurm.dir, 'time-is-denied'), '');
    await example.offer({ changes: [] });
    expect(example.slurm.request('1')).toMatchObject({ NumCPUs: '1', TimeLimit: REQUEST.TimeLimit });
  });
});

describe('a job that does not deliver', () => {
  test('runs its script if it starts first, and nothing stays staged', async () => {
    const example = new Example({ elsewhere: true });
    const copy = example.everyChange();
    await example.runJob();
    example.slurm.set('1', { JobState: 'RUNNING' });
    expect(await example.offer(copy)).toEqual({ kind: 'started-first' });
    expect([treeOf(example.work), example.runs(), example.slurm.request('1')]).toEqual([
      copy.before,
      '4000 0\n',
      REQUEST,
    ]);
    expect(readClaims(example.state, 's')).toMatchObject([{ taskId: '1', restartCount: 0, holder: 'job' }]);

    expect(busyPeriods(example.state)).toMatchObject([{ toMs: Number.POSITIVE_INFINITY }]);
    await noteJobsAtHome(example.state, false);
    const [{ fromMs, toMs }] = busyPeriods(example.state);
    const ranMs = fs.statSync(join(example.dir, 'ran')).mtimeMs;
    expect([fromMs <= ranMs, ranMs <= toMs + 1, Number.isFinite(toMs)]).toEqual([true, true, true]);
  });

  test.each([
    [{ JobState: 'CANCELLED' }, 'stopped-before-delivery'],
    [{ Reason: 'JobHeldUser' }, 'stopped-before-delivery'],
    [{ Reason: 'QOSMinGRES' }, 'shrunk-job-stuck'],
  ])('leaves nothing if Slurm lists it with %o', async (fields, kind) => {
    const example = new Example({ elsewhere: true });
    const copy = example.everyChange();
    await example.offer(copy);
    example.slurm.set('1', fields);
    expect(await example.settle()).toMatchObject({ kind: 'withdrawn', reason: { kind }, isSettled: true });
    expect(treeOf(example.work)).toEqual(copy.before);
    if (fields.Reason) expect(example.slurm.request('1')).toEqual(REQUEST);
  });

  test('runs its script without the state, unless it is shrunk', async () => {
    const example = new Example();
    example.slurm.submit('2');
    await example.offer({ changes: [] });
    fs.rmSync(join(example.state.submissionDir('s'), 'deliveries'), { recursive: true });
    expect([await example.runJob('1'), example.log('1')]).toEqual([
      'FAILED',
      expect.stringContaining('was shrunk'),
    ]);
    fs.rmSync(example.state.userDir, { recursive: true });
    expect([await example.runJob('2'), example.log('2'), example.runs()]).toEqual([
      'COMPLETED',
      '',
      '4000 0\n',
    ]);
  });

  test('runs its script if it merely has as much memory as a shrunk job', async () => {
    const example = new Example();
    example.slurm.set('1', { MinMemoryNode: '211' });
    expect([await example.runJob(), example.runs()]).toEqual(['COMPLETED', '211 0\n']);
  });

  test('runs its script at full size when its user requeues it after a delivery', async () => {
    const example = new Example();
    await example.offer({ changes: [] });
    await example.runJob('1', '/bin/bash');
    example.sh('scontrol requeue 1');
    const states = [await example.runJob('1', '/bin/bash'), await example.runJob('1', '/bin/bash')];
    expect([states, example.runs(), example.log()]).toEqual([['PENDING', 'COMPLETED'], '4000 1\n', LOG]);
  });
});

describe('staging', () => {
  test.each([
    ['other bytes', () => [Buffer.from('b')]],
    [
      'bytes without end',
      function* () {
        for (;;) yield Buffer.alloc(2 ** 16);
      },
    ],
  ])('refuses %s', async (_, chunks) => {
    const example = new Example({ elsewhere: true });
    const download = (blobs, save) => save(blobs[0], chunks());
    const reason = await offer({ ...example.request({ changes: [example.file('a', 'a')] }), download });
    expect(reason).toEqual({ kind: 'damaged-result', subject: example.at('a') });
    expect([treeOf(example.work), readClaims(example.state, 's')]).toEqual([{}, []]);
  });

  test('writes through no link, and nowhere but in the allowed directories', async () => {
    const example = new Example();
    fs.symlinkSync(example.dir, example.at('old'));
    const link = { kind: 'link', path: example.at('new'), target: example.dir, mtimeUs: ENDED_US };
    for (const changes of [
      [example.file('old/x', '')],
      [link, example.file('new/x', '')],
      [link, example.directory('new/d'), example.file('new/d/x', '')],
      [example.file('x', '', { path: join(example.dir, 'x') })],
      [example.file('x', '', { path: `${example.work}/../x` })],
      [{ kind: 'hard-link', path: example.at('x'), target: example.at('old/wrapper') }],
      [{ kind: 'hard-link', path: example.at('x'), target: join(example.dir, 'wrapper') }],
    ])
      expect(await example.offer({ changes })).toMatchObject({ kind: 'cannot-stage' });
  });
});

test("the user's lock lets one holder in at a time", async () => {
  const { state } = new Example();
  const events = [];
  const work = async () => {
    events.push('in');
    await new Promise((resolve) => setTimeout(resolve, 20));
    events.push('out');
  };
  await Promise.all([1, 2, 3].map(() => withUserLock(state, work)));
  expect(events.join()).toBe('in,out,in,out,in,out');
});
