import { isIP } from 'node:net';
import { isLoopback } from '@intertie/api';
import { duration, flag, listOf, setting } from '@intertie/common';
import { absolutePath } from '@intertie/execution';
import { LIMITS } from '@intertie/protocol';
import * as z from 'zod';
import { tcpAddress } from './addresses.ts';

export const DEFAULT_LISTEN = '/ip4/0.0.0.0/tcp/4850';

function hostAndPort(text: string): { host: string; port: number } | undefined {
  const [, bracketed, plain, port] = /^(?:\[([0-9a-f:]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(text.trim()) ?? [];
  const host = bracketed ?? plain;
  return host && Number(port) < 65_536 ? { host, port: Number(port) } : undefined;
}

/** Converts HOST:PORT, or a libp2p multiaddress, to a TCP multiaddress. */
function peerAddress(text: string): string | undefined {
  const plain = hostAndPort(text);
  const kind = plain && ({ 4: 'ip4', 6: 'ip6' }[isIP(plain.host)] ?? 'dns');
  return tcpAddress(plain ? `/${kind}/${plain.host}/tcp/${plain.port}` : text)?.toString();
}

const address = setting.parsed(peerAddress, `HOST:PORT, or a TCP address such as "${DEFAULT_LISTEN}"`);
const listenAddress = address.refine(
  (text) => text.startsWith('/ip'),
  'must be an IP address of this machine, or 0.0.0.0 for all of them. A DNS name belongs in network.announce',
);
const announcedAddress = address.refine(
  (text) => !/^\/(ip4\/0\.0\.0\.0|ip6\/::)\/|\/tcp\/0$/.test(text),
  'must be a host and a port that partners can dial',
);
const apiAddress = setting.parsed(hostAndPort, 'HOST:PORT, such as "127.0.0.1:4851"');

export const networkSection = z
  .strictObject({
    listen: listOf(listenAddress, LIMITS.addresses)
      .prefault([DEFAULT_LISTEN])
      .describe('Where other gateways reach this one; with an empty list, it only dials out.'),
    announce: listOf(announcedAddress, LIMITS.addresses).prefault([]).meta({
      description: 'The addresses to tell them instead, behind NAT or a DNS name.',
      defaultText: 'the listening addresses',
      example: 'gateway.example.org:4850',
    }),
    relay: flag
      .default(false)
      .describe('Whether to carry traffic between members that cannot dial each other.'),
    max_links: setting
      .count(2, 64)
      .default(64)
      .describe(
        'The most members to be connected to at once. With more members than that, links are made on demand.',
      ),
    lease: duration(LIMITS.minLeaseMs)
      .prefault('10m')
      .describe(
        'How long a silent partner keeps our tasks before they are placed again. A longer lease rides out longer outages without running anything twice. It also paces the probes of a site that we avoid.',
      ),
    advert_interval: duration(100)
      .prefault('1s')
      .describe('The least time between two of our adverts. It stretches in proportion beyond twelve sites.'),
  })
  .prefault({});

export const apiSection = z
  .strictObject({
    listen: apiAddress
      .prefault('127.0.0.1:0')
      .describe('Where commands reach the daemon; port 0 takes any free one. Beyond loopback it needs TLS.'),
    tls_cert: absolutePath.optional().meta({
      description:
        'The TLS certificate, which an address beyond loopback needs. It is read again when it changes.',
      example: '/etc/intertie/cert.pem',
    }),
    tls_key: absolutePath
      .optional()
      .meta({ description: "The certificate's key.", example: '/etc/intertie/key.pem' }),
    unix_accounts: flag
      .default(false)
      .describe(
        'Whether any Unix account that MUNGE proves is a user, with no token. `init --backend slurm` sets it.',
      ),
    munge_socket: absolutePath.optional().meta({
      description: "The socket of the cluster's MUNGE daemon.",
      defaultText: 'the one that Slurm uses',
    }),
  })
  .refine(({ tls_cert, tls_key }) => !tls_cert === !tls_key, 'needs both tls_cert and tls_key, or neither')
  .refine(({ listen, tls_cert }) => tls_cert || isLoopback(listen.host), {
    path: ['listen'],
    error:
      'must be a loopback address until api.tls_cert and api.tls_key are set in intertie.toml, since tokens would cross the network unencrypted',
  })
  .prefault({});
