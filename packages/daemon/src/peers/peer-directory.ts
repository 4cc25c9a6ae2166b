import type { PeerInfo, RatingInfo, TermsInfo } from '@intertie/api';
import { AVOIDANCE_WORDS, HOUR_MS, type PeerSummary, type Score } from '@intertie/core';
import { lackedFeatures } from '@intertie/protocol';
import type { Services } from '../http/services.ts';

function rounded(value: number): number {
  return Number(value.toPrecision(4));
}

function describeScore({ chance, firstHand, hearsay }: Score): RatingInfo {
  const counts = ({ successes, failures }: Score['firstHand']): Score['firstHand'] => ({
    successes: rounded(successes),
    failures: rounded(failures),
  });
  return { chance: rounded(chance), firstHand: counts(firstHand), hearsay: counts(hearsay) };
}

function describeTerms({ accepts, maxCpus, maxTimeMs, maxInputBytes }: PeerSummary['ourTerms']): TermsInfo {
  return {
    accepts,
    maxCpus: maxCpus ?? null,
    maxTimeMs: maxTimeMs ?? null,
    maxInputBytes: maxInputBytes ?? null,
  };
}

/** Every member, in the order of their names. */
export async function describePeers(services: Services): Promise<PeerInfo[]> {
  // Through the engine, so that the core's clock is up to date.
  const peers = await services.engine.read(({ view }) => view.peers());
  return peers.map((peer) => describePeer(peer, services)).sort((a, b) => a.name.localeCompare(b.name));
}

function describePeer(peer: PeerSummary, { network, traffic, engine }: Services): PeerInfo {
  const { site, name, connected, addresses, profile, standing, failureRates, balance } = peer;
  const { finishes, punctual, right, avoided } = standing;
  const lacks = profile ? lackedFeatures(profile.features) : [];
  const relay = network.relayTo(site);
  return {
    name,
    peerId: site,
    connected,
    standby: engine.gateway.links.isOnStandby(site),
    problem: connected || peer.suspended ? null : (network.problemWith(site) ?? null),
    addresses,
    relay: relay ? engine.gateway.members.nameOf(relay) : null,
    suspended: peer.suspended ?? false,
    suspendsUs: peer.itsTerms?.suspended ?? false,
    draining: peer.itsTerms?.draining ?? false,
    diskFull: peer.itsTerms?.diskFull ?? false,
    itsTerms: peer.itsTerms ? describeTerms(peer.itsTerms) : null,
    ourTerms: describeTerms(peer.ourTerms),
    cpus: profile?.nodeClasses.reduce((sum, { nodes, cpus }) => sum + nodes * cpus, 0) ?? null,
    idleCpus: peer.idleCpus ?? null,
    busyCpus: peer.busyCpus ?? null,
    takesGuests: peer.itsTerms?.accepts ?? profile?.takesGuests ?? null,
    nodeClasses: profile?.nodeClasses ?? [],
    tags: profile?.tags ?? [],
    outOfDate: lacks.length > 0,
    lacks,
    reliability: rounded(finishes.chance),
    ratings: {
      finishes: describeScore(finishes),
      punctual: describeScore(punctual),
      right: describeScore(right),
    },
    speed: rounded(peer.speed),
    avoided: avoided
      ? { kind: avoided, reason: AVOIDANCE_WORDS[avoided], probeInMs: Math.round(peer.probeInMs ?? 0) }
      : null,
    onProbation: !standing.proven && !avoided,
    allowance: standing.allowance,
    credibility: peer.credibility === undefined ? null : rounded(peer.credibility),
    failureRates: {
      nodePerHour: rounded(failureRates.nodePerHour),
      software: rounded(failureRates.software),
      linkPerHour: rounded(failureRates.linkPerHour),
    },
    givenCpuHours: rounded(balance.givenCpuMs / HOUR_MS),
    receivedCpuHours: rounded(balance.receivedCpuMs / HOUR_MS),
    ourTasks: peer.holds,
    itsGuests: peer.guests,
    ...traffic.with(site),
  };
}
