import type { SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { JobBook } from '../jobs/job-book.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import { fits } from '../local-scheduling/resources.ts';
import type { Predictor } from '../prediction/predictor.ts';
import type { Matchmaker } from './matchmaker.ts';

/** The nearest jobs are all looked at. Further back, one job stands for this share of its distance. */
const STRIDE_SHARE = 1 / 8;
/** Only this many of the oldest open jobs are taken to share a sweep's slots. */
const MAX_SHARING = 32;

export interface JobsAhead {
  sample: OpenJob[];
  /** Of one task of each job, at the least and at the most. The queue may end anywhere between two samples. */
  cpus: [least: number, most: number];
}

/** Finds the jobs whose waiting tasks want the same sites as a given one, without going through a long queue. */
export class CompetingJobs {
  constructor(
    private readonly context: Context,
    private readonly jobs: JobBook,
    private readonly matchmaker: Matchmaker,
    private readonly predictor: Predictor,
  ) {}

  /** The user's earlier jobs that each get a task in first. */
  ahead(job: OpenJob, sites: readonly SiteId[]): JobsAhead {
    const sample: OpenJob[] = [];
    let [cpus, doubt, unseen] = [0, 0, this.jobs.size];
    // A job that has not been submitted has no id.
    const id = job.record.id || this.jobs.newestId + 1;
    for (let distance = 0; distance < id && unseen > 0; ) {
      const stride = strideAt(distance);
      distance += stride;
      const other = this.jobs.get(id - distance);
      if (!other) continue;
      const count = Math.min(stride, unseen);
      unseen -= count;
      if (!this.#goesBefore(other, job, sites)) continue;
      sample.push(other);
      cpus += count * other.record.work.needs.cpus;
      doubt = (strideAt(distance) - 1) * other.record.work.needs.cpus;
    }
    return { sample, cpus: [cpus, cpus + doubt] };
  }

  /** How many times its own work the sites do until a sweep's last `runs` are done, if all jobs share them equally. */
  slowdown(job: OpenJob, sites: readonly SiteId[], runs: number): number {
    const [site] = sites;
    if (site === undefined) return 1;
    const cpuMs = ({ record, features }: OpenJob, tasks: number): number =>
      tasks * record.work.needs.cpus * this.predictor.predict(features, site).likelyMs;
    const others = this.jobs
      .oldest(MAX_SHARING)
      .filter((other) => other.record.id !== job.record.id && this.#waitsOnlyFor(other, sites));
    if (others.length === 0) return 1;
    const own = cpuMs(job, runs);
    return others.reduce((sum, other) => sum + Math.min(1, cpuMs(other, other.firstLane.movable) / own), 1);
  }

  #goesBefore(other: OpenJob, job: OpenJob, sites: readonly SiteId[]): boolean {
    const [theirs, ours] = [other.record.work, job.record.work];
    if (theirs.owner !== ours.owner || ours.interactive) return false;
    // A smaller task may pass a larger one.
    if (!fits(theirs.needs, ours.needs)) return false;
    // Of the tasks that could also run at home, the shortest go to partners first.
    const hasChoice = sites.length > 1 && sites.includes(this.context.settings.self);
    const isLonger = !other.firstLane.isPartnerOnly && other.firstLane.runtimeMs > job.firstLane.runtimeMs;
    return !(hasChoice && isLonger) && this.#waitsOnlyFor(other, sites);
  }

  #waitsOnlyFor({ firstLane }: OpenJob, sites: readonly SiteId[]): boolean {
    if (firstLane.movable === 0) return false;
    const wanted = this.matchmaker.shortlist(firstLane).sites;
    return wanted.length > 0 && wanted.length <= sites.length && wanted.every((site) => sites.includes(site));
  }
}

function strideAt(distance: number): number {
  return Math.max(1, Math.floor(distance * STRIDE_SHARE));
}
