import type {
  InvitationInfo,
  InvitationRequest,
  MemberInfo,
  OutsiderInfo,
  PeerInfo,
  PeerRemovalInfo,
  RevocationInfo,
} from '../schemas/peers.ts';
import type { DrainInfo, DrainRequest, ReloadInfo, SiteInfo } from '../schemas/site.ts';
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

  invite(lifetimeMs: number, invitee?: InvitationRequest['invitee'], name?: string): Promise<InvitationInfo> {
    return this.json('POST', '/invitations', { lifetimeMs, invitee, name });
  }

  revokeInvitations(): Promise<RevocationInfo> {
    return this.json('DELETE', '/invitations');
  }

  join(token: string, name?: string): Promise<PeerInfo> {
    return this.json('POST', '/peers', { token, name });
  }

  outsiders(): Promise<OutsiderInfo[]> {
    return this.json('GET', '/outsiders');
  }

  /** `peer` is a name or a peer id. */
  approvePeer(peer: string, name?: string): Promise<MemberInfo> {
    return this.json('POST', `/peers/${encodeURIComponent(peer)}/approve`, { name });
  }

  renamePeer(peer: string, name: string): Promise<MemberInfo> {
    return this.json('PATCH', `/peers/${encodeURIComponent(peer)}`, { name });
  }

  removePeer(peer: string): Promise<PeerRemovalInfo> {
    return this.json('DELETE', `/peers/${encodeURIComponent(peer)}`);
  }

  reload(): Promise<ReloadInfo> {
    return this.json('POST', '/site/reload', {});
  }

  drain(request: DrainRequest = {}): Promise<DrainInfo> {
    return this.json('PUT', '/site/drain', request);
  }

  /** What a drain waits for. */
  occupancy(): Promise<DrainInfo> {
    return this.json('GET', '/site/drain');
  }

  resume(): Promise<DrainInfo> {
    return this.json('DELETE', '/site/drain');
  }

  workers(): Promise<WorkerInfo[]> {
    return this.json('GET', '/workers');
  }

  async removeWorker(name: string): Promise<void> {
    await this.json('DELETE', `/workers/${encodeURIComponent(name)}`);
  }
}
