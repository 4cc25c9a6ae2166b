import type { JobSpec } from '@intertie/core';
import { between, pick } from '../util/seeds.ts';
import { workOf } from '../world/machine.ts';
import type { FaultySite } from './faulty-site.ts';
import { taskName } from './observations.ts';
import { failSoon, planRollback } from './random-faults.ts';
import { DETERMINISTIC, FILES, type Simulation } from './simulation.ts';
import { FAULT_PHASE_MS, LEASE_MS } from './timing.ts';

const FIRST_STEPS_MS = 100;
/** Over a link that has not been measured, each of these takes long enough to be prefetched. */
const TREES = ['a', 'b'].map((digit) => ({ manifest: { hash: digit.repeat(64), bytes: 1 }, bytes: 2 ** 26 }));

/** Has some site submit a small array, early in the fault phase. */
export function planRandomJob(simulation: Simulation): void {
  const { network, time, uniform } = simulation;
  const home = pick(network.sites, uniform);
  const taskCount = between(1, 8, uniform);
  const spec = drawSpec(simulation, home, taskCount);
  time.after(between(0, FAULT_PHASE_MS / 2, uniform), () => {
    // The steps just after a submission are the busiest, and a fault at a random moment would miss them.
    if (uniform() < 0.4)
      failSoon(simulation, pick(network.sites, uniform), pick(['crash', 'cutPower'] as const, uniform));
    if (uniform() < 0.15)
      time.after(between(0, FIRST_STEPS_MS, uniform), () =>
        planRollback(simulation, pick(network.sites, uniform)),
      );
    submit(simulation, home, spec, taskCount);
  });
}

/** Submits a task that can run only at `host`. It ends only if neither site ignores the other's messages as outdated. */
export function submitProbe(simulation: Simulation, home: FaultySite, host: FaultySite): void {
  const work = workOf('user', 'task', 1);
  const spec: JobSpec = { name: 'probe', work, indices: [[1, 1, 1]], retries: 0, atMostOnce: false };
  submit(simulation, home, { ...spec, sites: [host.id] }, 1);
}

function drawSpec({ network, uniform }: Simulation, home: FaultySite, taskCount: number): JobSpec {
  const atMostOnce = uniform() < 0.5;
  const cpus = pick([1, 1, 2], uniform);
  const verified = !atMostOnce && uniform() < 0.3;
  const inputs = uniform() < 0.5 ? FILES : undefined;
  const mounts = uniform() < 0.3 ? [{ path: '/data', tree: pick(TREES, uniform) }] : undefined;
  return {
    name: 'job',
    work: workOf('user', verified ? DETERMINISTIC : 'task', cpus, { inputs, mounts }),
    indices: [[1, taskCount, 1]],
    concurrency: uniform() < 0.2 ? 2 : undefined,
    sites: uniform() < 0.3 ? network.sites.filter((site) => site !== home).map(({ id }) => id) : undefined,
    retries: atMostOnce ? 0 : between(0, 1, uniform),
    atMostOnce,
    verify: verified ? 0.99 : undefined,
  };
}

/** Some of the jobs that are acknowledged during the fault phase are soon cancelled. */
function submit(simulation: Simulation, home: FaultySite, spec: JobSpec, taskCount: number): void {
  const { checker, time, uniform } = simulation;
  home.request(
    (gateway) => gateway.submit(spec),
    (result) => {
      if (result.kind === 'refused') return;
      const { job } = result;
      const tasks = Array.from({ length: taskCount }, (_, at) => taskName(home.id, { job, task: at + 1 }));
      const leastSites = spec.verify === undefined ? undefined : 2;
      checker.record({ kind: 'acknowledged', tasks, atMostOnce: spec.atMostOnce, leastSites });
      if (!simulation.isInFaultPhase || uniform() >= 0.15) return;
      const { rollbacks } = home;
      time.after(between(0, LEASE_MS, uniform), () => {
        // After a roll-back, the job's id may belong to another job.
        if (home.rollbacks !== rollbacks) return;
        checker.record({ kind: 'cancel-asked', tasks });
        home.request((gateway) => gateway.cancel(job));
      });
    },
  );
}
