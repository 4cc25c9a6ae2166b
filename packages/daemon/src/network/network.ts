import type { FileServer } from '@intertie/files';
import { type Gossip, type PeerMessage, PROTOCOLS, type SiteId } from '@intertie/protocol';
import type { PrivateKey, Stream } from '@libp2p/interface';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import type { Engine } from '../engine/engine.ts';
import type { AbuseGuard } from './abuse-guard.ts';
import type { Reservations } from './circuits.ts';
import { openConnections } from './dialling.ts';
import { serveFiles } from './file-server.ts';
import { keepOutStrangers, type Role } from './gate.ts';
import { Gossiper } from './gossip.ts';
import { JoinProtocol } from './joining.ts';
import { Link } from './link.ts';
import { type Node, ownAddresses, siteIdOf, startNode, stopNode } from './node.ts';
import { Paths } from './paths.ts';

/** The core's network port: links to members, gossip, and the door for newcomers. */
export class Network {
  readonly joining: JoinProtocol;
  readonly #gossiper: Gossiper;
  readonly #paths: Paths;
  readonly #links = new Map<SiteId, Link>();
  /** Why the last dial failed, for members whose links are gone. */
  readonly #problems = new Map<SiteId, string | undefined>();
  #isStarted = false;

  constructor(
    private readonly node: Node,
    key: PrivateKey,
    reservations: Reservations,
    private readonly abuseGuard: AbuseGuard,
    private readonly config: Config,
    private readonly engine: Engine,
    private readonly log: Logger,
  ) {
    this.joining = new JoinProtocol(node, config.name, engine, log);
    this.#gossiper = new Gossiper(node, key, engine, abuseGuard, log);
    const pokeAll = (): void => {
      for (const [site, link] of this.#links) if (engine.gateway.links.allows(site)) link.poke();
    };
    this.#paths = new Paths(
      node,
      reservations,
      (site) => engine.gateway.view.addressesOf(site),
      pokeAll,
      log,
    );
  }

  async start(
    partnersFiles: FileServer,
    pool?: { files: FileServer; accept(worker: SiteId, stream: Stream): Promise<void> },
  ): Promise<void> {
    const { node, engine } = this;
    const { members, workers } = engine.gateway;
    const roleOf = (site: SiteId): Role | undefined => {
      if (members.get(site)) return members.isSuspended(site) ? 'suspended-member' : 'member';
      const worker = pool && workers.get(site);
      return worker && !worker.suspended ? 'worker' : undefined;
    };
    keepOutStrangers(node, roleOf);
    if (pool)
      await node.handle(PROTOCOLS.pool, (stream, { remotePeer }) =>
        pool.accept(siteIdOf(remotePeer), stream),
      );
    await node.handle(PROTOCOLS.join, (stream, connection) => this.joining.answer(stream, connection), {
      maxInboundStreams: 2,
    });
    await node.handle(PROTOCOLS.handoff, (stream, connection) => {
      const site = siteIdOf(connection.remotePeer);
      const { links } = engine.gateway;
      if (!links.allows(site)) engine.dispatch({ kind: 'called', site });
      return this.#link(site)[links.allows(site) ? 'accept' : 'refuse'](stream, connection);
    });
    await serveFiles(
      node,
      (site) => (pool && roleOf(site) === 'worker' ? pool.files : partnersFiles),
      this.abuseGuard,
    );
    this.#paths.start();
    await startNode(node, this.config.network.listen);
    this.#gossiper.subscribe();
    this.#isStarted = true;
    for (const { site } of members.all()) if (engine.gateway.links.allows(site)) this.dial(site);
    engine.notices.on('notice', (notice) => {
      if (notice.kind === 'member-changed') this.#onMemberChanged(notice.site);
      if (notice.kind === 'worker-suspended')
        for (const connection of openConnections(node, notice.worker))
          connection.abort(new Error('suspended'));
    });
  }

  async stop(): Promise<void> {
    for (const link of this.#links.values()) link.stop();
    this.#paths.stop();
    await stopNode(this.node);
  }

  addresses(): string[] {
    return ownAddresses(this.node);
  }

  problemWith(site: SiteId): string | undefined {
    return this.abuseGuard.problemWith(site) ?? this.#links.get(site)?.problem ?? this.#problems.get(site);
  }

  relayTo(site: SiteId): SiteId | undefined {
    return this.#links.get(site)?.relay;
  }

  send(to: SiteId, message: PeerMessage): void {
    this.#links.get(to)?.send(message);
  }

  publish(gossip: Gossip): void {
    void this.#gossiper.publish(gossip);
  }

  dial(site: SiteId): void {
    if (this.#isStarted) this.#link(site).poke();
  }

  hangUp(site: SiteId): void {
    const link = this.#links.get(site);
    this.#problems.set(site, link?.problem);
    this.#links.delete(site);
    void link?.close();
    // It may have come up since the core gave the order.
    this.engine.dispatch({ kind: 'disconnected', site });
  }

  #onMemberChanged(site: SiteId): void {
    const { members, links } = this.engine.gateway;
    const link = this.#links.get(site);
    if (members.get(site)) {
      if (links.allows(site)) this.dial(site);
      return;
    }
    // With one fewer, there may be room for them all again.
    if (links.keepsAll) for (const member of members.all()) this.dial(member.site);
    // Not at once, since the rest of this batch holds our last messages to it.
    queueMicrotask(() => {
      this.#links.delete(site);
      void link?.close();
    });
  }

  #link(site: SiteId): Link {
    const known = this.#links.get(site);
    if (known) return known;
    const { node, engine, config, abuseGuard } = this;
    const hello = (): PeerMessage => ({
      kind: 'hello',
      addresses: this.addresses(),
      relays: config.network.relay,
    });
    const log = this.log.child({ peer: engine.gateway.members.nameOf(site) });
    const link = new Link(site, { node, engine, paths: this.#paths, abuseGuard, hello }, log);
    this.#links.set(site, link);
    return link;
  }
}
