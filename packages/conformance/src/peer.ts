import { randomBytes } from 'node:crypto';
import type { Invitation, SiteId } from '@intertie/protocol';
import { AsHost } from './roles/as-host.ts';
import { AsOrigin } from './roles/as-origin.ts';
import type { Waiter } from './waiter.ts';
import { FileServer } from './wire/file-server.ts';
import { FileClient } from './wire/files.ts';
import { Gossiper } from './wire/gossip.ts';
import { Link } from './wire/link.ts';
import { Node } from './wire/node.ts';
import { Numbering } from './wire/numbering.ts';
import { Transcript } from './wire/transcript.ts';

export interface PeerOptions {
  invitation: Invitation;
  /** A line of sh. Without it the gateway is not tested as an origin. */
  submitCommand?: string;
  /** Told of each key before the gateway sees it, so that the caller can have it removed afterwards. */
  onIdentity?(site: SiteId): void;
}

/** The scripted peer: all that a case has to work with. */
export class Peer {
  readonly transcript = new Transcript();
  readonly numbering = new Numbering();
  readonly link: Link;
  readonly files: FileClient;
  readonly server: FileServer;
  readonly gossip: Gossiper;
  readonly origin: AsOrigin;
  readonly host: AsHost;

  constructor(
    readonly node: Node,
    readonly wait: Waiter,
    readonly options: PeerOptions,
  ) {
    const { transcript, numbering } = this;
    this.link = new Link(node, transcript, numbering, wait);
    this.files = new FileClient(node, transcript, wait);
    this.server = new FileServer(node, transcript);
    this.gossip = new Gossiper(node, options.invitation.inviter, wait);
    this.origin = new AsOrigin(this.link, transcript, numbering, wait);
    this.host = new AsHost(this.link, transcript, numbering, this.server, wait, options.submitCommand);
  }

  async listen(): Promise<void> {
    this.options.onIdentity?.(this.node.site);
    await this.link.listen((message) => this.host.hear(message));
    await this.server.listen();
    this.gossip.listen();
  }

  /** Acts under a key that the gateway has never seen. */
  async asStranger(act: (stranger: Node) => Promise<void>): Promise<void> {
    const stranger = await Node.start(randomBytes(32), this.options.invitation, this.wait);
    this.options.onIdentity?.(stranger.site);
    await act(stranger).finally(() => stranger.stop());
  }

  /** Leaves nothing of a case at the gateway. */
  async tidyUp(isInterrupted: boolean): Promise<void> {
    // The caller sees whether the link came up.
    await this.link.bringUp().catch(() => undefined);
    this.origin.tidyUp();
    this.server.resume();
    await this.host.tidyUp(isInterrupted);
  }
}
