import type { FailureRates, Profile, SiteId } from '@intertie/protocol';
import type { AttemptTable } from '../attempts/attempt-table.ts';
import type { GuestTable } from '../attempts/guest-table.ts';
import type { Context } from '../context/context.ts';
import type { Admission } from '../handoff/admission.ts';
import type { Balance, Favours } from '../handoff/favours.ts';
import type { IntroducedSite, Introductions } from '../joining/introductions.ts';
import type { Links } from '../links/links.ts';
import type { Member, Members } from '../membership/members.ts';
import type { Predictor } from '../prediction/predictor.ts';
import type { FailureModel } from '../reputation/failure-model.ts';
import type { Reputation, Standing } from '../reputation/reputation.ts';
import { idleCpus } from '../resources/free-gaps.ts';
import type { UnversionedTerms } from '../sharing/terms.ts';
import { type PeerTable, profileForUs } from '../sites/peer-table.ts';

/** All that the gateway knows of one member, for showing to people. */
export interface PeerSummary extends Member {
  connected: boolean;
  profile?: Profile;
  /** What the peer will run for us, once it has said so. */
  itsTerms?: UnversionedTerms;
  ourTerms: UnversionedTerms;
  /** The idle CPUs that the peer advertises. Undefined if it has not told us. */
  idleCpus?: number;
  busyCpus?: number;
  standing: Standing;
  /** If the peer is avoided, the time until a task may be sent to probe it. */
  probeInMs?: number;
  /** How much the peer's ratings of other sites count. Undefined if it has sent none. */
  credibility?: number;
  /** The speed is above one if tasks run faster there than at home. */
  speed: number;
  failureRates: FailureRates;
  balance: Balance;
  /** How many of our tasks the peer holds. */
  holds: number;
  /** How many of the peer's tasks we hold. */
  guests: number;
}

/** Answers questions about other sites. It changes nothing. */
export class PeerQueries {
  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly introductions: Introductions,
    private readonly peerTable: PeerTable,
    private readonly links: Links,
    private readonly reputation: Reputation,
    private readonly predictor: Predictor,
    private readonly failures: FailureModel,
    private readonly favours: Favours,
    private readonly attempts: AttemptTable,
    private readonly guests: GuestTable,
    private readonly admission: Admission,
  ) {}

  peers(): PeerSummary[] {
    return this.members.all().map((member) => this.#summarise(member));
  }

  /** The introduced sites that wait for approval, each under the name that it would have as a member. */
  candidates(): IntroducedSite[] {
    return this.introductions
      .candidates()
      .map((each) => ({ ...each, name: this.members.nameFor(each.site, each.name) }));
  }

  addressesOf(member: SiteId): string[] {
    return this.introductions.addressesOf(member);
  }

  #summarise(member: Member): PeerSummary {
    const { site } = member;
    const peer = this.peerTable.get(site);
    const { connected, load, terms } = peer;
    const profile = profileForUs(peer);
    const isPresent = connected || this.links.isOnStandby(site);
    const standing = this.reputation.standing(site);
    return {
      ...member,
      connected,
      profile,
      idleCpus: isPresent && profile && load ? idleCpus(profile, load.gaps) : undefined,
      busyCpus: isPresent ? load?.busyCpus : undefined,
      itsTerms: terms,
      ourTerms: this.admission.termsFor(site),
      standing,
      probeInMs:
        standing.probeAtMs === undefined ? undefined : Math.max(0, standing.probeAtMs - this.context.nowMs),
      credibility: this.reputation.credibilityOf(site),
      speed: 1 / this.predictor.slownessAt(site),
      failureRates: this.failures.ratesAt(site),
      balance: this.favours.balanceWith(site),
      holds: this.attempts.at(site).held,
      guests: this.guests.ofOrigin(site).guests.size,
    };
  }
}
