import type { Profile, SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { JobSpec } from '../jobs/job.ts';
import type { Lane, OpenJob } from '../jobs/open-job.ts';
import type { Members } from '../membership/members.ts';
import type { Reputation } from '../reputation/reputation.ts';
import type { Obstacle, RuledOut, Shortlist } from './decision.ts';
import type { HomeSite } from './home-site.ts';
import { mismatch } from './match.ts';
import type { PeerBook } from './peer-book.ts';

type Wants = Pick<JobSpec, 'sites' | 'work'>;

/** Filters the sites by a job's needs and our rules, and keeps the reasons. Load is not its concern. */
export class Matchmaker {
  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly home: HomeSite,
    private readonly peers: PeerBook,
    private readonly reputation: Reputation,
  ) {}

  profileOf(site: SiteId): Profile | undefined {
    return site === this.context.settings.self ? this.home.profile : this.peers.get(site).profile;
  }

  /** The sites that could ever run the job, home first. */
  fitting(job: Wants, inputBytes: number): Shortlist {
    return narrow({ sites: this.members.sites, ruledOut: [] }, (site) => this.#misfit(job, inputBytes, site));
  }

  fitsAnywhere(job: Wants, inputBytes: number): boolean {
    return this.members.sites.some((site) => !this.#misfit(job, inputBytes, site));
  }

  hasSiteFor(job: OpenJob, avoid: readonly SiteId[]): boolean {
    return this.#reachable(job).sites.some((site) => !avoid.includes(site));
  }

  /** Past failures rule a site out only while another is left: a task must be able to end. */
  shortlist({ job, avoid }: Lane): Shortlist {
    const { self } = this.context.settings;
    const reachable = this.#reachable(job);
    const untried =
      avoid.length === 0
        ? reachable
        : prefer(reachable, (site) => (avoid.includes(site) ? 'failed-there' : undefined));
    if (!this.reputation.doubtsAny()) return untried;
    return prefer(untried, (site) =>
      site === self || this.reputation.trusts(site) ? undefined : 'distrusted',
    );
  }

  isReachable(site: SiteId): boolean {
    return site === this.context.settings.self || this.peers.get(site).connected;
  }

  #misfit({ sites, work }: Wants, inputBytes: number, site: SiteId): Obstacle | undefined {
    if (sites && !sites.includes(site)) return 'not-permitted';
    const profile = this.profileOf(site);
    if (!profile) return 'no-advert';
    if (site !== this.context.settings.self) {
      if (!profile.takesGuests) return 'no-guests';
      if (inputBytes > profile.maxInputBytes) return 'inputs';
    }
    return mismatch(profile, work.needs);
  }

  /** It takes a look at every site and rarely changes, so it is kept while the job is open. */
  #reachable(job: OpenJob): Shortlist {
    const revision = this.peers.revision + this.members.sites.length;
    const known = job.shortlist;
    if (known?.revision === revision && known.home === this.home.profile) return known.list;
    const list = narrow(this.fitting(job.record, job.inputBytes), (site) =>
      this.isReachable(site) ? undefined : 'disconnected',
    );
    job.shortlist = { revision, home: this.home.profile, list };
    return list;
  }
}

function narrow(list: Shortlist, obstacleAt: (site: SiteId) => Obstacle | undefined): Shortlist {
  const ruledOut: RuledOut[] = [];
  const sites = list.sites.filter((site) => {
    const obstacle = obstacleAt(site);
    if (obstacle) ruledOut.push({ site, obstacle });
    return !obstacle;
  });
  // The nearer misses come first, since a decision lists only a few.
  return ruledOut.length === 0 ? list : { sites, ruledOut: ruledOut.concat(list.ruledOut) };
}

function prefer(list: Shortlist, obstacleAt: (site: SiteId) => Obstacle | undefined): Shortlist {
  const narrowed = narrow(list, obstacleAt);
  return narrowed.sites.length > 0 ? narrowed : list;
}
