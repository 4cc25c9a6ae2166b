import type { PeerInfo, RatingInfo } from '@intertie/api';
import { AVOIDANCE_WORDS, HOUR_MS, type PeerSummary, type Score } from '@intertie/core';
import type { Services } from './services.ts';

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

export function describePeer(peer: PeerSummary, { network, traffic }: Services): PeerInfo {
  const { site, name, connected, addresses, profile, standing, failureRates, balance } = peer;
  const { finishes, punctual, right, avoided } = standing;
  return {
    name,
    peerId: site,
    connected,
    relay: null,
    draining: false,
    problem: connected ? null : (network.problemWith(site) ?? null),
    addresses,
    cpus: profile?.nodeClasses.reduce((sum, { nodes, cpus }) => sum + nodes * cpus, 0) ?? null,
    idleCpus: peer.idleCpus ?? null,
    takesGuests: profile?.takesGuests ?? null,
    nodeClasses: profile?.nodeClasses ?? [],
    tags: profile?.tags ?? [],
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
