import { type Gossip, type PeerMessage, PROTOCOLS, type SiteId } from '@intertie/protocol';
import type { PrivateKey } from '@libp2p/interface';
import type { Logger } from 'pino';
import type { Pool } from '../backends/site-backend.ts';
import type { Config } from '../config/schema.ts';
import type { Engine } from '../engine.ts';
import { type FileServer, serveFiles } from './file-server.ts';
import { keepOutStrangers, type Role } from './gate.ts';
import { Gossiper } from './gossip.ts';
import { Joining } from './joining.ts';
import { Link } from './link.ts';
import { type Node, ownAddresses, siteIdOf, startNode, stopNode } from './node.ts';

/** The core's network port: one link to each member, gossip, and the door for newcomers. */
export class Network {
  readonly joining: Joining;
  readonly #gossiper: Gossiper;
  readonly #links = new Map<SiteId, Link>();

  constructor(
    private readonly node: Node,
    key: PrivateKey,
    private readonly config: Config,
    private readonly engine: Engine,
    private readonly log: Logger,
  ) {
    this.joining = new Joining(node, config.name, engine, log);
    this.#gossiper = new Gossiper(node, key, engine, log);
  }

  async start(partnersFiles: FileServer, pool?: Pick<Pool, 'accept' | 'files'>): Promise<void> {
    const { node, engine } = this;
    const { members, workers } = engine.gateway;
    const roleOf = (site: SiteId): Role | undefined =>
      members.get(site) ? 'member' : pool && workers.get(site) && 'worker';
    keepOutStrangers(node, roleOf);
    if (pool)
      await node.handle(PROTOCOLS.pool, (stream, { remotePeer }) =>
        pool.accept(siteIdOf(remotePeer), stream),
      );
    await node.handle(PROTOCOLS.join, (stream, connection) => this.joining.answer(stream, connection), {
      maxInboundStreams: 2,
    });
    await node.handle(PROTOCOLS.handoff, (stream, connection) =>
      this.#link(siteIdOf(connection.remotePeer)).accept(stream, connection),
    );
    await serveFiles(node, (site) => (pool && roleOf(site) === 'worker' ? pool.files : partnersFiles));
    await startNode(node, this.config.network.listen);
    this.#gossiper.subscribe();
    for (const { site } of members.all()) this.#link(site);
    engine.notices.on('notice', (notice) => {
      if (notice.kind === 'member-changed') this.#link(notice.site).poke();
    });
  }

  async stop(): Promise<void> {
    for (const link of this.#links.values()) link.stop();
    await stopNode(this.node);
  }

  addresses(): string[] {
    return ownAddresses(this.node);
  }

  problemWith(site: SiteId): string | undefined {
    return this.#links.get(site)?.problem;
  }

  send(to: SiteId, message: PeerMessage): void {
    this.#links.get(to)?.send(message);
  }

  publish(gossip: Gossip): void {
    void this.#gossiper.publish(gossip);
  }

  #link(site: SiteId): Link {
    const peer = this.engine.gateway.members.nameOf(site);
    const link = this.#links.get(site) ?? new Link(site, this.node, this.engine, this.log.child({ peer }));
    this.#links.set(site, link);
    return link;
  }
}
