import type { Launch } from '@intertie/core';
import type { AttemptId, Outcome, SiteId } from '@intertie/protocol';
import { Checker } from '../checker/checker.ts';
import { between, logUniform, type Uniform, uniformFor } from '../util/seeds.ts';
import type { TaskPlan } from '../world/machine.ts';
import { VirtualTime } from '../world/virtual-time.ts';
import { FaultyNetwork } from './faulty-network.ts';
import { type Bug, FaultySite } from './faulty-site.ts';
import { taskName } from './observations.ts';
import { LEASE_MS } from './timing.ts';

export const FILES = { manifest: { hash: 'f'.repeat(64), bytes: 1 }, bytes: 1 };
/** The command of a job under --verify, whose outputs must be the same at every site. */
export const DETERMINISTIC = 'deterministic';

const SETTINGS = {
  tags: [],
  takesGuests: true,
  leaseMs: LEASE_MS,
  advertIntervalMs: 2_000,
  resultRetentionMs: 20 * LEASE_MS,
  resultBytes: 1_000,
};

/** One small federation, with its jobs and its faults all drawn from one seed. */
export class Simulation {
  readonly time = new VirtualTime();
  readonly uniform: Uniform;
  readonly network: FaultyNetwork<FaultySite>;
  readonly checker: Checker;
  /** The sites that are due to be rolled back. Each has one snapshot at a time. */
  readonly snapshotted = new Set<FaultySite>();
  isInFaultPhase = true;

  constructor(
    seed: number,
    /** Counts how often each fault and each ending comes up, over all the seeds of a run. */
    private readonly covered: Record<string, number>,
    readonly bug: Bug = {},
  ) {
    this.uniform = uniformFor(seed, 'faults');
    this.network = new FaultyNetwork(this.time, this.uniform);
    for (const id of ['a', 'b', 'c', 'd'].slice(0, between(2, 4, this.uniform))) {
      this.network.sites.push(new FaultySite(id as SiteId, between(1, 3, this.uniform), SETTINGS, this));
    }
    this.checker = new Checker(Object.fromEntries(this.network.sites.map(({ id, cpus }) => [id, cpus])));
  }

  /** Called when a machine gives a task its CPUs. Decides how the task will end. */
  begin(site: FaultySite, { key, attempt, supplier, needs, command }: Launch): TaskPlan {
    const origin = supplier.kind === 'site' ? supplier.site : site.id;
    const task = taskName(origin, attempt);
    this.checker.record({ kind: 'started', site: site.id, task, attempt: key, cpus: needs.cpus });
    this.count(origin === site.id ? 'runs at home' : 'runs as a guest');
    const fails = this.uniform() < 0.1;
    if (fails) this.checker.record({ kind: 'spoiled', task });
    const outcome: Outcome = {
      ...(fails ? { cause: 'exit-code', exitCode: 1 } : { cause: 'completed', exitCode: 0 }),
      detail: `${key} at ${site.id}`,
      runtimeMs: Math.ceil(logUniform(50, 2 * LEASE_MS, this.uniform)),
      outputs: command[0] === DETERMINISTIC || this.uniform() < 0.5 ? FILES : undefined,
    };
    const onEnd = ({ cause, detail }: Outcome): void => {
      const result = cause === 'completed' ? detail : undefined;
      this.checker.record({ kind: 'ended', attempt: key, result });
    };
    return { delayMs: 0, outcome, onEnd };
  }

  /** During the fault phase, some transfers arrive damaged. */
  fetchProblem(origin: SiteId, attempt: AttemptId): string | undefined {
    if (!this.isInFaultPhase || this.uniform() >= 0.05) return undefined;
    this.checker.record({ kind: 'spoiled', task: taskName(origin, attempt) });
    return 'damaged';
  }

  count(what: string): void {
    this.covered[what] = (this.covered[what] ?? 0) + 1;
  }
}
