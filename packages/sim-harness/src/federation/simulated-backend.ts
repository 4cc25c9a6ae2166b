import {
  type AttemptKey,
  type BackendChange,
  type BackendUpdate,
  type Capacity,
  type Clock,
  type Executor,
  type Launch,
  ScheduledBackend,
} from '@intertie/core';
import { CapacityPlan } from '../replay/capacity-plan.ts';
import type { Replay } from '../replay/replay.ts';
import type { Site } from '../scenario/model.ts';
import { scaledMs, speedOf } from '../scenario/site-behaviour.ts';
import { schedulerOf } from '../world/machine.ts';

/**
 * A batch system as its gateway sees it. It takes every job at submission, plans on requested
 * times scaled to the site's speed, and shows the gaps that a guest could really fill.
 */
export class SimulatedBackend extends ScheduledBackend {
  /** Guests that hold CPUs and have yet to be started. */
  readonly #reserved = new Map<AttemptKey, { sinceMs: number; cpus: number }>();
  /** The queued and running tasks, in order of arrival. `untilMs` is the requested end of a running one. */
  readonly #requests = new Map<AttemptKey, { cpus: number; forMs: number; untilMs?: number }>();

  constructor(
    private readonly site: Site,
    private readonly replay: Replay,
    /** How long a guest's inputs take to arrive. */
    private readonly stagingMs: (launch: Launch) => number,
    executor: Executor,
    clock: Pick<Clock, 'now' | 'defer'>,
    onUpdate: (update: BackendUpdate) => void,
  ) {
    const observe = (update: BackendUpdate): void => {
      for (const { kind, key } of update.changes) this.#onChange(kind, key);
      onUpdate(update);
    };
    super(schedulerOf(site.cpus, site.plans_on), executor, clock, observe, Number.POSITIVE_INFINITY);
  }

  /** Converts each gap from this site's time back to the requested time that would fit it. */
  override capacity(): Capacity {
    const { start_delay } = this.replay.scenario.network;
    const [capacity, speed] = [super.capacity(), speedOf(this.site, this.replay.time.nowMs)];
    for (const gap of capacity.gaps) {
      if (gap.forMs !== undefined) gap.forMs = Math.max(0, Math.floor((gap.forMs - start_delay) * speed));
    }
    return capacity;
  }

  override submit(launch: Launch): void {
    super.submit(this.#tracked(this.#asPlanned(launch)));
  }

  override reserve(launch: Launch, startWithinMs: number): void {
    if (startWithinMs === 0)
      this.#reserved.set(launch.key, { sinceMs: this.replay.time.nowMs, cpus: launch.needs.cpus });
    super.reserve(this.#tracked(this.#asPlanned(launch)), startWithinMs);
  }

  /** Returns when a starting task took its CPUs, and forgets its reservation. */
  takeHeldSince(key: AttemptKey): number {
    const sinceMs = this.#reserved.get(key)?.sinceMs ?? this.replay.time.nowMs;
    this.#reserved.delete(key);
    return sinceMs;
  }

  /** When the batch system itself would say that a new job ends, from requested times alone. */
  quotedEndMs(cpus: number, limitMs: number): number {
    const nowMs = this.replay.time.nowMs;
    const requests = [...this.#requests.values()];
    const running = requests.flatMap(({ cpus, untilMs }) => (untilMs === undefined ? [] : { cpus, untilMs }));
    const freeCpus = running.reduce((free, each) => free - each.cpus, this.site.cpus);
    const plan = new CapacityPlan(nowMs, freeCpus, running);
    for (const ahead of requests) if (ahead.untilMs === undefined) plan.add(ahead.cpus, ahead.forMs);
    const forMs = scaledMs(limitMs, this.site, nowMs);
    return plan.add(cpus, forMs) + forMs;
  }

  #tracked(launch: Launch): Launch {
    const forMs = launch.timeLimitMs ?? launch.expectedMs;
    this.#requests.set(launch.key, { cpus: launch.needs.cpus, forMs, untilMs: undefined });
    return launch;
  }

  #onChange(change: BackendChange['kind'], key: AttemptKey): void {
    const request = this.#requests.get(key);
    if (request && change === 'started') request.untilMs = this.replay.time.nowMs + request.forMs;
    else if (change !== 'placed') this.#requests.delete(key);
    const cpus = change === 'dropped' && this.#reserved.get(key)?.cpus;
    if (cpus) this.replay.unusedCpuMs += cpus * (this.replay.time.nowMs - this.takeHeldSince(key));
  }

  /** Converts the time limit that the user asked for to the time that the task needs at this site. */
  #asPlanned(launch: Launch): Launch {
    if (launch.timeLimitMs === undefined) return launch;
    // A guest holds its CPUs while it is being prepared.
    const preparationMs = launch.guest
      ? this.replay.scenario.network.start_delay + this.stagingMs(launch)
      : 0;
    const timeLimitMs = scaledMs(launch.timeLimitMs, this.site, this.replay.time.nowMs) + preparationMs;
    return timeLimitMs === launch.timeLimitMs ? launch : { ...launch, timeLimitMs };
  }
}
