import { type Introduction, LIMITS, type SiteId } from '@intertie/protocol';
import { chunk } from 'es-toolkit';
import type { Context } from '../context/context.ts';
import type { StoredMap } from '../context/stored-map.ts';
import type { Member, Members } from '../membership/members.ts';
import type { Sharing } from '../sharing/sharing.ts';
import type { PeerTable } from '../sites/peer-table.ts';

/** A long list of members arrives in several messages, all within this time. */
const WHOLE_LIST_MS = 60_000;

/** An introduced site that waits for approval. Its name is only what its introducer calls it. */
export interface IntroducedSite extends Member {
  introducedBy: SiteId;
}

/** Members tell each other of their members, so that one invitation reaches a whole federation. */
export class Introductions {
  /** Members' addresses as others report them. They are needed if both ends of a link moved while it was down. */
  readonly #hints = new Map<SiteId, IntroducedSite>();
  /** Replaces a site's first introduction if that introducer is removed. Not stored, since each connection repeats it. */
  readonly #secondIntroductions = new Map<SiteId, IntroducedSite>();

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly sharing: Sharing,
    private readonly peers: PeerTable,
    private readonly pending: StoredMap<IntroducedSite>,
  ) {}

  candidates(): IntroducedSite[] {
    return this.pending.values();
  }

  /** Where to dial a member: first the addresses that it gave, and then those that others reported. */
  addressesOf(site: SiteId): string[] {
    return [
      ...new Set([...(this.members.get(site)?.addresses ?? []), ...(this.#hints.get(site)?.addresses ?? [])]),
    ];
  }

  greet(peer: SiteId): void {
    if (this.sharing.rules.introduces) this.#sendTo(peer, this.members.all());
  }

  /** Tells the connected members about sites that have been admitted or have moved. */
  flush(): void {
    const changed = this.members.takeChanged();
    for (const { site } of changed) this.dismiss(site);
    if (changed.length === 0 || !this.sharing.rules.introduces) return;
    const current = changed.filter((member) => this.members.get(member.site) === member);
    for (const site of this.#connected()) this.#sendTo(site, current);
  }

  receive(introducedBy: SiteId, introductions: readonly Introduction[]): void {
    const { members, context } = this;
    const isUnconfirmed = members.get(introducedBy)?.introducesSuspended;
    if (isUnconfirmed)
      context.after(`introductions/${introducedBy}`, WHOLE_LIST_MS, () =>
        members.trustIntroductions(introducedBy),
      );
    // The second bound stops a single member from filling the whole list.
    let room = Math.min(
      LIMITS.candidates - this.pending.size,
      LIMITS.members - this.candidates().filter((each) => each.introducedBy === introducedBy).length,
    );
    for (const { site, name, addresses } of introductions) {
      if (site === context.settings.self || members.wasRemoved(site)) continue;
      const [known, candidate] = [this.pending.get(site), { site, name, addresses, introducedBy }];
      if (members.get(site)) this.#hints.set(site, candidate);
      else if (this.#needsNoApproval(candidate)) {
        members.admit(site, name, addresses);
        if (isUnconfirmed) members.suspend(site);
      } else if (known && known.introducedBy !== introducedBy) this.#secondIntroductions.set(site, candidate);
      else if (known ? differ(candidate, known) : room-- > 0) {
        this.pending.set(site, candidate);
        if (!known) context.notify({ kind: 'site-introduced', site, name, by: introducedBy });
      }
    }
  }

  /** Applies a change of the rules. `introducedBefore` says whether the old rules allowed introductions. */
  review(introducedBefore: boolean): void {
    if (!introducedBefore) for (const site of this.#connected()) this.greet(site);
    for (const candidate of this.candidates())
      if (this.#needsNoApproval(candidate))
        this.members.admit(candidate.site, candidate.name, candidate.addresses);
  }

  dismiss(site: SiteId): void {
    this.#secondIntroductions.delete(site);
    if (this.pending.has(site)) this.pending.delete(site);
  }

  /** Drops the introductions and addresses that a removed member gave. */
  forget(introducer: SiteId): void {
    for (const reported of [this.#hints, this.#secondIntroductions])
      for (const [site, { introducedBy }] of reported)
        if ([site, introducedBy].includes(introducer)) reported.delete(site);
    for (const { site, introducedBy } of this.candidates()) {
      if (introducedBy !== introducer) continue;
      const second = this.#secondIntroductions.get(site);
      this.dismiss(site);
      if (second) this.pending.set(site, second);
    }
  }

  #needsNoApproval({ site, name }: IntroducedSite): boolean {
    const { members, sharing } = this;
    return sharing.rules.admitsIntroduced && members.hasRoomFor(site) && !sharing.wouldGainRights(site, name);
  }

  #connected(): SiteId[] {
    return this.members.sites.filter((site) => this.peers.get(site).connected);
  }

  #sendTo(to: SiteId, about: readonly Member[]): void {
    const others = about.filter(({ site, suspended }) => site !== to && !suspended);
    for (const members of chunk(others, LIMITS.introductionsPerMessage))
      this.context.emit({ kind: 'send', to, message: { kind: 'introductions', members } });
  }
}

function differ(one: Member, other: Member): boolean {
  return one.name !== other.name || one.addresses.join() !== other.addresses.join();
}
