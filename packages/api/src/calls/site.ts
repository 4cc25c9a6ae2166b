import type { InvitationInfo, InvitationRequest, PeerInfo } from '../schemas/peers.ts';
import type { SiteInfo } from '../schemas/site.ts';
import type { WorkerInfo } from '../schemas/workers.ts';
import { Caller } from './caller.ts';

/** The site, its peers and its workers. */
export class SiteCalls extends Caller {
  site(): Promise<SiteInfo> {
    return this.json('GET', '/site');
  }

  peers(): Promise<PeerInfo[]> {
    return this.json('GET', '/peers');
  }

  invite(lifetimeMs: number, invitee?: InvitationRequest['invitee']): Promise<InvitationInfo> {
    return this.json('POST', '/invitations', { lifetimeMs, invitee });
  }

  join(token: string): Promise<PeerInfo> {
    return this.json('POST', '/peers', { token });
  }

  workers(): Promise<WorkerInfo[]> {
    return this.json('GET', '/workers');
  }

  async removeWorker(name: string): Promise<void> {
    await this.json('DELETE', `/workers/${encodeURIComponent(name)}`);
  }
}
