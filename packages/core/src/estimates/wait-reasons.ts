import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { JobId } from '../context/numbering.ts';
import { MAX_LISTED, type RuledOut } from '../jobs/decision.ts';
import type { OpenJob, PlacementGroup } from '../jobs/open-job.ts';
import { isActive, type OpenTask, runningAttempt } from '../jobs/task.ts';
import { UNKNOWN_WAIT_MS } from '../local-scheduling/request.ts';
import type { Availability } from '../matching/availability.ts';
import type { Forecaster } from '../matching/forecaster.ts';
import type { Matchmaker } from '../matching/matchmaker.ts';
import { perRank } from '../resources/resources.ts';
import type { HomeSite } from '../sites/home-site.ts';

/** A task that was given a gap at home is reported as starting for this long, though its CPUs show as busy. */
const STARTING_MS = 5_000;

/** What keeps a task in home's queue. `turn` covers what the gateway cannot see, such as a batch system's rules. */
export type Shortage = 'machines' | 'cpus' | 'gpus' | 'memory' | 'turn';

/** Why other sites do not take the task just now. The list is bounded. */
interface Elsewhere {
  ruledOut: RuledOut[];
  unlisted: number;
  /** Under --verify: the task has a result, and waits to run at another site. */
  isRecheck: boolean;
}

export type WaitReason =
  | { kind: 'dependency'; jobs: readonly JobId[] }
  /** The job's inputs are being built from the outputs of the jobs or modules before it. */
  | { kind: 'inputs' }
  | { kind: 'throttled'; limit: number }
  | { kind: 'starting'; site: SiteId }
  /** The task was sent to this site or runs there, and the site cannot be reached. */
  | { kind: 'site-away'; site: SiteId }
  | ({ kind: 'queued'; site: SiteId; shortage: Shortage } & Elsewhere)
  | ({ kind: 'no-room' | 'no-site' } & Elsewhere);

export interface WaitingTasks {
  reason: WaitReason;
  tasks: number;
}

/**
 * Explains why tasks wait, from the current state. The recorded decision would not do: it may be old or concern another
 * task, and a task that is held back has none.
 */
export class WaitReasons {
  constructor(
    private readonly context: Context,
    private readonly home: HomeSite,
    private readonly matchmaker: Matchmaker,
    private readonly availability: Availability,
    private readonly forecaster: Forecaster,
  ) {}

  /** Undefined for a task that runs at a reachable site. `task` is absent if the task has never been placed. */
  ofTask(job: OpenJob, task: OpenTask | undefined): WaitReason | undefined {
    const group = job.groupFor(task);
    const place = task ? this.#placeOf(task) : 'nowhere';
    if (typeof place === 'object') return place;
    if (place === 'running' || job.progress.cancelled) return undefined;
    return place === 'queued' ? this.#queued(group) : this.#unplaced(group);
  }

  ofJob(job: OpenJob): WaitingTasks[] {
    const groups = new Map<string, WaitingTasks>();
    const add = (reason: WaitReason, tasks: number): void => {
      const key = JSON.stringify(reason);
      groups.set(key, { reason, tasks: tasks + (groups.get(key)?.tasks ?? 0) });
    };
    const queued = new Map<PlacementGroup, number>();
    for (const task of job.tasks.values()) {
      const place = this.#placeOf(task);
      if (typeof place === 'object') add(place, 1);
      else if (place === 'queued') {
        const group = job.groupFor(task);
        queued.set(group, (queued.get(group) ?? 0) + 1);
      }
    }
    if (job.progress.cancelled) return [...groups.values()];
    for (const group of job.groups) {
      const unplaced = group.unplaced > 0 ? this.#unplaced(group) : undefined;
      const atHome = queued.get(group);
      // Avoid listing the other sites under both reasons.
      const listed = unplaced?.kind === 'no-room' ? { ruledOut: [], unlisted: 0 } : {};
      if (atHome) add({ ...this.#queued(group), ...listed }, atHome);
      if (unplaced) add(unplaced, group.unplaced);
    }
    return [...groups.values()];
  }

  /** Returns where the task is, or its reason for waiting if that follows from its place alone. */
  #placeOf(task: OpenTask): WaitReason | 'running' | 'queued' | 'nowhere' {
    const active = task.attempts.filter(isActive);
    // A task keeps its place at home while it is offered elsewhere.
    const attempt = runningAttempt(task) ?? active.find(({ phase }) => phase === 'queued') ?? active[0];
    if (!attempt) return 'nowhere';
    const { site, phase, decision } = attempt;
    if (this.matchmaker.isAway(site)) return { kind: 'site-away', site };
    if (phase === 'running') return phase;
    const hadGap = decision.candidates[0]?.waitMs === 0;
    const isStarting = hadGap && this.context.now.wallMs - decision.at < STARTING_MS;
    return phase === 'queued' && !isStarting ? phase : { kind: 'starting', site };
  }

  #queued(group: PlacementGroup): WaitReason {
    const { self } = this.context.settings;
    return {
      kind: 'queued',
      site: self,
      shortage: this.#shortage(group.job),
      ...this.#elsewhere(group, self),
    };
  }

  #unplaced(group: PlacementGroup): WaitReason {
    const { record, progress, headroom, needsInputsNow } = group.job;
    if (progress.awaits?.length) return { kind: 'dependency', jobs: progress.awaits };
    if (needsInputsNow) return { kind: 'inputs' };
    if (headroom === 0 && record.concurrency) return { kind: 'throttled', limit: record.concurrency };
    const hasSite = this.matchmaker.shortlist(group).sites.length > 0;
    return { kind: hasSite ? 'no-room' : 'no-site', ...this.#elsewhere(group) };
  }

  #shortage({ record }: OpenJob): Shortage {
    const { gaps, waitMs } = this.home.capacity;
    if (gaps.length === 0 && waitMs === UNKNOWN_WAIT_MS) return 'machines';
    const needs = perRank(record.work.needs);
    const withCpus = gaps.filter(({ cpus }) => cpus >= needs.cpus);
    if (withCpus.length === 0) return 'cpus';
    const withGpus = withCpus.filter(({ gpus }) => gpus >= needs.gpus);
    if (withGpus.length === 0) return 'gpus';
    return withGpus.some(({ memoryBytes }) => memoryBytes >= needs.memoryBytes) ? 'turn' : 'memory';
  }

  /** Runs placement's checks for every site except `queuedAt`. */
  #elsewhere(group: PlacementGroup, queuedAt?: SiteId): Elsewhere {
    const { self } = this.context.settings;
    const shortlist = this.matchmaker.shortlist(group);
    const sites = shortlist.sites.filter((site) => site !== queuedAt);
    this.availability.newRound();
    const home = shortlist.sites[0] === self ? this.forecaster.atHome(group) : undefined;
    const busy = sites.slice(0, MAX_LISTED).flatMap((site): RuledOut[] => {
      if (site === self) return home?.idle ? [] : [{ site, obstacle: 'full' }];
      const option = this.forecaster.atPeer(group, site, home);
      if (typeof option === 'string') return [this.forecaster.ruledOut(group, site, option)];
      // The site has room. Either it is reserved for another job, which only placement knows, or home won the draw.
      const recorded = group.lastDecision?.ruledOut.find((each) => each.site === site);
      if (recorded?.obstacle === 'kept-for-other') return [recorded];
      return home ? [this.forecaster.ruledOut(group, site, 'no-quicker')] : [];
    });
    // The user excluded the `not-permitted` sites, and need not be told about them.
    const unfit = shortlist.ruledOut.filter(
      ({ site, obstacle }) => site !== queuedAt && obstacle !== 'not-permitted',
    );
    const ruledOut = [...busy, ...unfit].slice(0, MAX_LISTED);
    const unlisted = Math.max(0, sites.length - MAX_LISTED) + busy.length + unfit.length - ruledOut.length;
    return { ruledOut, unlisted, isRecheck: group.voters.length > 0 };
  }
}
