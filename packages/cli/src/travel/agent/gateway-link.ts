// Keeps the agent connected to its gateway, and turns what happens there into events.

import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, type JobInfo, type PeerInfo, type TravelPolicy, UnreachableError } from '@intertie/api';
import type { AgentEvent, Partners } from '@intertie/core';
import { Command } from 'commander';
import { random, sumBy } from 'es-toolkit';
import { connect } from '../../gateway/connection.ts';
import { describeError } from '../../process/errors.ts';
import { readUserPolicy } from '../allow/user-policy.ts';
import type { Log } from './agent-log.ts';

const BACK_OFF_MS = { first: 500, longest: 30_000 };
/** Asking for the policy also shows that the gateway still answers, which the event stream does not. */
const POLICY_GAP_MS = 60_000;

export class GatewayLink {
  #link?: { client: Client; id: string; policy: TravelPolicy };
  #announcedVersion?: string;

  constructor(
    private readonly emit: (event: AgentEvent) => void,
    private readonly log: Log,
  ) {}

  get client(): Client {
    return this.#connected().client;
  }

  /** Asks the gateway afresh. */
  async policy(): Promise<TravelPolicy> {
    const link = this.#connected();
    link.policy = await link.client.travelPolicy();
    return link.policy;
  }

  /** Differs whenever the user or the site has changed what may leave. */
  rulesVersion(): string {
    const { systems, image, ...siteRules } = this.#connected().policy;
    return createHash('sha256')
      .update(JSON.stringify([siteRules, readUserPolicy()]))
      .digest('hex');
  }

  /** Tells the agent if the rules have changed, or if a system has become known, for which jobs may have waited. */
  checkRules(): void {
    if (!this.#link) return;
    const rulesVersion = this.rulesVersion();
    const { systems, image } = this.#link.policy;
    const version = JSON.stringify([rulesVersion, systems.map(({ system }) => system), image]);
    if (version !== this.#announcedVersion) this.emit({ kind: 'gateway', id: this.#link.id, rulesVersion });
    this.#announcedVersion = version;
  }

  /** This never ends. */
  async stayConnected(): Promise<void> {
    for (let pauseMs = BACK_OFF_MS.first; ; pauseMs = Math.min(BACK_OFF_MS.longest, 2 * pauseMs)) {
      const ended = new AbortController();
      const error = await this.#serve(ended.signal).catch((thrown) => thrown);
      ended.abort();
      if (this.#link) pauseMs = BACK_OFF_MS.first;
      if (pauseMs === BACK_OFF_MS.first) this.log(`The gateway does not answer: ${describeError(error)}`);
      this.#link = undefined;
      this.emit({ kind: 'gateway-lost' });
      // All agents lose a gateway at once, and should not all come back at once.
      await sleep(random(pauseMs / 2, pauseMs));
    }
  }

  async #serve(signal: AbortSignal): Promise<never> {
    const client = await connect(new Command());
    const [{ peerId }, policy, peers] = await Promise.all([
      client.site(),
      client.travelPolicy(),
      client.peers(),
    ]);
    this.emit({ kind: 'partners', partners: partnersOf(peers) });
    const listen = async (): Promise<never> => {
      for await (const { event, data } of client.events({ signal })) {
        if (event === 'job') this.emit(eventOfJob(data));
        else if (event === 'peers') this.emit({ kind: 'partners', partners: partnersOf(data) });
        else {
          // Events were missed, so the agent must look at all its copies again.
          this.emit({ kind: 'gateway-lost' });
          this.#link ??= { client, id: peerId, policy };
          this.#announcedVersion = undefined;
          this.checkRules();
        }
      }
      throw new UnreachableError('Its stream of events has ended.');
    };
    const refresh = async (): Promise<never> => {
      for (;;) {
        await sleep(POLICY_GAP_MS, undefined, { signal });
        await this.policy();
      }
    };
    return Promise.race([listen(), refresh()]);
  }

  #connected(): { client: Client; policy: TravelPolicy } {
    if (!this.#link) throw new UnreachableError('The gateway does not answer.');
    return this.#link;
  }
}

/** A copy whose host is away may never end, so it does not count as running. */
export function eventOfJob({ id, state, waits, sites }: JobInfo): AgentEvent {
  const isAway = waits?.some(({ kind }) => kind === 'site-away');
  const isOpen = state === 'waiting' || state === 'running';
  const [site] = Object.keys(sites);
  return { kind: 'gateway-job', job: id, site, state: isOpen ? (isAway ? 'waiting' : state) : 'ended' };
}

function partnersOf(peers: PeerInfo[]): Partners {
  const open = peers.filter(
    ({ connected, standby, takesGuests }) => (connected || standby) && takesGuests !== false,
  );
  return {
    count: open.length,
    idleCpus: sumBy(open, ({ idleCpus }) => idleCpus ?? 0),
    mostCpus: Math.max(0, ...open.map(({ cpus }) => cpus ?? 0)),
    areIdle: open.every(({ cpus, idleCpus }) => idleCpus === cpus),
  };
}
