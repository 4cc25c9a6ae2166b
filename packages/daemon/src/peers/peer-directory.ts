import type { OutsiderInfo, PeerInfo, RatingInfo, TermsInfo } from '@intertie/api';
import {
  AVOIDANCE_WORDS,
  HOUR_MS,
  type Links,
  type Members,
  type PeerQueries,
  type PeerSummary,
  type Score,
  withoutBareNames,
} from '@intertie/core';
import { lackedFeatures } from '@intertie/protocol';
import { mapValues } from 'es-toolkit';
import type { Engine } from '../engine/engine.ts';
import type { Network } from '../network/network.ts';
import type { TrafficCounters } from '../network/traffic.ts';

export class PeerDirectory {
  constructor(
    private readonly engine: Engine,
    private readonly queries: PeerQueries,
    private readonly sites: Members,
    private readonly links: Links,
    private readonly network: Network,
    private readonly traffic: TrafficCounters,
  ) {}

  async members(): Promise<PeerInfo[]> {
    const peers = await this.engine.read(() => this.queries.peers());
    return peers.map((peer) => this.#describe(peer)).sort((a, b) => a.name.localeCompare(b.name));
  }

  /** The sites that wait for approval, and those that were removed. */
  outsiders(): OutsiderInfo[] {
    const pending = this.queries.candidates().map((each) => ({
      ...each,
      state: 'pending' as const,
      introducedBy: this.sites.nameOf(each.introducedBy),
    }));
    const removed = this.sites
      .former()
      .map((each) => ({ ...each, state: 'removed' as const, introducedBy: null }));
    return [...pending, ...removed].map(({ site, ...rest }) => ({ ...rest, peerId: site }));
  }

  #describe(peer: PeerSummary): PeerInfo {
    const { site, name, connected, addresses, profile, standing, failureRates, balance } = peer;
    const { finishes, punctual, right, avoided } = standing;
    const { nodePerHour, software, linkPerHour } = failureRates;
    const lacks = profile ? lackedFeatures(profile.features) : [];
    const relay = this.network.relayTo(site);
    return {
      name,
      peerId: site,
      connected,
      standby: this.links.isOnStandby(site),
      problem: connected || peer.suspended ? null : (this.network.problemWith(site) ?? null),
      addresses,
      relay: relay ? this.sites.nameOf(relay) : null,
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
      takesCopies: profile?.features?.includes('tracing'),
      nodeClasses: profile?.nodeClasses ?? [],
      tags: withoutBareNames(profile?.tags ?? []),
      outOfDate: lacks.length > 0,
      lacks,
      reliability: rounded(finishes.chance),
      ratings: mapValues({ finishes, punctual, right }, describeScore),
      speed: rounded(peer.speed),
      avoided: avoided
        ? { kind: avoided, reason: AVOIDANCE_WORDS[avoided], probeInMs: Math.round(peer.probeInMs ?? 0) }
        : null,
      onProbation: !standing.proven && !avoided,
      allowance: standing.allowance,
      credibility: peer.credibility === undefined ? null : rounded(peer.credibility),
      failureRates: mapValues({ nodePerHour, software, linkPerHour }, rounded),
      givenCpuHours: rounded(balance.givenCpuMs / HOUR_MS),
      receivedCpuHours: rounded(balance.receivedCpuMs / HOUR_MS),
      ourTasks: peer.holds,
      itsGuests: peer.guests,
      ...this.traffic.with(site),
    };
  }
}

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
