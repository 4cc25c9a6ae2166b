import { setTimeout as sleep } from 'node:timers/promises';
import { attemptsIn } from '@intertie/core';
import { StalledError } from '@intertie/files';
import {
  codecs,
  ifUnknownKind,
  LIMITS,
  MalformedError,
  type PeerMessage,
  PROTOCOLS,
  type SiteId,
} from '@intertie/protocol';
import type { Connection, Stream } from '@libp2p/interface';
import { peerIdFromString } from '@libp2p/peer-id';
import type { Logger } from 'pino';
import type { Engine } from '../engine/engine.ts';
import type { AbuseGuard } from './abuse-guard.ts';
import { Backoff } from './backoff.ts';
import { Channel, ClosedError } from './channel.ts';
import { relayOf } from './circuits.ts';
import { DIAL_TIMEOUT_MS, describeFailure } from './dialling.ts';
import type { Node } from './node.ts';
import type { Paths } from './paths.ts';

const LONGEST_REDIAL_MS = 15_000;
const MAX_EARLY_MESSAGES = 1_000;
/** The wait before a relay is tried, since a peer that we cannot dial may be about to dial us. */
const RELAY_AFTER_MS = 1_000;
/** How long our last messages get to arrive before we hang up. */
const FAREWELL_MS = 1_000;
/** The pause before we dial a member that had no room for us. */
const AFTER_REFUSAL_MS = 60_000;

/** What all links share. */
export interface LinkContext {
  node: Node;
  engine: Engine;
  paths: Paths;
  abuseGuard: AbuseGuard;
  hello(): PeerMessage;
}

/**
 * The hand-off streams with one member: ours to it, and its to us. The link is up while both are
 * open. While the core keeps all links it redials without end, since libp2p gives up after five tries.
 * Otherwise it tries once each time that it is poked or called.
 */
export class Link {
  /** Why the last dial failed. Cleared when the link comes up. */
  problem: string | undefined;
  #outbound: Channel | undefined;
  #inbound: { channel: Channel; connection: Connection } | undefined;
  /** Replies to a peer whose stream opened a moment before ours. */
  #early: PeerMessage[] = [];
  #up = false;
  #downSinceMs = performance.now();
  #stopped = false;
  readonly #backoff = new Backoff(LONGEST_REDIAL_MS);
  #isDialling = false;
  /** When it last said that it had no room for us. */
  #refusedAtMs: number | undefined;

  constructor(
    private readonly site: SiteId,
    private readonly context: LinkContext,
    private readonly log: Logger,
  ) {}

  /** The member through which it runs, if it is up and not direct. */
  get relay(): SiteId | undefined {
    return this.#inbound && relayOf(this.#inbound.connection);
  }

  send(message: PeerMessage): void {
    const channel = this.#outbound;
    if (!channel) {
      if (this.#inbound && this.#early.length < MAX_EARLY_MESSAGES) this.#early.push(message);
      return;
    }
    try {
      channel.send(codecs.peerMessage, message);
      if (channel.unsentBytes > LIMITS.unreadBytes) this.context.abuseGuard.report(this.site, 'stall');
    } catch (error) {
      if (error instanceof MalformedError)
        this.log.error({ error: error.message }, 'a message of ours was invalid');
      else channel.abort(error);
    }
  }

  async accept(stream: Stream, connection: Connection): Promise<void> {
    // A peer opens a second stream only when it has lost the first, as after a power cut.
    const stale = this.#inbound;
    this.#setInbound(undefined);
    (stale?.connection === connection ? stale.channel : stale?.connection)?.abort(new Error('replaced'));
    if (stale) this.context.abuseGuard.report(this.site, 'churn');

    const channel = new Channel(stream);
    this.#setInbound({ channel, connection });
    this.poke();
    try {
      for (;;) await this.#receive(channel);
    } catch (error) {
      channel.abort(error);
      this.context.abuseGuard.reportError(this.site, error);
      if (![MalformedError, ClosedError, StalledError].some((kind) => error instanceof kind)) throw error;
      if (error instanceof MalformedError)
        this.log.warn({ error: error.message }, 'a peer sent a malformed message');
    } finally {
      if (this.#inbound?.channel === channel) this.#setInbound(undefined);
    }
  }

  /** Answers a member for which there is no room with a hello on its own stream, and hangs up. */
  async refuse(stream: Stream, connection: Connection): Promise<void> {
    const channel = new Channel(stream);
    channel.send(codecs.peerMessage, this.context.hello());
    await Promise.race([channel.closed, sleep(FAREWELL_MS)]);
    if (!this.context.engine.gateway.links.allows(this.site)) connection.abort(new Error('no room'));
  }

  /** Dials now, unless a dial is under way or has succeeded. */
  poke(): void {
    if (this.#isDialling) this.#backoff.cutShort();
    else void this.#keepDialling();
  }

  stop(): void {
    this.#stopped = true;
    this.#backoff.cutShort();
  }

  /** Lets what has been sent arrive, and hangs up. */
  async close(): Promise<void> {
    this.stop();
    const { node, paths } = this.context;
    paths.setRelaying(this.site, false);
    const signal = AbortSignal.timeout(FAREWELL_MS);
    await Promise.all(
      node
        .getConnections(peerIdFromString(this.site))
        .map((connection) => connection.close({ signal }).catch((error) => connection.abort(error))),
    );
  }

  async #receive(channel: Channel): Promise<void> {
    const message = await channel.read(codecs.peerMessage).catch(ifUnknownKind);
    if (!this.context.abuseGuard.admits(this.site, channel.lastFrameBytes, attemptsIn(message)))
      throw new ClosedError();
    if (!message || this.#stopped) return;
    if (message.kind === 'hello') this.context.paths.setRelaying(this.site, message.relays === true);
    this.context.engine.dispatch({ kind: 'message', from: this.site, message });
  }

  async #keepDialling(): Promise<void> {
    this.#isDialling = true;
    while (!this.#stopped) {
      const beganMs = performance.now();
      await this.#dial().catch((error) => {
        this.problem = describeFailure(error);
        this.log.debug({ error: this.problem }, 'dial failed');
      });
      this.#early = [];
      if (this.#stopped) return;
      const { engine } = this.context;
      const { keepsAll } = engine.gateway.links;
      const wasRefused = this.#refusedAtMs !== undefined && this.#refusedAtMs >= beganMs;
      const neverCameUp = this.#downSinceMs <= beganMs;
      // While it keeps all links, the core needs this only to tell a member that is full from one that is away.
      if (neverCameUp && (!keepsAll || this.#refusedAtMs !== undefined))
        engine.dispatch({ kind: 'dial-failed', site: this.site, absence: wasRefused ? 'full' : 'away' });
      if (!keepsAll) break;
      await this.#backoff.pause(wasRefused ? AFTER_REFUSAL_MS : undefined);
    }
    this.#isDialling = false;
  }

  /** Resolves when the stream has closed again. */
  async #dial(): Promise<void> {
    if (this.context.abuseGuard.isCutOff(this.site)) return;
    const mayRelay =
      !this.context.engine.gateway.links.keepsAll || performance.now() - this.#downSinceMs >= RELAY_AFTER_MS;
    const connection = this.#inbound?.connection ?? (await this.context.paths.connect(this.site, mayRelay));
    const stream = await connection.newStream(PROTOCOLS.handoff, {
      signal: AbortSignal.timeout(DIAL_TIMEOUT_MS),
    });
    const channel = new Channel(stream);
    // True until the peer opens its own stream, which clears it.
    this.problem = 'it answers, but has not approved this site or has removed it';
    this.#outbound = channel;
    for (const message of [this.context.hello(), ...this.#early.splice(0)]) this.send(message);
    this.#update();
    // All that is ever sent to us on it is a refusal, and anything more would pile up unread.
    stream.addEventListener('message', () => {
      if (!this.#up) {
        this.#refusedAtMs = performance.now();
        this.problem = 'it has no room for another link just now';
      }
      channel.abort('it spoke on our stream');
    });
    await channel.closed;
    channel.abort('closed');
    this.#outbound = undefined;
    this.#update();
  }

  #setInbound(inbound: { channel: Channel; connection: Connection } | undefined): void {
    this.#inbound = inbound;
    if (!inbound && !this.#stopped) this.context.paths.setRelaying(this.site, false);
    this.#update();
  }

  #update(): void {
    const connection = this.#outbound && this.#inbound?.connection;
    const up = connection !== undefined;
    if (up === this.#up || this.#stopped) return;
    this.#up = up;
    this.#downSinceMs = performance.now();
    this.log.info({ relay: this.relay }, up ? 'peer connected' : 'peer disconnected');
    this.context.engine.dispatch({ kind: up ? 'connected' : 'disconnected', site: this.site });
    if (!connection) return;
    this.problem = undefined;
    this.#backoff.reset();
    // This is what starts gossip, and only now would the peer's gate let it through.
    this.context.node.services.identify.identify(connection).catch((error) => {
      this.log.debug({ error: describeFailure(error) }, 'identify failed');
    });
  }
}
