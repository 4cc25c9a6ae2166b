import { type Multiaddr, multiaddr } from '@multiformats/multiaddr';

const TCP_ADDRESS = /^\/(?:ip4|ip6|dns|dns4|dns6)\/[^/]+\/tcp\/\d+$/;

/** Only plain TCP addresses are ever dialled or listened on, whatever a peer or a file names. */
export function tcpAddress(text: string): Multiaddr | undefined {
  try {
    return TCP_ADDRESS.test(text) ? multiaddr(text) : undefined;
  } catch {
    return undefined;
  }
}
