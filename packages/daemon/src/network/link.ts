import { setTimeout as sleep } from 'node:timers/promises';
import { attemptsIn, type Links } from '@intertie/core';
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
import type { Logger } from 'pino';
import type { Engine } from '../engine/engine.ts';
import type { AbuseGuard } from './abuse-guard.ts';
import { Backoff } from './backoff.ts';
import { Channel, ClosedError } from './channel.ts';
import { relayOf } from './circuits.ts';
import type { Connector } from './connector.ts';
import { describeFailure, openConnections, openStream } from './dialling.ts';
import type { Node } from './node.ts';

const MAX_REDIAL_DELAY_MS = 15_000;
const MAX_PENDING_REPLIES = 1_000;
/** A relay is tried only after this long, since a peer that we cannot dial may be about to dial us. */
const RELAY_AFTER_MS = 1_000;
/** Our last messages get this long to arrive before we disconnect. */
const CLOSE_TIMEOUT_MS = 1_000;
/** After a member has refused a link because it has too many, we wait this long before dialling it again. */
const AFTER_REFUSAL_MS = 60_000;

/** All links share these dependencies. */
export interface LinkContext {
  node: Node;
  engine: Engine;
  /** The core's decisions on which members to be linked with. */
  links: Links;
  connector: Connector;
  abuseGuard: AbuseGuard;
  hello(): PeerMessage;
}

/**
 * The two hand-off streams with one member, one in each direction. The link is up while both are open.
 * In a federation small enough to keep all links, a link redials for ever (libp2p's own redialling gives up after
 * five tries). In a larger one it dials once whenever the core asks for it or the member opens its stream.
 */
export class Link {
  /** Why the last dial failed. This is cleared when the link comes up. */
  problem: string | undefined;
  #outbound: Channel | undefined;
  #inbound: { channel: Channel; connection: Connection } | undefined;
  /** These replies wait for our stream to open, because the peer's stream opened a moment earlier. */
  #pendingReplies: PeerMessage[] = [];
  #up = false;
  #downSinceMs = performance.now();
  #stopped = false;
  readonly #backoff = new Backoff(MAX_REDIAL_DELAY_MS);
  #isDialling = false;
  /** When the member last said that it had no room for a link with us. */
  #refusedAtMs: number | undefined;

  constructor(
    private readonly site: SiteId,
    private readonly context: LinkContext,
    private readonly log: Logger,
  ) {}

  /** The member that relays this link, if it is not direct. */
  get relay(): SiteId | undefined {
    return this.#inbound && relayOf(this.#inbound.connection);
  }

  send(message: PeerMessage): void {
    const channel = this.#outbound;
    if (!channel) {
      if (this.#inbound && this.#pendingReplies.length < MAX_PENDING_REPLIES)
        this.#pendingReplies.push(message);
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
    this.dialNow();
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

  /** Tells a member that there is no room for its link, by sending a hello on its own stream, and disconnects. */
  async refuse(stream: Stream, connection: Connection): Promise<void> {
    const channel = new Channel(stream);
    channel.send(codecs.peerMessage, this.context.hello());
    await Promise.race([channel.closed, sleep(CLOSE_TIMEOUT_MS)]);
    if (!this.context.links.allows(this.site)) connection.abort(new Error('no room'));
  }

  /** Dials now, unless a dial is under way or has succeeded. */
  dialNow(): void {
    if (this.#isDialling) this.#backoff.cutShort();
    else void this.#keepDialling();
  }

  stop(): void {
    this.#stopped = true;
    this.#backoff.cutShort();
  }

  /** Lets the messages that were sent arrive, and disconnects. */
  async close(): Promise<void> {
    this.stop();
    const { node, connector } = this.context;
    connector.setRelaying(this.site, false);
    const signal = AbortSignal.timeout(CLOSE_TIMEOUT_MS);
    const closing = openConnections(node, this.site).map((connection) =>
      connection.close({ signal }).catch((error) => connection.abort(error)),
    );
    await Promise.all(closing);
  }

  async #receive(channel: Channel): Promise<void> {
    const message = await channel.read(codecs.peerMessage).catch(ifUnknownKind);
    if (!this.context.abuseGuard.admits(this.site, channel.lastFrameBytes, attemptsIn(message)))
      throw new ClosedError();
    if (!message || this.#stopped) return;
    if (message.kind === 'hello') this.context.connector.setRelaying(this.site, message.relays === true);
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
      this.#pendingReplies = [];
      if (this.#stopped) return;
      const { engine, links } = this.context;
      const { keepsAll } = links;
      const wasRefused = this.#refusedAtMs !== undefined && this.#refusedAtMs >= beganMs;
      const neverCameUp = this.#downSinceMs <= beganMs;
      // A core that links to every member needs this event only to tell a member with no free link from one that is down.
      if (neverCameUp && (!keepsAll || this.#refusedAtMs !== undefined))
        engine.dispatch({ kind: 'dial-failed', site: this.site, absence: wasRefused ? 'full' : 'away' });
      if (!keepsAll) break;
      await this.#backoff.pause(wasRefused ? AFTER_REFUSAL_MS : undefined);
    }
    this.#isDialling = false;
  }

  /** Opens the outbound stream, and resolves when it has closed again. */
  async #dial(): Promise<void> {
    if (this.context.abuseGuard.isCutOff(this.site)) return;
    const mayRelay = !this.context.links.keepsAll || performance.now() - this.#downSinceMs >= RELAY_AFTER_MS;
    const connection =
      this.#inbound?.connection ?? (await this.context.connector.connect(this.site, mayRelay));
    const stream = await openStream(connection, PROTOCOLS.handoff);
    const channel = new Channel(stream);
    // This is the likely problem until the peer opens its own stream, which clears it.
    this.problem = 'it answers, but has not approved this site or has removed it';
    this.#outbound = channel;
    for (const message of [this.context.hello(), ...this.#pendingReplies.splice(0)]) this.send(message);
    this.#update();
    // A peer writes to our outbound stream only to refuse the link. Anything more would pile up unread.
    stream.addEventListener('message', () => {
      if (!this.#up) {
        this.#refusedAtMs = performance.now();
        this.problem = 'it has no room for another link just now';
      }
      channel.abort('the peer wrote to our outbound stream');
    });
    await channel.closed;
    channel.abort('closed');
    this.#outbound = undefined;
    this.#update();
  }

  #setInbound(inbound: { channel: Channel; connection: Connection } | undefined): void {
    this.#inbound = inbound;
    if (!inbound && !this.#stopped) this.context.connector.setRelaying(this.site, false);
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
    // Gossipsub starts once the peer is identified, and the peer's gate would have refused that before the link was up.
    this.context.node.services.identify.identify(connection).catch((error) => {
      this.log.debug({ error: describeFailure(error) }, 'identify failed');
    });
  }
}
