import type { AttemptKey, EasyScheduler, SchedulerRequest } from '@intertie/core';
import { CapacityPlan } from '../replay/capacity-plan.ts';
import type { SiteCaches } from '../replay/site-caches.ts';
import type { Job } from '../scenario/jobs.ts';
import type { Site } from '../scenario/model.ts';
import { scaledMs } from '../scenario/site-behaviour.ts';
import { schedulerOf } from '../world/machine.ts';

export interface Queued extends SchedulerRequest {
  job: Job;
  timeLimitMs: number;
}

/** A site's batch system with no gateway in front: the core's own scheduler, open to a broker's view. */
export class BatchSite {
  readonly scheduler: EasyScheduler;
  readonly waiting = new Map<AttemptKey, Queued>();
  readonly running = new Map<AttemptKey, { cpus: number; untilMs: number }>();
  freeCpus: number;

  constructor(
    readonly site: Site,
    private readonly caches: SiteCaches,
  ) {
    this.scheduler = schedulerOf(site.cpus);
    this.freeCpus = site.cpus;
  }

  stagingMs(job: Job): number {
    return this.caches.stagingMs(job, this.site);
  }

  /** A guest holds its CPUs while its input is transferred, so that time is added to its limit. */
  requestFor(job: Job, nowMs: number): Queued {
    const timeLimitMs = scaledMs(job.limitMs, this.site, nowMs) + this.stagingMs(job);
    const needs = { cpus: job.cpus, memoryBytes: 0, gpus: 0 };
    return { job, key: keyOf(job), guest: false, needs, timeLimitMs, expectedMs: timeLimitMs };
  }

  /** The requested CPU time that is still to come, for each CPU. */
  workPerCpuMs(nowMs: number): number {
    let cpuMs = 0;
    for (const { cpus, untilMs } of this.running.values()) cpuMs += cpus * Math.max(0, untilMs - nowMs);
    for (const { job, timeLimitMs } of this.waiting.values()) cpuMs += job.cpus * timeLimitMs;
    return cpuMs / this.site.cpus;
  }

  /** When the job would start, if all that waits ahead of it were planned first, in order, on requested times. */
  plannedStartMs(job: Job, nowMs: number): number {
    if (this.waiting.size === 0 && job.cpus <= this.freeCpus) return nowMs;
    const plan = new CapacityPlan(nowMs, this.freeCpus, this.running.values());
    for (const { job: ahead, timeLimitMs } of this.waiting.values()) {
      if (ahead === job) break;
      plan.add(ahead.cpus, timeLimitMs);
    }
    return plan.add(job.cpus, this.requestFor(job, nowMs).timeLimitMs);
  }
}

export function keyOf(job: Job): AttemptKey {
  return String(job.number) as AttemptKey;
}
