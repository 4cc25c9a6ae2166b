import { describe, expect, test } from 'vitest';
import { TravelAgent } from './agent.ts';
import { ModelSite } from './testing/model-site.ts';

const SECONDS = 1_000;
const MINUTES = 60_000;
const HOURS = 60 * MINUTES;
const NETWORK = { kind: 'not-allowed', subject: '/data' };
const dropped = (mayRetry) => (action) =>
  action.kind === 'check' ? { kind: 'dropped', reason: NETWORK, mayRetry } : undefined;
const only = (verb, lines) => lines.filter((line) => line.startsWith(verb));
const reportOn = (site, id) => site.user().reportOn(site.slurm.task(id));

function blockedSite() {
  return new ModelSite().block();
}

/** One copy of job.sh has been accepted there, so the next job is number 2. */
function provenSite() {
  const site = blockedSite();
  site.sbatch();
  site.run(MINUTES);
  return site;
}

describe('a waiting job', () => {
  test('is copied, checked and delivered, and the agent then ends', () => {
    const site = blockedSite();
    site.sbatch({ runtimeMs: MINUTES });
    expect(site.run(5 * SECONDS)).toEqual(['prepare 1', 'submit 1']);
    expect(reportOn(site, '1')).toMatchObject({ state: 'copying', copies: [{ job: 'g1' }] });
    expect(site.run(70 * SECONDS)).toEqual(['check 1', 'offer 1']);
    expect(reportOn(site, '1')).toMatchObject({
      state: 'travelled',
      copies: [{ fate: { kind: 'delivered' } }],
    });
    expect(reportOn(site, '1').savedMs / (60 * MINUTES)).toBeCloseTo(10, 1);
    expect(site.user().agent).toBeUndefined();
  });

  test('for which Slurm has no plan has saved at least most of its runtime', () => {
    const site = blockedSite();
    const list = site.slurm.list.bind(site.slurm);
    site.slurm.list = (...words) => list(...words).map((entry) => ({ ...entry, startsAt: undefined }));
    site.sbatch({ runtimeMs: MINUTES });
    site.run(2 * MINUTES);
    const { savedMs, isLowerBound } = reportOn(site, '1');
    expect([savedMs / MINUTES, isLowerBound]).toEqual([expect.closeTo(0.8, 0), true]);
    expect(savedMs).toBeLessThanOrEqual(MINUTES);
  });

  test.each([
    ['a dependency', { after: '1' }, 'Dependency'],
    ['--begin', { beginAt: 10 * MINUTES }, 'BeginTime'],
  ])('is not looked at while it waits for %s', (_, options, subject) => {
    const site = blockedSite();
    site.sbatch({ script: 'first.sh', runtimeMs: 10 * MINUTES });
    site.sbatch(options);
    expect(site.run(9 * MINUTES)).toEqual(['prepare 1', 'submit 1']);
    expect(reportOn(site, '2').reason).toEqual({ kind: 'not-eligible', subject });
    expect(site.run(2 * MINUTES)).toContain('offer 2');
  });

  test('loses its copy within a second of starting at home', () => {
    const site = blockedSite();
    site.sbatch({ runtimeMs: MINUTES });
    site.run(22 * SECONDS);
    site.unblock();
    expect(site.run(SECONDS)).toEqual(['cancel 1']);
    site.run(2 * MINUTES);
    expect(reportOn(site, '1')).toMatchObject({ state: 'home', reason: { kind: 'started-first' } });
  });

  test.each([
    ['cancelled', (site, task) => site.slurm.cancel(task), []],
    ['held', (_, task) => Object.assign(task, { isHeld: true }), []],
    ['given a dependency', (_, task) => Object.assign(task, { after: '1' }), []],
    ['given a start time', (_, task) => Object.assign(task, { beginAt: 60 * MINUTES }), []],
    ['given more CPUs', (_, task) => Object.assign(task, { cpus: 3 }), ['prepare 1', 'submit 1']],
  ])('loses its copy when it is %s', (_, change, next) => {
    const site = blockedSite();
    site.sbatch({ runtimeMs: 5 * MINUTES });
    site.run(MINUTES);
    change(site, site.slurm.task('1'));
    expect(site.run(15 * SECONDS)).toEqual(['cancel 1', ...next]);
  });

  test('that was submitted as it is gets only a report', () => {
    const site = blockedSite();
    site.sbatch({}, { kind: 'several-nodes' });
    expect(site.run(MINUTES)).toEqual([]);
    expect(reportOn(site, '1')).toMatchObject({ state: 'home', reason: { kind: 'several-nodes' } });
  });

  test('waits for a gateway that is down', () => {
    const site = blockedSite();
    site.gateway.isUp = false;
    site.sbatch();
    expect(site.run(MINUTES)).toEqual([]);
    expect(reportOn(site, '1')).toMatchObject({ state: 'waiting', reason: { kind: 'no-gateway' } });
    site.gateway.isUp = true;
    expect(site.run(MINUTES)).toContain('offer 1');
  });

  test('loses a copy that has not left when the rules change', () => {
    const site = new ModelSite(4, 0).block();
    site.sbatch();
    site.run(MINUTES);
    site.gateway.rulesVersion = 'nothing is allowed';
    site.interfere = () => ({ kind: 'refused', reason: NETWORK, mayPass: false });
    expect(site.run(SECONDS)).toEqual(['cancel 1', 'prepare 1']);
    expect(site.run(10 * MINUTES)).toEqual([]);
    expect(reportOn(site, '1')).toMatchObject({ state: 'home', reason: NETWORK });
  });
});

describe('a copy is made only where it pays', () => {
  test('an unproven one has to end before home would start, and a proven one only to start', () => {
    const unproven = new ModelSite().block(40 * SECONDS);
    unproven.sbatch();
    expect(unproven.run(10 * SECONDS)).toEqual([]);
    expect(reportOn(unproven, '1').reason).toEqual({ kind: 'home-sooner' });
    const proven = provenSite().block(40 * SECONDS);
    proven.sbatch();
    expect(proven.run(10 * SECONDS)).toContain('submit 2');
  });

  test('files that would take longer to send than the wait at home are not sent', () => {
    const site = new ModelSite().block(30 * MINUTES);
    const prepared = { sent: [], transferMs: 60 * MINUTES, partnerWaitMs: 0, hasDeadline: false };
    site.interfere = () => ({ kind: 'prepared', prepared });
    site.sbatch();
    expect(site.run(MINUTES)).toEqual(['prepare 1']);
    expect(reportOn(site, '1').reason).toEqual({ kind: 'long-transfer' });
  });
});

describe('after a dropped copy', () => {
  test('others follow, a bounded number of times', () => {
    const site = blockedSite();
    site.interfere = dropped(true);
    site.sbatch();
    expect(only('submit', site.run(5 * MINUTES))).toHaveLength(6);
    expect(reportOn(site, '1')).toMatchObject({ state: 'home', reason: NETWORK });
  });

  test('a hopeless array and its script are left alone until the rules change', () => {
    const site = new ModelSite(4, 2).block();
    site.interfere = dropped(false);
    site.sbatch({ tasks: 100 });
    expect(only('submit', site.run(3 * MINUTES)).length).toBeLessThan(8);
    site.sbatch();
    expect(site.run(3 * MINUTES)).toEqual([]);
    for (const id of ['1_100', '2'])
      expect(reportOn(site, id)).toMatchObject({ state: 'home', reason: NETWORK });
    site.gateway.rulesVersion = 'more is allowed';
    expect(site.run(5 * SECONDS)).toContain('submit 1_1');
    expect(reportOn(site, '2').state).toBe('waiting');
  });
});

describe('a job is put off', () => {
  test('while a proven copy runs, by a lease that is renewed', () => {
    const site = provenSite();
    site.sbatch({ runtimeMs: 3.5 * MINUTES });
    expect(site.run(5 * SECONDS)).toEqual(['prepare 2', 'submit 2', 'put off 2']);
    site.unblock();
    expect(site.run(5 * MINUTES)).toEqual(['put off 2', 'put off 2', 'check 2', 'offer 2', 'lift 2']);
    expect(site.slurm.task('2')).toMatchObject({ state: 'COMPLETED', claim: 'agent' });
  });

  test('no longer once its copy is dropped', () => {
    const site = provenSite();
    site.interfere = dropped(false);
    site.sbatch();
    site.run(5 * SECONDS);
    site.unblock();
    expect(site.run(12 * SECONDS)).toEqual(['check 2', 'lift 2']);
    expect(site.slurm.task('2').claim).toBe('job');
  });

  test('for at most two minutes after its agent has died', () => {
    const site = provenSite();
    site.sbatch({ runtimeMs: 10 * MINUTES });
    site.run(5 * SECONDS);
    site.user().kill();
    site.unblock();
    site.run(2 * MINUTES);
    expect(site.slurm.task('2').claim).toBe('job');
  });

  test('for little more than its time limit, however long a host claims to run its copies', () => {
    const site = provenSite();
    site.interfere = dropped(true);
    site.sbatch({ runtimeMs: 9 * MINUTES, limitMs: 10 * MINUTES });
    site.run(19 * MINUTES);
    expect(site.slurm.task('2').beginAt).toBeGreaterThan(site.slurm.now);
    site.unblock();
    site.run(2 * MINUTES);
    expect(site.slurm.task('2').claim).toBe('job');
  });

  test("never in place of the user's own start time", () => {
    const site = provenSite();
    site.sbatch({ runtimeMs: 10 * MINUTES });
    site.run(5 * SECONDS);
    site.slurm.task('2').beginAt = 60 * MINUTES;
    expect(site.run(10 * MINUTES)).toEqual(['cancel 2']);
  });

  test('on the word of three other scripts of its directory', () => {
    const site = blockedSite();
    const putOff = ['a', 'b', 'c', 'd'].map((script) => {
      site.sbatch({ script });
      return only('put off', site.run(MINUTES));
    });
    expect(putOff).toEqual([[], [], [], ['put off 4']]);
  });
});

describe('an array', () => {
  test('under %1 travels in order, and each snapshot is taken after the task before has ended', () => {
    const site = provenSite();
    site.sbatch({ tasks: 3, throttle: 1 });
    const steps = ['2_1', '2_2', '2_3'].flatMap((id) =>
      ['prepare', 'submit', 'check', 'offer'].map((verb) => `${verb} ${id}`),
    );
    expect(site.run(2 * MINUTES)).toEqual(steps);
    for (const { task, snapshotAt } of site.gateway.copies.slice(2))
      expect(snapshotAt).toBeGreaterThanOrEqual(site.slurm.task(`2_${task.index - 1}`).endedAt);
  });

  test('under %1 goes no further than a task that has to run at home', () => {
    const site = blockedSite();
    site.interfere = dropped(false);
    site.sbatch({ tasks: 3, throttle: 1 });
    expect(site.run(5 * MINUTES)).toEqual(['prepare 1_1', 'submit 1_1', 'check 1_1']);
    expect(reportOn(site, '1_2').reason).toEqual({ kind: 'throttled', subject: '1' });
  });

  test('that is cancelled loses its copies, and each task is reported so', () => {
    const site = blockedSite();
    site.sbatch({ tasks: 50, runtimeMs: 5 * MINUTES });
    const copies = only('submit', site.run(MINUTES));
    for (const task of site.slurm.tasks) site.slurm.cancel(task);
    expect(only('cancel', site.run(15 * SECONDS))).toHaveLength(copies.length);
    expect(site.user().reports.every(({ tasks }) => tasks)).toBe(true);
    for (const { id } of site.slurm.tasks) expect(reportOn(site, id).state).toBe('cancelled');
  });

  test('that home is working through is copied from its end', () => {
    const site = new ModelSite();
    site.sbatch({ tasks: 60, runtimeMs: 20 * SECONDS, limitMs: MINUTES });
    expect(site.run(4 * MINUTES)[0]).toBe('prepare 1_60');
    expect(site.slurm.tasks.every(({ state }) => state === 'COMPLETED')).toBe(true);
    expect(
      site.gateway.copies.filter(({ ranMs, isDelivered }) => ranMs > 5 * SECONDS && !isDelivered),
    ).toEqual([]);
  });

  test('of thousands has a window of copies on one snapshot, few reports, and one call to Slurm in ten seconds', () => {
    const site = provenSite();
    site.sbatch({ tasks: 2_000, runtimeMs: 60 * MINUTES, limitMs: 90 * MINUTES });
    expect(only('submit', site.run(30 * SECONDS))).toHaveLength(6);
    expect(new Set(site.gateway.copies.slice(1).map(({ snapshotAt }) => snapshotAt)).size).toBe(1);
    expect(site.user().reports.length).toBeLessThan(30);
    site.slurmCalls.length = 0;
    site.run(100 * SECONDS);
    expect(site.slurmCalls.length).toBeLessThanOrEqual(10);
  });
});

describe('while nothing changes', () => {
  test.each([
    ['a held job', 30, (site) => Object.assign(site.slurm.task(site.sbatch()), { isHeld: true })],
    ['a job that is put off', 180, (site) => site.sbatch({ runtimeMs: 5 * HOURS, limitMs: 6 * HOURS })],
  ])('%s costs Slurm at most %i calls an hour, and never starts', (_, most, submit) => {
    const site = provenSite();
    submit(site);
    site.run(MINUTES);
    site.unblock();
    site.run(20 * MINUTES);
    site.slurmCalls.length = 0;
    site.run(HOURS / 2);
    expect(2 * site.slurmCalls.length).toBeLessThanOrEqual(most);
    expect(site.slurm.task('2').state).toBe('PENDING');
  });

  test.each([
    { kind: 'refused', reason: { kind: 'no-partner' }, mayPass: true },
    { kind: 'prepared', prepared: { sent: [], transferMs: 100 * HOURS, partnerWaitMs: 0 } },
  ])('a job whose copies are $kind in vain gets ever fewer snapshots', (result) => {
    const site = blockedSite();
    site.interfere = () => result;
    site.sbatch();
    site.run(40 * MINUTES);
    expect(site.run(40 * MINUTES)).toEqual(['prepare 1']);
  });

  test('the agent does not stay for a long job at home, and remembers that its script is long', () => {
    const site = new ModelSite();
    const long = { cpus: 4, runtimeMs: 8 * HOURS, limitMs: 10 * HOURS };
    site.sbatch({ ...long, limitMs: HOURS, runtimeMs: 20 * MINUTES });
    site.run(13 * MINUTES);
    expect(site.user().agent).toBeUndefined();
    site.sbatch(long);
    expect(site.run(MINUTES)).toEqual([]);
    expect(reportOn(site, '2').reason).toEqual({ kind: 'home-sooner' });
  });
});

test('the agent ends once Slurm has not answered for hours', () => {
  const agent = new TravelAgent();
  const at = (hours) => ({ monotonicMs: hours * 60 * MINUTES, wallMs: 0 });
  agent.step(
    [{ kind: 'submission', submission: { id: 's', slurmId: '1' }, records: [], reports: [] }],
    at(0),
  );
  const finished = [0, 1, 7].map((hours) => agent.step([{ kind: 'queue' }], at(hours)) && agent.isFinished);
  expect(finished).toEqual([false, false, true]);
});

test('a new agent goes on from the last, wherever that was killed, with no second copy', () => {
  for (let killAtMs = 0; killAtMs < 10 * SECONDS; killAtMs += 250) {
    const site = blockedSite();
    site.sbatch({ runtimeMs: 2 * SECONDS });
    site.run(killAtMs);
    site.user().kill();
    site.user().start();
    site.run(MINUTES);
    expect(site.gateway.copies).toMatchObject([{ isDelivered: true }]);
    expect(reportOn(site, '1').state).toBe('travelled');
    expect(site.user().snapshots.size).toBe(0);
  }
});
