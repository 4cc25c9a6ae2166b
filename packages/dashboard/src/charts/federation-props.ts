import type { LoadSample, PeerInfo, SiteInfo } from '@intertie/api';

export interface FederationProps {
  site: SiteInfo;
  now: LoadSample;
  peers: PeerInfo[];
}
