import type { Profile, SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { Obstacle, RuledOut, Shortlist } from '../jobs/decision.ts';
import type { JobSpec } from '../jobs/job.ts';
import type { OpenJob, PlacementGroup } from '../jobs/open-job.ts';
import type { OpenTask } from '../jobs/task.ts';
import type { Links } from '../links/links.ts';
import type { Members } from '../membership/members.ts';
import type { Reputation } from '../reputation/reputation.ts';
import { isOutOfDate, mismatch, mismatchAtPartner } from '../resources/match.ts';
import type { ForwardableJob, Sharing } from '../sharing/sharing.ts';
import type { HomeSite } from '../sites/home-site.ts';
import { type Peer, type PeerTable, profileForUs } from '../sites/peer-table.ts';
import { Compatibility } from './compatibility.ts';
import type { SurvivalModel } from './survival.ts';

/** Under the reliability objective, a site whose risk is within this margin of the best counts as equally good. */
const RISK_MARGIN = { times: 1.2, plus: 0.005 };

type JobDemands = ForwardableJob & Pick<JobSpec, 'atMostOnce'>;

/** Filters the sites by a job's needs and our rules, and keeps the reasons. It does not consider load. */
export class Matchmaker {
  readonly compatibility: Compatibility;

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly sharing: Sharing,
    private readonly home: HomeSite,
    private readonly peers: PeerTable,
    private readonly reputation: Reputation,
    private readonly survival: SurvivalModel,
    private readonly links: Pick<Links, 'keepsAll'>,
  ) {
    this.compatibility = new Compatibility(context.settings.self, (site) => this.profileOf(site));
  }

  profileOf(site: SiteId): Profile | undefined {
    return site === this.context.settings.self ? this.home.profile : profileForUs(this.peers.get(site));
  }

  /** The sites that could ever run the job, home first. */
  fitting(job: JobDemands, inputBytes: number): Shortlist {
    return narrow({ sites: this.members.sites, ruledOut: [] }, (site) =>
      this.#unfitReason(job, inputBytes, site),
    );
  }

  fitsAnywhere(job: JobDemands, inputBytes: number): boolean {
    return this.members.sites.some((site) => !this.#unfitReason(job, inputBytes, site));
  }

  hasSiteFor(job: OpenJob, avoid: readonly SiteId[]): boolean {
    return this.#reachable(job).sites.some((site) => !avoid.includes(site));
  }

  hasCompatibleSiteFor(job: OpenJob, task: OpenTask): boolean {
    return this.compatibility.isWorthTrying(job, task, this.#reachable(job).sites);
  }

  /** Whether `site` is out of date, and an up-to-date site that has not failed the task could take it. */
  hasNewerSiteFor(job: OpenJob, site: SiteId, avoid: readonly SiteId[]): boolean {
    const isUntriedAndUpToDate = (other: SiteId): boolean =>
      !avoid.includes(other) && !this.#isOutOfDate(other);
    return this.#isOutOfDate(site) && this.#reachable(job).sites.some(isUntriedAndUpToDate);
  }

  /** Whether any site other than `sites` could ever take the job, connected or not. */
  couldRunBeyond(job: OpenJob, sites: readonly SiteId[]): boolean {
    return this.members.sites.some(
      (site) =>
        !sites.includes(site) &&
        !this.#unfitReason(job.record, job.inputBytes, site) &&
        this.#isReliableEnough(job, site),
    );
  }

  /** The sites for a group's next task. Past failures rule a site out only if another is left, so that tasks can end. */
  shortlist(group: PlacementGroup): Shortlist {
    const { job, avoid, voters } = group;
    const { minReliability, objective } = job.record;
    let list = this.#reachable(job);
    if (voters.length > 0) list = narrow(list, (site) => (voters.includes(site) ? 'voted' : undefined));
    if (minReliability !== undefined)
      list = narrow(list, (site) => (this.#isReliableEnough(job, site) ? undefined : 'unreliable'));
    const hasFailed = avoid.length > voters.length;
    if (hasFailed) list = prefer(list, (site) => (avoid.includes(site) ? 'failed-there' : undefined));
    if (job.progress.tooOld) list = this.#mostCompatible(job, list);
    if (avoid.some((site) => !voters.includes(site) && this.#isOutOfDate(site)))
      list = prefer(list, (site) => (this.#isOutOfDate(site) ? 'out-of-date' : undefined));
    if (this.reputation.knowsOfFailures)
      list = prefer(list, (site) => (this.#distrusts(group, site) ? 'distrusted' : undefined));
    // Prefer proven sites, because a failure at a second broken site would be blamed on the user.
    if (hasFailed) list = prefer(list, (site) => (this.#isProven(site) ? undefined : 'unproven'));
    return objective === 'reliability' ? this.#mostReliable(job, list) : list;
  }

  /** Whether the job has a waiting task that may go to the site. */
  hasTaskFor(job: OpenJob, site: SiteId): boolean {
    const waiting = [...job.groups].filter(({ unplaced, atHome }) => unplaced + atHome.size > 0);
    return !job.progress.cancelled && waiting.some((group) => this.shortlist(group).sites.includes(site));
  }

  isReachable(site: SiteId): boolean {
    return !this.#unavailableReason(site);
  }

  isAway(site: SiteId): boolean {
    return this.members.isSuspended(site) || this.#unavailableReason(site) === 'disconnected';
  }

  /** Why a site is temporarily unable to take any task. */
  #unavailableReason(site: SiteId): Obstacle | undefined {
    if (site === this.context.settings.self) {
      if (this.home.disk.level === 'full') return 'disk-full';
      return this.sharing.drain === 'all' ? 'draining' : undefined;
    }
    if (this.members.isSuspended(site)) return 'suspended';
    const { connected, absence, terms } = this.peers.get(site);
    if (!connected && (absence || this.links.keepsAll)) return 'disconnected';
    if (terms?.suspended) return 'suspends-us';
    if (terms?.diskFull) return 'disk-full';
    return terms?.draining ? 'draining' : undefined;
  }

  #isReliableEnough(job: OpenJob, site: SiteId): boolean {
    const { minReliability } = job.record;
    return minReliability === undefined || this.survival.at(job, site) >= minReliability;
  }

  #isOutOfDate(site: SiteId): boolean {
    return isOutOfDate(this.profileOf(site));
  }

  #isProven(site: SiteId): boolean {
    return site === this.context.settings.self || this.reputation.standing(site).proven;
  }

  /** An avoided site still gets a probe task now and then, but only a task that it cannot do lasting harm to. */
  #distrusts({ job: { record }, avoid }: PlacementGroup, site: SiteId): boolean {
    // A pause holds back only first tries. If it held back second opinions too, a user's error would leave all the
    // tasks waiting at a busy home.
    const isFirstTry = avoid.length === 0;
    if (isFirstTry && this.reputation.isPausedFor(site, record.id)) return true;
    const avoided = site === this.context.settings.self ? undefined : this.reputation.standing(site).avoided;
    if (!avoided || (avoided === 'suspected' && !isFirstTry)) return false;
    const isSafe = avoided === 'wrong-results' ? record.verify !== undefined : !record.atMostOnce;
    return !(isSafe && isFirstTry && !record.work.interactive && this.reputation.isDueProbe(site, record.id));
  }

  /** If no site seems new enough, those that have not failed the job are still better than those that have. */
  #mostCompatible(job: OpenJob, list: Shortlist): Shortlist {
    const obstacleAt = (site: SiteId): Obstacle | undefined => this.compatibility.obstacleAt(job, site);
    return prefer(
      prefer(list, (site) => (obstacleAt(site) === 'too-old' ? 'too-old' : undefined)),
      obstacleAt,
    );
  }

  #mostReliable(job: OpenJob, list: Shortlist): Shortlist {
    const risks = new Map(list.sites.map((site) => [site, 1 - this.survival.at(job, site)]));
    const maxRisk = RISK_MARGIN.times * Math.min(...risks.values()) + RISK_MARGIN.plus;
    const isProbe = (site: SiteId): boolean =>
      site !== this.context.settings.self && this.reputation.isDueProbe(site, job.record.id);
    return narrow(list, (site) =>
      (risks.get(site) ?? 1) > maxRisk && !isProbe(site) ? 'less-reliable' : undefined,
    );
  }

  #unfitReason(job: JobDemands, inputBytes: number, site: SiteId): Obstacle | undefined {
    const { self, soleUser = job.work.owner } = this.context.settings;
    if (site === self && job.work.traced) return 'has-original';
    if (job.sites && !job.sites.includes(site)) return 'not-permitted';
    if (site === self)
      return job.work.owner === soleUser ? mismatch(this.home.profile, job.work.needs) : 'no-sandbox';
    return this.sharing.obstacleTo(site, job) ?? unfitReasonAtPeer(this.peers.get(site), job, inputBytes);
  }

  /** The result is cached on the job, since it checks every site and rarely changes. */
  #reachable(job: OpenJob): Shortlist {
    const revision = this.peers.revision + this.members.revision + this.sharing.revision + this.home.revision;
    const known = job.shortlist;
    if (known?.revision === revision && known.home === this.home.profile) return known.list;
    const list = narrow(this.fitting(job.record, job.inputBytes), (site) => this.#unavailableReason(site));
    job.shortlist = { revision, home: this.home.profile, list };
    return list;
  }
}

function unfitReasonAtPeer(
  peer: Peer,
  { work, atMostOnce }: JobDemands,
  inputBytes: number,
): Obstacle | undefined {
  const [profile, { terms }] = [profileForUs(peer), peer];
  if (!profile) return 'no-advert';
  if (!profile.takesGuests) return 'no-guests';
  if (terms?.accepts === false) return 'not-welcome';
  if (inputBytes > (terms?.maxInputBytes ?? profile.maxInputBytes)) return 'inputs';
  const need = mismatchAtPartner(profile, work.needs);
  if (need || !terms) return need;
  const { maxCpus = Infinity, maxTimeMs = Infinity } = terms;
  if (work.needs.cpus > maxCpus) return 'cpu-cap';
  // A task that a cap cuts short runs again elsewhere, unless it may run only once.
  return (work.timeLimitMs ?? (atMostOnce ? Infinity : 0)) > maxTimeMs ? 'time-cap' : undefined;
}

/** Moves the sites that have an obstacle to the list of those ruled out. */
function narrow(list: Shortlist, obstacleAt: (site: SiteId) => Obstacle | undefined): Shortlist {
  const ruledOut: RuledOut[] = [];
  const sites = list.sites.filter((site) => {
    const obstacle = obstacleAt(site);
    if (obstacle) ruledOut.push({ site, obstacle });
    return !obstacle;
  });
  // Sites that passed more filters come first, since a decision lists only a few.
  return ruledOut.length === 0 ? list : { sites, ruledOut: ruledOut.concat(list.ruledOut) };
}

/** Like `narrow`, unless that would leave no site. */
function prefer(list: Shortlist, obstacleAt: (site: SiteId) => Obstacle | undefined): Shortlist {
  const narrowed = narrow(list, obstacleAt);
  return narrowed.sites.length > 0 ? narrowed : list;
}
