import { type AttemptId, LIMITS, type Needs, type Profile, type SiteId } from '@intertie/protocol';
import { waitsOnOrigin } from '../attempts/guest.ts';
import type { OpenAuditEntry } from '../audit/entry.ts';
import { type AttemptKey, attemptKey, type Supplier } from '../backend/backend.ts';
import type { FileRefs } from '../context/effects.ts';
import type { Estimate, FinishEstimate } from '../estimates/estimator.ts';
import type { WaitingTasks, WaitReason } from '../estimates/wait-reasons.ts';
import type { Modules } from '../gateway/assembly.ts';
import type { Decision, RuledOut } from '../jobs/decision.ts';
import { type JobId, type JobSpec, largestInputBytes, type TaskInputs } from '../jobs/job.ts';
import { newJob } from '../jobs/job-table.ts';
import { inputsOf, resultsOf } from '../jobs/launch.ts';
import { mayHaveStarted } from '../jobs/task.ts';
import type { Candidate } from '../joining/introductions.ts';
import { assuranceProblem, shortfall, unfitMessage } from '../matching/refusal-messages.ts';
import type { Drain, ForwardableJob } from '../sharing/sharing.ts';
import { specProblem } from '../submission/spec-problems.ts';
import { type PeerSummary, summarisePeer } from './peer-queries.ts';
import { type SiteStats, takeCensus } from './site-queries.ts';

/** Files that one attempt entitles a peer to read. */
export type Grant =
  | { kind: 'inputs'; supplier: Supplier; fileRefs: FileRefs }
  | { kind: 'results'; key: AttemptKey; fileRefs: FileRefs };

/** When an open job will end, and why its tasks wait. */
export interface JobOutlook {
  prospect?: FinishEstimate;
  waits: WaitingTasks[];
}

export interface Outlooks {
  byJob: Map<JobId, JobOutlook>;
  /** For the end of all the jobs. */
  overall?: FinishEstimate;
}

/** Questions about a gateway. None of them changes it. */
export class View {
  constructor(private readonly modules: Modules) {}

  profile(): Profile {
    return this.modules.site.profile;
  }

  peers(): PeerSummary[] {
    return this.modules.members.all().map((member) => summarisePeer(this.modules, member));
  }

  /** The introduced sites that wait for approval, each under the name that it would have as a member. */
  candidates(): Candidate[] {
    const { introductions, members } = this.modules;
    return introductions
      .candidates()
      .map((each) => ({ ...each, name: members.nameFor(each.site, each.name) }));
  }

  addressesOf(member: SiteId): string[] {
    return this.modules.introductions.addressesOf(member);
  }

  /** What the site still holds. */
  occupancy(): { guests: number; uncollected: number; ownTasks: number } {
    const { context, guests, attempts } = this.modules;
    const all = [...guests.all()];
    return {
      guests: all.filter(({ stage }) => stage.kind !== 'ended').length,
      uncollected: all.filter((guest) => guest.stage.kind === 'ended' && waitsOnOrigin(guest)).length,
      ownTasks: attempts.at(context.settings.self).held,
    };
  }

  get drain(): Drain | undefined {
    return this.modules.sharing.drain;
  }

  /** How many bytes of a peer's inputs are worth keeping, when `peers` share the spool. */
  cacheShareOf(peer: SiteId, peers: number): number {
    const { sharing, members } = this.modules;
    if (!members.get(peer)) return 0;
    const [own, all] = [sharing.capsOf(peer).spoolBytes, sharing.rules.guests.overall.spoolBytes];
    return Math.min(own ?? Number.POSITIVE_INFINITY, (all ?? Number.POSITIVE_INFINITY) / peers);
  }

  recipientsOf(job: ForwardableJob): { peers: SiteId[]; open: boolean } {
    return this.modules.sharing.recipientsOf(job);
  }

  audienceOf(job: ForwardableJob): SiteId[] | undefined {
    return this.modules.sharing.audienceOf(job);
  }

  reasonToRefuse(spec: JobSpec, taskInputs: readonly TaskInputs[]): string | undefined {
    const { jobs, matchmaker, members } = this.modules;
    const problem = specProblem(spec, taskInputs.length);
    if (problem) return problem;
    const ended = spec.after?.find(({ job }) => !jobs.get(job));
    if (ended) return `Job ${ended.job} has just ended. Submit again.`;
    if (jobs.size >= LIMITS.openJobs) {
      return `This gateway holds ${LIMITS.openJobs} open jobs, which is its limit. Wait, or cancel some.`;
    }
    const inputBytes = largestInputBytes(spec, taskInputs);
    if (matchmaker.fitsAnywhere(spec, inputBytes)) return this.#unmetAssurance(spec, taskInputs);
    const { ruledOut } = matchmaker.fitting(spec, inputBytes);
    return unfitMessage(spec.work.needs, ruledOut, (site) => ({
      name: members.nameOf(site),
      profile: matchmaker.profileOf(site),
    }));
  }

  /** As if it were submitted now. Undefined if none of its sites is connected, or a job that it waits for has no estimate. */
  estimate(spec: JobSpec, taskInputs: TaskInputs[] = []): Estimate | undefined {
    const { context, estimator } = this.modules;
    return estimator.estimate(newJob(0, context.now.wallMs, spec, taskInputs));
  }

  /** The chance that one of the job's tasks survives, at each site that could ever run it. */
  survivalBySite(spec: JobSpec, taskInputs: readonly TaskInputs[] = []): Map<SiteId, number> {
    const { context, matchmaker, survival } = this.modules;
    const job = newJob(0, context.now.wallMs, spec, [...taskInputs]);
    return new Map(
      matchmaker.fitting(spec, job.inputBytes).sites.map((site) => [site, survival.at(job, site)]),
    );
  }

  /** Of those that are open. A modular job's modules are given together, each after those that it waits for. */
  outlooksOf(ids: readonly JobId[]): Outlooks {
    const { jobs, estimator, waitReasons } = this.modules;
    const open = ids.flatMap((id) => jobs.get(id) ?? []);
    const { each, all } = estimator.prospectsOf(open);
    const byJob = new Map(
      open.map((job, at) => [job.record.id, { prospect: each[at], waits: waitReasons.ofJob(job) }]),
    );
    return { byJob, overall: all };
  }

  /** Only for a task that has not ended. */
  waitReasonOf(id: JobId, index: number): WaitReason | undefined {
    const job = this.modules.jobs.get(id);
    return job && this.modules.waitReasons.ofTask(job, job.tasks.get(index));
  }

  /** The words that follow the site's name. */
  obstacleWords({ site, obstacle }: RuledOut, needs: Needs): string {
    return shortfall(obstacle, needs, this.modules.matchmaker.profileOf(site));
  }

  isAway(site: SiteId): boolean {
    return this.modules.matchmaker.isAway(site);
  }

  census(): SiteStats {
    return takeCensus(this.modules);
  }

  underWay(): OpenAuditEntry[] {
    return this.modules.trail.underWay();
  }

  hasWaitingTasks(): boolean {
    return this.modules.placer.hasWaiting;
  }

  get openJobs(): number {
    return this.modules.jobs.size;
  }

  isOpen(id: JobId): boolean {
    return this.modules.jobs.get(id) !== undefined;
  }

  /** Whether this attempt of ours may yet bring a result. */
  isLive(key: AttemptKey): boolean {
    return this.modules.attempts.get(key) !== undefined;
  }

  /** The latest decision for the task's lane, which may have placed another task. */
  whyWaiting(id: JobId, index: number): Decision | undefined {
    const job = this.modules.jobs.get(id);
    return job?.groupFor(job.tasks.get(index)).lastDecision;
  }

  /** Each site numbers its own attempts, so one id can name both ours at the peer and the peer's here. */
  grants(peer: SiteId, id: AttemptId): Grant[] {
    const grants: Grant[] = [];
    const entry = this.modules.attempts.find(peer, id);
    if (entry && mayHaveStarted(entry.attempt)) {
      const { work } = entry.job.record;
      const fileRefs = inputsOf(work, entry.job.inputsOf(id.task));
      grants.push({ kind: 'inputs', supplier: { kind: 'user', name: work.owner }, fileRefs });
    }
    const guest = this.modules.guests.get(attemptKey(peer, id));
    if (guest?.stage.kind === 'ended') {
      grants.push({ kind: 'results', key: guest.key, fileRefs: resultsOf(guest.stage.outcome) });
    }
    return grants;
  }

  /** Whether `peer` hosts this attempt of ours, and so may read its stdin. */
  isHost(peer: SiteId, id: AttemptId): boolean {
    const entry = this.modules.attempts.find(peer, id);
    return entry !== undefined && mayHaveStarted(entry.attempt);
  }

  /** The key of `origin`'s attempt, if it is a guest here. */
  guestKey(origin: SiteId, id: AttemptId): AttemptKey | undefined {
    return this.modules.guests.get(attemptKey(origin, id))?.key;
  }

  /** The inputs that guests still need, and that a cache must therefore keep. */
  guestInputs(): { origin: SiteId; fileRefs: FileRefs }[] {
    return [...this.modules.guests.all()].flatMap(({ origin, stage }) =>
      stage.kind === 'ended' ? [] : [{ origin, fileRefs: inputsOf(stage.work, stage.task) }],
    );
  }

  #unmetAssurance(spec: JobSpec, taskInputs: readonly TaskInputs[]): string | undefined {
    if (spec.minReliability === undefined && spec.verify === undefined) return undefined;
    return assuranceProblem(spec, this.survivalBySite(spec, taskInputs), (site) =>
      this.modules.members.nameOf(site),
    );
  }
}
