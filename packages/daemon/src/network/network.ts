import { type Gossip, type PeerMessage, PROTOCOLS, type SiteId } from '@intertie/protocol';
import type { PrivateKey } from '@libp2p/interface';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import type { Engine } from '../engine.ts';
import { STREAMS_PER_PEER } from './file-client.ts';
import type { FileServer } from './file-server.ts';
import { keepOutStrangers } from './gate.ts';
import { Gossiper } from './gossip.ts';
import { Joining } from './joining.ts';
import { Link } from './link.ts';
import { type Node, ownAddresses, siteIdOf, startNode } from './node.ts';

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

  async start(files: FileServer): Promise<void> {
    const { node, engine } = this;
    const { members } = engine.gateway;
    keepOutStrangers(node, (site) => members.get(site) !== undefined);
    await node.handle(PROTOCOLS.join, (stream, connection) => this.joining.answer(stream, connection), {
      maxInboundStreams: 2,
    });
    await node.handle(PROTOCOLS.handoff, (stream, connection) =>
      this.#link(siteIdOf(connection.remotePeer)).accept(stream, connection),
    );
    await node.handle(
      PROTOCOLS.files,
      (stream, { remotePeer }) => files.serve(siteIdOf(remotePeer), stream),
      {
        maxInboundStreams: 2 * (STREAMS_PER_PEER.get + STREAMS_PER_PEER.tail),
      },
    );
    await startNode(node, this.config.network.listen);
    this.#gossiper.subscribe();
    for (const { site } of members.all()) this.#link(site);
    engine.notices.on('notice', (notice) => {
      if (notice.kind === 'member-changed') this.#link(notice.site).poke();
    });
  }

  async stop(): Promise<void> {
    for (const link of this.#links.values()) link.stop();
    // Nothing in flight needs a farewell, and a peer that has hung must not delay the stop.
    for (const connection of this.node.getConnections()) connection.abort(new Error('stopping'));
    await this.node.stop();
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
