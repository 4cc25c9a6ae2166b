import { randomBytes } from 'node:crypto';
import type { Invitation, SiteId } from '@intertie/protocol';
import { HostRole } from './roles/host-role.ts';
import { OriginRole } from './roles/origin-role.ts';
import type { Waiter } from './waiter.ts';
import { FileClient } from './wire/file-client.ts';
import { FileServer } from './wire/file-server.ts';
import { GossipClient } from './wire/gossip.ts';
import { IdGenerator } from './wire/ids.ts';
import { Link } from './wire/link.ts';
import { Node } from './wire/node.ts';
import { Transcript } from './wire/transcript.ts';

export interface PeerOptions {
  invitation: Invitation;
  /** A line of sh that submits a job at the gateway. Without it, the gateway is not tested as an origin. */
  submitCommand?: string;
  /** Receives each peer id before the gateway sees it, so that the caller can remove that member afterwards. */
  onIdentity?(site: SiteId): void;
}

/** The scripted peer that each case drives against the gateway. */
export class Peer {
  readonly transcript = new Transcript();
  readonly ids = new IdGenerator();
  readonly link: Link;
  readonly files: FileClient;
  readonly server: FileServer;
  readonly gossip: GossipClient;
  readonly origin: OriginRole;
  readonly host: HostRole;

  constructor(
    readonly node: Node,
    readonly wait: Waiter,
    readonly options: PeerOptions,
  ) {
    const { transcript, ids } = this;
    this.link = new Link(node, transcript, ids, wait);
    this.files = new FileClient(node, transcript, wait);
    this.server = new FileServer(node, transcript);
    this.gossip = new GossipClient(node, options.invitation.inviter, wait);
    this.origin = new OriginRole(this.link, transcript, ids, wait);
    this.host = new HostRole(this.link, transcript, ids, this.server, wait, options.submitCommand);
  }

  async listen(): Promise<void> {
    this.options.onIdentity?.(this.node.site);
    await this.link.listen((message) => this.host.onMessage(message));
    await this.server.listen();
    this.gossip.listen();
  }

  /** Acts under a key that the gateway has never seen. */
  async asStranger(act: (stranger: Node) => Promise<void>): Promise<void> {
    const stranger = await Node.start(randomBytes(32), this.options.invitation, this.wait);
    this.options.onIdentity?.(stranger.site);
    await act(stranger).finally(() => stranger.stop());
  }

  /** Removes what a case has left at the gateway. */
  async cleanUp(isInterrupted: boolean): Promise<void> {
    // The error is ignored, because the caller checks `link.isUp`.
    await this.link.ensureUp().catch(() => undefined);
    this.origin.cleanUp();
    this.server.resume();
    await this.host.cleanUp(isInterrupted);
  }
}
