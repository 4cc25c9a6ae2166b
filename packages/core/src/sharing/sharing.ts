import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import { type Caps, foldCase, isAmong, isListed, namesIn, OPEN_RULES, type Rules } from '../context/rules.ts';
import type { StoredMap } from '../context/stored-map.ts';
import type { JobSpec } from '../jobs/job.ts';
import type { Members } from '../membership/members.ts';
import { forwardingPolicyOf } from './forwarding.ts';

const DRAIN_KEY = 'site';

/** Says which tasks the site has stopped starting. */
export type Drain = 'guests' | 'all';

export type ForwardableJob = Pick<JobSpec, 'work' | 'sites' | 'forward' | 'audience'>;

/** The rules in force, and what they mean for one peer or one job. */
export class Sharing {
  /** The revision rises with every change of the rules or the drain, so that caches can tell when they are stale. */
  revision = 0;
  #rules: Rules;

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly drains: StoredMap<Drain>,
  ) {
    this.#rules = context.settings.rules ?? OPEN_RULES;
  }

  get rules(): Rules {
    return this.#rules;
  }

  get drain(): Drain | undefined {
    return this.drains.get(DRAIN_KEY);
  }

  get takesGuests(): boolean {
    return this.context.settings.takesGuests && this.#rules.guests.accept;
  }

  /** Whether the rules mention a name. Such a name carries rights, so only the administrator may assign it. */
  mentions(name: string): boolean {
    return isAmong(namesIn(this.#rules), name);
  }

  /** Whether a site that is not known here would get a mentioned name by asking for `wanted`. */
  wouldGainRights(site: SiteId, wanted: string): boolean {
    const { members } = this;
    return !members.get(site) && !members.wasRemoved(site) && this.mentions(members.nameFor(site, wanted));
  }

  setRules(rules: Rules): void {
    this.#rules = rules;
    this.revision++;
  }

  /** The drain is stored, since a site is usually drained in order to be restarted. */
  setDrain(drain: Drain | undefined): void {
    this.revision++;
    if (drain) this.drains.set(DRAIN_KEY, drain);
    else this.drains.delete(DRAIN_KEY);
  }

  accepts(origin: SiteId): boolean {
    return this.takesGuests && isListed(this.#rules.guests.from, this.members.nameOf(origin));
  }

  capsOf(origin: SiteId): Caps {
    const { each, byPeer } = this.#rules.guests;
    const name = foldCase(this.members.nameOf(origin));
    const own = [...byPeer].find(([peer]) => foldCase(peer) === name)?.[1];
    if (!own) return each;
    const { cpus = each.cpus, timeMs = each.timeMs, spoolBytes = each.spoolBytes, rate = each.rate } = own;
    return { cpus, timeMs, spoolBytes, rate };
  }

  /** Why the job may not be sent to this peer. A job that names its sites counts as having opted in. */
  obstacleTo(peer: SiteId, job: ForwardableJob): 'not-shared' | 'no-consent' | undefined {
    const { mode, to } = forwardingPolicyOf(this.#rules.forwarding, job.work.owner);
    if (mode === 'never' || !isListed(to, this.members.nameOf(peer))) return 'not-shared';
    if (mode === 'opt-in' && !job.forward && !job.sites) return 'no-consent';
    return job.audience && !job.audience.includes(peer) ? 'not-shared' : undefined;
  }

  /** The peers that may now receive the job's files, and whether a peer that joins later may too. */
  recipientsOf(job: ForwardableJob): { peers: SiteId[]; open: boolean } {
    const { mode, to } = forwardingPolicyOf(this.#rules.forwarding, job.work.owner);
    const leaves = mode === 'always' || (mode === 'opt-in' && job.forward === true);
    const peers = this.members.sites
      .slice(1)
      .filter((peer) => (job.sites?.includes(peer) ?? true) && !this.obstacleTo(peer, job));
    return { peers, open: leaves && !to.only && !job.sites && !job.audience };
  }

  /** Fixes a new job's closed list of recipients. Its user is shown the list, so no later rule may add to it. */
  audienceOf(job: ForwardableJob): SiteId[] | undefined {
    const { peers, open } = this.recipientsOf(job);
    return open ? undefined : peers;
  }
}
