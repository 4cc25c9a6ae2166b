import type { FailureRates, Profile } from '@intertie/protocol';
import type { Modules } from '../gateway/assembly.ts';
import type { Balance } from '../handoff/favours.ts';
import type { Member } from '../membership/members.ts';
import type { Standing } from '../reputation/reputation.ts';
import { idleCpus } from '../resources/free-gaps.ts';
import type { BareTerms } from '../sharing/terms.ts';

/** All that the gateway knows of one member, for showing to people. */
export interface PeerSummary extends Member {
  connected: boolean;
  profile?: Profile;
  /** What it will run for us, once it has said. */
  itsTerms?: BareTerms;
  ourTerms: BareTerms;
  /** Those that it offers. Undefined unless it has told us. */
  idleCpus?: number;
  busyCpus?: number;
  standing: Standing;
  /** While it is avoided: how long until a task may be sent to try it. */
  probeInMs?: number;
  /** How much its ratings of others count. Undefined if it has told us none. */
  credibility?: number;
  /** Above one if tasks run faster there than at home. */
  speed: number;
  failureRates: FailureRates;
  balance: Balance;
  /** Our tasks that it holds. */
  holds: number;
  /** Its tasks that we hold. */
  guests: number;
}

export function summarisePeer(modules: Modules, member: Member): PeerSummary {
  const { context, peers, links, reputation, predictor, failures, favours, attempts, guests, admission } =
    modules;
  const { site } = member;
  const { connected, profile, load, terms } = peers.get(site);
  const isThere = connected || links.isOnStandby(site);
  const standing = reputation.standing(site);
  return {
    ...member,
    connected,
    profile,
    idleCpus: isThere && profile && load ? idleCpus(profile, load.gaps) : undefined,
    busyCpus: isThere ? load?.busyCpus : undefined,
    itsTerms: terms,
    ourTerms: admission.termsFor(site),
    standing,
    probeInMs: standing.probeAtMs === undefined ? undefined : Math.max(0, standing.probeAtMs - context.nowMs),
    credibility: reputation.credibilityOf(site),
    speed: 1 / predictor.slownessAt(site),
    failureRates: failures.ratesAt(site),
    balance: favours.balanceWith(site),
    holds: attempts.at(site).held,
    guests: guests.fromOrigin(site).guests.size,
  };
}
