import {
  type AttemptKey,
  type Backend,
  type BackendChange,
  type BackendUpdate,
  type Capacity,
  type Clock,
  type Executor,
  type Launch,
  ScheduledBackend,
} from '@intertie/core';
import { CapacityPlan } from '../replay/capacity-plan.ts';
import type { Site } from '../scenario/model.ts';
import { scaledMs, speedOf } from '../scenario/site-behaviour.ts';
import { schedulerOf } from '../world/machine.ts';

export interface BackendModel {
  nowMs(): number;
  /** How long a guest holds its CPUs before it runs. */
  preparationMs(launch: Launch): number;
  startDelayMs: number;
  /** CPUs were held for a guest that then did not start. */
  onWaste(cpuMs: number): void;
}

/**
 * A batch system as its gateway sees it. It takes every job at submission, plans on requested
 * times scaled to the site's speed, and shows the gaps that a guest could really fill.
 */
export class SimulatedBackend implements Backend {
  readonly #inner: ScheduledBackend;
  /** Guests that hold CPUs and have yet to be started. */
  readonly #reserved = new Map<AttemptKey, { sinceMs: number; cpus: number }>();
  /** What it holds, in order of arrival, with the requested end of those that run. */
  readonly #requests = new Map<AttemptKey, { cpus: number; forMs: number; untilMs?: number }>();

  constructor(
    private readonly site: Site,
    private readonly model: BackendModel,
    executor: Executor,
    clock: Pick<Clock, 'now' | 'defer'>,
    onUpdate: (update: BackendUpdate) => void,
  ) {
    const translate = ({ changes, capacity }: BackendUpdate): void => {
      for (const { kind, key } of changes) {
        this.#follow(kind, key);
        const cpus = kind === 'dropped' && this.#reserved.get(key)?.cpus;
        if (cpus) model.onWaste(cpus * (model.nowMs() - this.takeHeldSince(key)));
      }
      onUpdate({ changes, capacity: this.#asRequested(capacity) });
    };
    this.#inner = new ScheduledBackend(
      schedulerOf(site.cpus, site.plans_on),
      executor,
      clock,
      translate,
      Number.POSITIVE_INFINITY,
    );
  }

  capacity(): Capacity {
    return this.#asRequested(this.#inner.capacity());
  }

  recover(live: Launch[], uncollected: AttemptKey[]): void {
    this.#inner.recover(
      live.map((launch) => this.#asPlanned(launch)),
      uncollected,
    );
  }

  submit(launch: Launch): void {
    this.#inner.submit(this.#tracked(this.#asPlanned(launch)));
  }

  reserve(launch: Launch, startWithinMs: number): void {
    if (startWithinMs === 0)
      this.#reserved.set(launch.key, { sinceMs: this.model.nowMs(), cpus: launch.needs.cpus });
    this.#inner.reserve(this.#tracked(this.#asPlanned(launch)), startWithinMs);
  }

  commit(key: AttemptKey): void {
    this.#inner.commit(key);
  }

  withdraw(key: AttemptKey): void {
    this.#inner.withdraw(key);
  }

  stop(key: AttemptKey): void {
    this.#inner.stop(key);
  }

  forget(key: AttemptKey): void {
    this.#inner.forget(key);
  }

  /** When a task that is starting took its CPUs. */
  takeHeldSince(key: AttemptKey): number {
    const sinceMs = this.#reserved.get(key)?.sinceMs ?? this.model.nowMs();
    this.#reserved.delete(key);
    return sinceMs;
  }

  /** When the batch system itself would say that a new job ends, from requested times alone. */
  quotedEndMs(cpus: number, limitMs: number): number {
    const nowMs = this.model.nowMs();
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

  #follow(change: BackendChange['kind'], key: AttemptKey): void {
    const request = this.#requests.get(key);
    if (request && change === 'started') request.untilMs = this.model.nowMs() + request.forMs;
    else if (change !== 'placed') this.#requests.delete(key);
  }

  /** From the time that the user asked for to the time that the task needs at this site. */
  #asPlanned(launch: Launch): Launch {
    if (launch.timeLimitMs === undefined) return launch;
    const preparationMs = launch.guest ? this.model.preparationMs(launch) : 0;
    const timeLimitMs = scaledMs(launch.timeLimitMs, this.site, this.model.nowMs()) + preparationMs;
    return timeLimitMs === launch.timeLimitMs ? launch : { ...launch, timeLimitMs };
  }

  /** The reverse of `#asPlanned`: how long a request each gap could take. */
  #asRequested(capacity: Capacity): Capacity {
    const speed = speedOf(this.site, this.model.nowMs());
    for (const gap of capacity.gaps) {
      if (gap.forMs !== undefined)
        gap.forMs = Math.max(0, Math.floor((gap.forMs - this.model.startDelayMs) * speed));
    }
    return capacity;
  }
}
