import type { SiteId, Work } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import { type Caps, foldCase, isAmong, isListed, namesIn, OPEN_RULES, type Rules } from '../context/rules.ts';
import type { StoredMap } from '../context/stored-map.ts';
import type { JobSpec } from '../jobs/job.ts';
import type { Members } from '../membership/members.ts';
import { tagMeeting } from '../resources/tags.ts';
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

  /** The tags that every member may use. */
  get openTags(): string[] {
    return this.context.settings.tags.filter((tag) => !this.#rules.tags.keptTo.has(tag));
  }

  /** The tags that are kept from other members, but not from this one. */
  tagsKeptFor(origin: SiteId): string[] {
    const name = this.members.nameOf(origin);
    return [...this.#rules.tags.keptTo].flatMap(([tag, partners]) => (isAmong(partners, name) ? tag : []));
  }

  /** All the tags that the tasks of a site may use here. The site may be this one. */
  tagsOpenTo(origin: SiteId): readonly string[] {
    const { self, tags } = this.context.settings;
    return origin === self ? tags : [...this.openTags, ...this.tagsKeptFor(origin)];
  }

  /** Replaces each tag that the work needs by the version that it gets here, among those open to its origin. */
  withChosenTags(origin: SiteId, work: Work): Work {
    if (work.needs.tags.length === 0) return work;
    const open = this.tagsOpenTo(origin);
    const chosen = work.needs.tags.map((tag) => tagMeeting(tag, open, this.#rules.tags.defaults) ?? tag);
    return { ...work, needs: { ...work.needs, tags: [...new Set(chosen)] } };
  }

  /** Whether the rules keep one of the chosen tags from this origin. */
  forbidsTagsOf(origin: SiteId, { needs }: Work): boolean {
    const { keptTo } = this.#rules.tags;
    return needs.tags.some((tag) => keptTo.has(tag) && !this.tagsKeptFor(origin).includes(tag));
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
    if (job.work.traced && !this.#rules.forwarding.sendsCopies) return 'not-shared';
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
