import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { JobTable } from '../jobs/job-table.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import type { Matchmaker } from '../matching/matchmaker.ts';
import type { Predictor } from '../prediction/predictor.ts';
import { fits } from '../resources/resources.ts';
import type { Case } from './sweep-rounds.ts';

/** Sampling thins out with distance: the job 80 places ahead stands for 10 jobs, and the nearest only for itself. */
const STRIDE_SHARE = 1 / 8;
/** Only this many of the oldest open jobs are assumed to share a sweep's slots. */
const MAX_SHARING = 32;
/** In the worst case, each other job gets this many times a sweep's own share of the slots. */
const WORST_SHARE = 2;

export interface JobsAhead {
  sample: OpenJob[];
  /** The CPUs of one task from each job ahead. It is a range, since the queue may end between two samples. */
  cpus: [least: number, most: number];
}

/** Finds the jobs that wait for the same sites as a given job. A long queue is only sampled. */
export class CompetingJobs {
  constructor(
    private readonly context: Context,
    private readonly jobs: JobTable,
    private readonly matchmaker: Matchmaker,
    private readonly predictor: Predictor,
  ) {}

  /** The same user's earlier jobs that will each start a task before this job does. */
  ahead(job: OpenJob, sites: readonly SiteId[]): JobsAhead {
    const sample: OpenJob[] = [];
    let [cpus, uncertainCpus, unseen] = [0, 0, this.jobs.size];
    // A job that has not been submitted has no id.
    const id = job.record.id || this.jobs.newestId + 1;
    // Placement has not predicted such a job's runtime either.
    const runtimeMs = job.firstGroup.lastDecision
      ? job.firstGroup.runtimeMs
      : this.predictor.predict(job.features, this.context.settings.self).likelyMs;
    for (let distance = 0; distance < id && unseen > 0; ) {
      const stride = strideAt(distance);
      distance += stride;
      const other = this.jobs.get(id - distance);
      if (!other) continue;
      const count = Math.min(stride, unseen);
      unseen -= count;
      if (!this.#goesBefore(other, job, runtimeMs, sites)) continue;
      sample.push(other);
      cpus += count * other.record.work.needs.cpus;
      uncertainCpus = (strideAt(distance) - 1) * other.record.work.needs.cpus;
    }
    return { sample, cpus: [cpus, cpus + uncertainCpus] };
  }

  /** The work that other jobs do at `sites` during a sweep's last `runs`, measured in runs of the sweep. */
  runsAlongside(job: OpenJob, sites: readonly SiteId[], runs: number): Record<Case, number> {
    const alongside = { best: 0, middle: 0, worst: 0 };
    const [site] = sites;
    if (site === undefined) return alongside;
    const runtimeMs = ({ features }: OpenJob): number => this.predictor.predict(features, site).likelyMs;
    const others = this.jobs
      .oldest(MAX_SHARING)
      .filter((other) => other.record.id !== job.record.id && this.#waitsOnlyFor(other, sites));
    if (others.length === 0) return alongside;
    const ownMs = runtimeMs(job);
    for (const other of others) {
      const [theirs, ours, theirMs] = [other.record.work, job.record.work, runtimeMs(other)];
      const waiting = other.firstGroup.ready + other.placed - other.progress.running;
      const work = (waiting * theirs.needs.cpus * theirMs) / (ours.needs.cpus * ownMs);
      // Among the tasks of one user, the shortest go first.
      const mayGoFirst = theirs.owner === ours.owner && theirMs < ownMs;
      alongside.middle += Math.min(work, runs);
      alongside.worst += mayGoFirst ? work : Math.min(work, WORST_SHARE * runs);
    }
    return alongside;
  }

  #goesBefore(other: OpenJob, job: OpenJob, runtimeMs: number, sites: readonly SiteId[]): boolean {
    const [theirs, ours] = [other.record.work, job.record.work];
    if (theirs.owner !== ours.owner || ours.interactive) return false;
    // A smaller task may pass a larger one.
    if (!fits(theirs.needs, ours.needs)) return false;
    // Among tasks that could also run at home, the shortest go to partners first.
    const hasChoice = sites.length > 1 && sites.includes(this.context.settings.self);
    const isLonger = !other.firstGroup.isPartnerOnly && other.firstGroup.runtimeMs > runtimeMs;
    return !(hasChoice && isLonger) && this.#waitsOnlyFor(other, sites);
  }

  #waitsOnlyFor({ firstGroup }: OpenJob, sites: readonly SiteId[]): boolean {
    if (firstGroup.movable === 0) return false;
    const wanted = this.matchmaker.shortlist(firstGroup).sites;
    return wanted.length > 0 && wanted.length <= sites.length && wanted.every((site) => sites.includes(site));
  }
}

function strideAt(distance: number): number {
  return Math.max(1, Math.floor(distance * STRIDE_SHARE));
}
