import { DAY_MS } from '@intertie/core';
import type { Job } from '../scenario/jobs.ts';
import type { Scenario, Site } from '../scenario/model.ts';
import { VirtualTime } from '../world/virtual-time.ts';
import { SiteCaches } from './site-caches.ts';
import { SurvivalCalibration } from './survival-calibration.ts';

/** The replay starts this long before the first job, so that the gateways are up and know each other. */
const WARM_UP_MS = 60_000;
/** No queue takes this long to drain, so a replay that is still going has a fault. */
const GIVE_UP_MS = 200 * 365 * DAY_MS;
const JOBS_PER_REPORT = 500;

export interface Attempt {
  job: Job;
  site: Site;
  /** When the attempt took its CPUs. `startMs` is after any delay and staging. */
  heldMs: number;
  startMs: number;
  endMs: number;
  /** `superseded` ran to its end, but its result did not count. */
  outcome: 'succeeded' | 'failed' | 'cancelled' | 'superseded';
  wrong: boolean;
}

export interface Forecasts {
  lateMs: Float64Array;
  deadlineChance: Float64Array;
  /** The earliest end that any site's batch system would have quoted. */
  quotedMs: Float64Array;
}

export interface Traffic {
  /** Hand-off messages, and gossip counted once for each site that it reaches. */
  messages: number;
  bytes: number;
  offers: number;
  fileBytes: number;
  /** Adverts and ratings, each counted once. */
  published: number;
}

export interface NetworkLoad {
  gossipBytes: number;
  /** The peak is the rate in the gateway's busiest minute. */
  peakGossipBytesPerSecond: number;
  mostConnections: number;
}

/** One run of a scenario: the jobs that a policy is given, and the attempts and traffic that it records. */
export class Replay {
  readonly time = new VirtualTime(-WARM_UP_MS);
  /** The attempts are in the order in which they took their CPUs. */
  readonly attempts: Attempt[] = [];
  readonly traffic: Traffic = { messages: 0, bytes: 0, offers: 0, fileBytes: 0, published: 0 };
  readonly caches = new SiteCaches(this.time, (bytes) => {
    this.traffic.fileBytes += bytes;
  });
  /** This is empty under any policy but `intertie`. */
  readonly networkLoads = new Map<Site, NetworkLoad>();
  readonly survival = new SurvivalCalibration();
  /** CPU time that was held for guests that never started. */
  unusedCpuMs = 0;
  /** Jobs that have yet to succeed or be given up, and attempts that have yet to end. */
  unsettled: number;

  constructor(
    readonly scenario: Scenario,
    readonly jobs: readonly Job[],
    readonly seed: number,
    /** If given, this is filled with each gateway's estimate of each job at its submission, by job number. */
    readonly forecasts?: Forecasts,
  ) {
    this.unsettled = jobs.length;
  }

  /** Tasks that end at the moment of a submission end before it. */
  run(submit: (job: Job) => void, onProgress?: (jobs: number) => void): void {
    for (const job of this.jobs) {
      this.time.runTo(job.submitMs);
      submit(job);
      if (job.number % JOBS_PER_REPORT === 0) onProgress?.(job.number);
    }
    this.time.runTo(this.time.nowMs + GIVE_UP_MS, () => this.unsettled === 0);
    if (this.unsettled > 0) throw new Error(`${this.unsettled} jobs never ended`);
  }
}
