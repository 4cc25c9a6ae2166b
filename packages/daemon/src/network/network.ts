import type { Links, Members, PeerQueries, Workers } from '@intertie/core';
import type { FileServer } from '@intertie/files';
import { type Gossip, type PeerMessage, PROTOCOLS, type SiteId } from '@intertie/protocol';
import type { Connection, Stream } from '@libp2p/interface';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import type { Engine } from '../engine/engine.ts';
import type { AbuseGuard } from './abuse-guard.ts';
import { Channel } from './channel.ts';
import type { Reservations } from './circuits.ts';
import { Connector } from './connector.ts';
import { openConnections } from './dialling.ts';
import { serveFiles } from './file-server.ts';
import { installGate, type Role } from './gate.ts';
import type { GossipProtocol } from './gossip.ts';
import type { JoinProtocol } from './joining.ts';
import { Link, type LinkContext } from './link.ts';
import { type Node, ownAddresses, siteIdOf, startNode, stopNode } from './node.ts';

/** A site with a pool of workers uses these parts to serve them. */
interface Pool {
  workers: Workers;
  files: FileServer;
  accept(worker: SiteId, channel: Channel): Promise<void>;
}

/** The core's network port. It registers the handlers of all protocols, and holds the link with each member. */
export class Network {
  readonly #linkContext: LinkContext;
  readonly #linkBySite = new Map<SiteId, Link>();
  /** Why the last dial failed, for members whose links are closed. */
  readonly #problems = new Map<SiteId, string | undefined>();
  #isStarted = false;

  constructor(
    private readonly node: Node,
    reservations: Reservations,
    private readonly gossip: GossipProtocol,
    private readonly abuseGuard: AbuseGuard,
    private readonly config: Config['network'],
    private readonly engine: Engine,
    private readonly members: Members,
    private readonly links: Links,
    peers: PeerQueries,
    private readonly log: Logger,
  ) {
    const addressesOf = (site: SiteId): string[] => peers.addressesOf(site);
    const hello = (): PeerMessage => ({ kind: 'hello', addresses: this.addresses(), relays: config.relay });
    const connector = new Connector(node, reservations, addressesOf, () => this.#redialAll(), log);
    this.#linkContext = { node, engine, links, connector, abuseGuard, hello };
  }

  async start(joining: JoinProtocol, partnersFiles: FileServer, pool?: Pool): Promise<void> {
    const { node, members, links } = this;
    const roleOf = (site: SiteId): Role => {
      if (members.get(site)) return members.isSuspended(site) ? 'suspended-member' : 'member';
      const worker = pool?.workers.get(site);
      return worker && !worker.suspended ? 'worker' : 'stranger';
    };
    installGate(node, roleOf);
    if (pool)
      await node.handle(PROTOCOLS.pool, (stream, { remotePeer }) =>
        pool.accept(siteIdOf(remotePeer), new Channel(stream)),
      );
    await node.handle(PROTOCOLS.join, (stream, connection) => joining.answer(stream, connection), {
      maxInboundStreams: 2,
    });
    await node.handle(PROTOCOLS.handoff, (stream, connection) => this.#onHandoffStream(stream, connection));
    const serverFor = (site: SiteId): FileServer =>
      pool && roleOf(site) === 'worker' ? pool.files : partnersFiles;
    await serveFiles(node, serverFor, this.abuseGuard);
    this.#linkContext.connector.start();
    await startNode(node, this.config.listen);
    this.gossip.subscribe();
    this.#isStarted = true;
    for (const { site } of members.all()) if (links.allows(site)) this.dial(site);
    this.engine.notices.on('notice', (notice) => {
      if (notice.kind === 'member-changed') this.#onMemberChanged(notice.site);
      if (notice.kind === 'worker-suspended')
        for (const connection of openConnections(node, notice.worker))
          connection.abort(new Error('suspended'));
    });
  }

  async stop(): Promise<void> {
    for (const link of this.#linkBySite.values()) link.stop();
    this.#linkContext.connector.stop();
    await stopNode(this.node);
  }

  addresses(): string[] {
    return ownAddresses(this.node);
  }

  problemWith(site: SiteId): string | undefined {
    return (
      this.abuseGuard.problemWith(site) ?? this.#linkBySite.get(site)?.problem ?? this.#problems.get(site)
    );
  }

  relayTo(site: SiteId): SiteId | undefined {
    return this.#linkBySite.get(site)?.relay;
  }

  send(to: SiteId, message: PeerMessage): void {
    this.#linkBySite.get(to)?.send(message);
  }

  publish(gossip: Gossip): void {
    void this.gossip.publish(gossip);
  }

  dial(site: SiteId): void {
    if (this.#isStarted) this.#linkWith(site).dialNow();
  }

  hangUp(site: SiteId): void {
    const link = this.#linkBySite.get(site);
    this.#problems.set(site, link?.problem);
    this.#linkBySite.delete(site);
    void link?.close();
    // The link may have come up since the core gave the order.
    this.engine.dispatch({ kind: 'disconnected', site });
  }

  #onHandoffStream(stream: Stream, connection: Connection): Promise<void> {
    const { links } = this;
    const site = siteIdOf(connection.remotePeer);
    // On this event, the core may close an idle link to make room.
    if (!links.allows(site)) this.engine.dispatch({ kind: 'called', site });
    const link = this.#linkWith(site);
    return links.allows(site) ? link.accept(stream, connection) : link.refuse(stream, connection);
  }

  #redialAll(): void {
    for (const [site, link] of this.#linkBySite) if (this.links.allows(site)) link.dialNow();
  }

  #onMemberChanged(site: SiteId): void {
    const { members, links } = this;
    const link = this.#linkBySite.get(site);
    if (members.get(site)) {
      if (links.allows(site)) this.dial(site);
      return;
    }
    // With one member fewer, there may be room for all links again.
    if (links.keepsAll) for (const member of members.all()) this.dial(member.site);
    // The close is deferred, because the rest of the core's batch holds our last messages to the former member.
    queueMicrotask(() => {
      this.#linkBySite.delete(site);
      void link?.close();
    });
  }

  #linkWith(site: SiteId): Link {
    const link =
      this.#linkBySite.get(site) ??
      new Link(site, this.#linkContext, this.log.child({ peer: this.members.nameOf(site) }));
    this.#linkBySite.set(site, link);
    return link;
  }
}
