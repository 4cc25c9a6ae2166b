import { range } from 'es-toolkit';
import { describe, expect, test } from 'vitest';
import { World } from '../../../../sim-harness/src/testing/world.ts';
import { jobKey } from '../../jobs/job.ts';
import { seededRandom } from '../../util/random.ts';
import { COPY_LEASE_MS } from './copy-table.ts';
import { explainSlurmJob, historyOf } from './explanation.ts';
import { slurmJobKey } from './slurm-jobs.ts';
import { groupTasks } from './task-groups.ts';

const ACCOUNT = { user: 'ada', uid: 1000, group: 'lab', gid: 1000, home: '/home/ada', shell: '/bin/sh' };
const SENT = [{ path: '/home/ada/fit', files: 3, bytes: 100 }];
const DELIVERED = { kind: 'delivered' };
const DROPPED = { kind: 'dropped', reason: { kind: 'not-sent', subject: '/data/x' } };

const reportOf = (fields) => ({
  slurmId: '7',
  name: 'fit',
  submittedAt: 5,
  state: 'waiting',
  copies: [],
  ...fields,
});
const withCopy = (job, fate, fields) =>
  reportOf({ state: 'copying', copies: [{ job: String(job), fate, sent: SENT }], ...fields });

function federation() {
  const site = { cpus: 2, abi: { system: 'debian-1' } };
  const world = new World({ a: site, b: site });
  const { a } = world;
  const submitCopy = (command) =>
    a.submit({
      command,
      needs: { cpus: 2, system: 'debian-1', tags: ['intertie-feature.tracing'] },
      work: { traced: { ...ACCOUNT, scriptKey: 'fit' } },
      forward: true,
    });
  const tell = (reports, owner = 'ada') => {
    const keys = reports.map((report) => slurmJobKey(owner, report));
    const ids = reports.flatMap(({ copies }) => copies.map(({ job }) => Number(job)));
    const jobs = new Map(keys.map((key) => [key, a.read('slurmJob', key)]));
    const copies = new Map(ids.map((id) => [id, a.read('closedCopy', jobKey(id))]));
    a.request(({ slurmJobs }) => slurmJobs.onReports(owner, reports, { jobs, copies }));
  };
  const summary = (owner) => a.request(({ travelTotals }) => travelTotals.summary(owner));
  const record = () => a.read('slurmJob', slurmJobKey('ada', reportOf()));
  return { world, a, submitCopy, tell, summary, record };
}

test('each task is in the group of the last report that named it', () => {
  const { below } = seededRandom(1);

  for (let round = 0; round < 200; round++) {
    const expected = {};
    const reports = range(1 + below(8)).map(() => {
      const first = below(20);
      const report = {
        tasks: [[first, first + below(8)]],
        state: ['waiting', 'home', 'travelled'][below(3)],
      };
      for (const task of range(first, report.tasks[0][1] + 1)) expected[task] = report.state;
      return report;
    });
    const groups = groupTasks(reports);
    const pairs = groups.flatMap(({ tasks, state }) =>
      tasks.flatMap(([first, last]) => range(first, last + 1).map((task) => [String(task), state])),
    );
    expect(pairs.sort()).toEqual(Object.entries(expected).sort());
    expect(groups).toHaveLength(new Set(Object.values(expected)).size);
  }
});

test('an array is explained by groups, and one of its tasks alone', () => {
  const travelled = (task, savedMs) =>
    withCopy(task, DELIVERED, { tasks: [[task, task]], state: 'travelled', savedMs });
  const history = historyOf([
    reportOf({ tasks: [[1, 9]], state: 'home', reason: { kind: 'network', subject: 'x' } }),
    withCopy(2, undefined, { tasks: [[2, 2]] }),
    travelled(2, 1_000),
    travelled(3, 2_000),
  ]);
  expect(explainSlurmJob(history).parts).toMatchObject([
    {
      tasks: [
        [1, 1],
        [4, 9],
      ],
      state: 'home',
      reason: { cure: expect.stringContaining('Download') },
      copies: [],
    },
    { tasks: [[2, 3]], savedMs: 3_000, copies: [{ task: 2, fate: 'delivered' }, { task: 3 }] },
  ]);
  expect(explainSlurmJob(history, 3).parts).toMatchObject([{ tasks: [[3, 3]], savedMs: 2_000 }]);
  expect(explainSlurmJob(history, 10).parts).toEqual([]);
});

describe("the gateway's records", () => {
  test('sites and CPU time are its own, and a repeated report counts once, after a restart too', () => {
    const { a, submitCopy, tell, summary, record } = federation();
    const [failed, good] = [submitCopy('fail 10'), submitCopy('sleep 30')];
    for (const job of [failed, good]) a.finish(job);
    const copies = [withCopy(failed, DROPPED), withCopy(good, DELIVERED)].flatMap((report) => report.copies);
    const report = reportOf({
      state: 'travelled',
      savedMs: 9_000,
      copies: copies.map((copy) => ({ ...copy, site: 'c' })),
    });
    tell([report]);
    a.crash();
    a.start();
    tell([report]);
    expect(summary()).toMatchObject({
      jobs: 1,
      share: 1,
      savedMs: 9_000,
      droppedCpuMs: 20_000,
      deliveredCpuMs: 60_000,
    });
    expect(record()).toMatchObject({ copies: [failed, good], sites: ['b'], savedMs: 9_000 });
    expect(a.read('closedCopy', jobKey(failed))).toMatchObject({ site: 'b', sent: SENT, fate: DROPPED });
    expect(a.count('openCopy')).toBe(0);
  });

  test('a user can neither drop, renew nor claim the copy of another', () => {
    const { world, a, submitCopy, tell, summary } = federation();
    const job = submitCopy('sleep 5000');
    world.run(COPY_LEASE_MS / 2);
    tell([withCopy(job, DROPPED), withCopy(job, DELIVERED, { savedMs: 1 }), withCopy(job)], 'bob');
    expect(a.gateway.jobQueries.isOpen(job)).toBe(true);
    expect(a.read('slurmJob', slurmJobKey('bob', reportOf())).copies).toEqual([]);
    a.finish(job);
    expect(world.nowMs).toBeLessThan(1.1 * COPY_LEASE_MS);
    expect(summary('bob')).toMatchObject({ savedMs: 0, droppedCopies: 0 });
  });

  test('reports keep a copy running, and silence drops it', () => {
    const { world, a, submitCopy, tell, summary, record } = federation();
    const job = submitCopy('sleep 5000');
    for (let round = 0; round < 3; round++) {
      world.run(0.9 * COPY_LEASE_MS);
      tell([withCopy(job)]);
    }
    expect(a.read('openCopy', jobKey(job)).site).toBe('b');
    expect(a.finish(job).closed.cancelled).toBe(1);
    expect(summary().droppedCpuMs / COPY_LEASE_MS).toBeCloseTo(2 * 3.7, 1);
    const groups = a.request(({ slurmJobs }) => slurmJobs.currentGroups(record()));
    expect(groups).toMatchObject([{ state: 'home', reason: { kind: 'no-agent' } }]);
  });

  test('a copy that was delivered while its agent was dead is put right by the next agent', () => {
    const { world, a, submitCopy, tell, summary } = federation();
    const job = submitCopy('sleep 10');
    a.finish(job);
    world.run(COPY_LEASE_MS);
    expect(summary()).toMatchObject({ droppedCopies: 1, droppedCpuMs: 20_000 });
    tell([withCopy(job, DELIVERED, { state: 'travelled' })]);
    expect(summary()).toMatchObject({ droppedCopies: 0, droppedCpuMs: 0, deliveredCpuMs: 20_000 });
  });

  test('the shares and the reasons follow the latest reports', () => {
    const { tell, summary } = federation();
    const atHome = (tasks, kind) => reportOf({ tasks: [tasks], state: 'home', reason: { kind } });
    tell([atHome([1, 5], 'started-at-once'), atHome([6, 20], 'not-allowed')]);
    tell([reportOf({ tasks: [[11, 15]], state: 'travelled' }), reportOf({ tasks: [[16, 20]] })]);
    tell([atHome([1, 1], 'not-allowed')], 'bob');
    expect(summary('ada')).toMatchObject({ jobs: 15, waited: 10, shareOfWaited: 0.5 });
    expect(summary().reasons.map(({ kind, jobs }) => [kind, jobs])).toEqual([
      ['not-allowed', 6],
      ['started-at-once', 5],
    ]);
  });

  test('one job cannot grow without bound', () => {
    const { tell, record } = federation();
    const missed = (task) =>
      reportOf({
        tasks: [[task, task]],
        state: 'home',
        reason: { kind: 'not-allowed', subject: `/data/${task}` },
      });
    tell(range(101).map(missed));
    const merged = [{ tasks: [[0, 100]], state: 'home', reason: { kind: 'not-allowed' } }];
    expect(record().groups).toEqual(merged);
    tell([reportOf({ tasks: range(200, 50_000, 2).map((task) => [task, task]) })]);
    expect(record().groups).toEqual(merged);
  });
});
