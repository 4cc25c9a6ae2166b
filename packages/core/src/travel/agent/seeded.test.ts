import { meanBy, range, sumBy } from 'es-toolkit';
import { expect, test } from 'vitest';
import { seededRandom } from '../../util/random.ts';
import { ModelSite } from './testing/model-site.ts';

const MINUTES = 60_000;

/** Submits jobs of all kinds, while the user, the gateway, the cluster and the agent do their worst. */
function runWithFaults(seed) {
  const random = seededRandom(seed);
  const pick = (items) => items[random.below(items.length)];
  const site = new ModelSite().block();
  const { slurm, gateway } = site;
  const user = site.user();
  site.latencyMs = () => pick([0, 0, 250, 1_000]);
  site.interfere = ({ kind }) =>
    kind === 'check' && random.below(5) === 0
      ? { kind: 'dropped', reason: { kind: 'input-changed' }, mayRetry: random.below(3) > 0 }
      : undefined;
  const submit = () =>
    site.sbatch({
      script: pick(['a', 'b']),
      runtimeMs: pick([2_000, 15_000, 40_000]),
      after: pick([undefined, undefined, pick(slurm.tasks)?.slurmId]),
      ...pick([{}, {}, { tasks: 4 }, { tasks: 3, throttle: 1 }]),
    });
  const withTask = (change) => () => {
    const task = pick(slurm.tasks);
    if (task?.state === 'PENDING') change(Object.assign(task, { isSplit: true }));
  };
  const events = [
    submit,
    submit,
    withTask((task) => slurm.cancel(task)),
    withTask((task) => Object.assign(task, { isHeld: !task.isHeld && !task.throttle })),
    () => user.kill(),
    () => user.start(),
    () => user.start(),
    () => Object.assign(gateway, { isUp: random.below(4) > 0 }),
    () => Object.assign(gateway, { rulesVersion: `rules ${slurm.now}` }),
    () => (random.below(3) === 0 ? site.unblock() : site.block()),
  ];
  for (let round = 0; round < 40; round++) {
    pick(events)();
    site.run(250 * random.below(40));
  }
  for (const task of slurm.tasks) task.isHeld = false;
  gateway.isUp = true;
  site.unblock();
  user.start();
  for (let minute = 0; minute < 30 && user.agent; minute++) site.run(MINUTES);
  slurm.now += 10 * MINUTES;
  user.start();
  site.run(10_000);
  return site;
}

test.each(range(20))('seed %i ends cleanly, whatever is killed', (seed) => {
  const site = runWithFaults(seed);
  const { slurm, gateway } = site;
  const user = site.user();
  expect([user.agent, user.submissions.size]).toEqual([undefined, 0]);
  expect(gateway.copies.filter(({ state }) => state !== 'ended')).toEqual([]);
  for (const task of slurm.tasks) {
    const delivered = gateway.copies.filter((copy) => copy.task === task && copy.isDelivered);
    expect(task.endedAt).toBeDefined();
    expect(delivered).toHaveLength(task.claim === 'agent' ? 1 : 0);
    const hasTravelled = task.claim === 'agent' && task.state === 'COMPLETED';
    expect(user.reportOn(task)?.state === 'travelled').toBe(hasTravelled);
  }
  for (const { task, snapshotAt } of gateway.copies) {
    const isAwaited = ({ slurmId, index }) =>
      slurmId === task.after || (task.throttle && slurmId === task.slurmId && index < task.index);
    for (const { endedAt } of slurm.tasks.filter(isAwaited))
      expect(snapshotAt).toBeGreaterThanOrEqual(endedAt);
  }
});

/** Fifteen users keep a cluster nearly full, and the partners' idle CPUs come and go. */
function runBusyCluster(seed, hasPartners) {
  const random = seededRandom(seed);
  const site = new ModelSite(8, 0);
  const usualMs = range(15).map(() => 20_000 * random.factor(0.8));
  for (let job = 0; job < 100; job++) {
    const at = random.below(1 + random.below(15));
    const runtimeMs = Math.min(5 * MINUTES, usualMs[at] * random.factor(0.6));
    const limitMs = MINUTES * Math.ceil((runtimeMs * (1 + random.below(5))) / MINUTES);
    const [cpus, idleCpus] = [2 ** random.below(4), [0, 2, 4, 8, 8][random.below(5)]];
    site.gateway.partnerCpus = idleCpus;
    const options = { user: `u${at}`, cpus, runtimeMs, limitMs };
    if (hasPartners) site.sbatch(options);
    else site.slurm.submit(options);
    site.run(250 * random.below(160));
  }
  while (site.slurm.tasks.some(({ endedAt }) => endedAt === undefined)) site.run(MINUTES);
  const { tasks } = site.slurm;
  const droppedMs = sumBy(site.gateway.copies, ({ isDelivered, ranMs, task }) =>
    isDelivered ? 0 : ranMs * task.cpus,
  );
  return {
    waitMs: meanBy(tasks, ({ endedAt, submittedAt, runtimeMs }) => endedAt - submittedAt - runtimeMs),
    droppedShare: droppedMs / sumBy(tasks, ({ runtimeMs, cpus }) => runtimeMs * cpus),
  };
}

test('on a busy cluster the mean wait is more than halved, and few copies are wasted', () => {
  const [alone, federated] = [false, true].map((hasPartners) =>
    range(3).map((seed) => runBusyCluster(seed, hasPartners)),
  );
  expect(meanBy(federated, ({ waitMs }) => waitMs)).toBeLessThan(meanBy(alone, ({ waitMs }) => waitMs) / 2);
  expect(meanBy(federated, ({ droppedShare }) => droppedShare)).toBeLessThan(0.05);
});
