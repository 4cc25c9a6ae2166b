import { isIP } from 'node:net';
import { isLoopback } from '@intertie/api';
import { duration, flag, listOf, setting } from '@intertie/common';
import {
  absolutePath,
  BACKENDS,
  backendKeys,
  DEFAULT_BACKEND,
  limitsSection,
  tagsSection,
  ticketsSection,
} from '@intertie/execution';
import { LIMITS, nameSchema } from '@intertie/protocol';
import * as z from 'zod';
import { tcpAddress } from './addresses.ts';
import { sharingSections } from './sharing.ts';
import { quotaSection, retentionSection } from './storage-sections.ts';

export const DEFAULTS = { listen: '/ip4/0.0.0.0/tcp/4850', api: '127.0.0.1:0' } as const;

const { count, oneOf, parsed } = setting;

function hostAndPort(text: string): { host: string; port: number } | undefined {
  const [, bracketed, plain, port] = /^(?:\[([0-9a-f:]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(text.trim()) ?? [];
  const host = bracketed ?? plain;
  return host && Number(port) < 65_536 ? { host, port: Number(port) } : undefined;
}

/** A multiaddress, or HOST:PORT. */
function peerAddress(text: string): string | undefined {
  const plain = hostAndPort(text);
  const kind = plain && ({ 4: 'ip4', 6: 'ip6' }[isIP(plain.host)] ?? 'dns');
  return tcpAddress(plain ? `/${kind}/${plain.host}/tcp/${plain.port}` : text)?.toString();
}

const address = parsed(peerAddress, `HOST:PORT, or a TCP address such as "${DEFAULTS.listen}"`);
const listenAddress = address.refine(
  (text) => text.startsWith('/ip'),
  'must be an IP address of this machine, or 0.0.0.0 for all of them. A DNS name belongs in network.announce',
);
const announcedAddress = address.refine(
  (text) => !/^\/(ip4\/0\.0\.0\.0|ip6\/::)\/|\/tcp\/0$/.test(text),
  'must be a host and a port that partners can dial',
);
const apiAddress = parsed(hostAndPort, 'HOST:PORT, such as "127.0.0.1:4851"');

const api = z
  .strictObject({
    listen: apiAddress.prefault(DEFAULTS.api),
    tls_cert: absolutePath.optional(),
    tls_key: absolutePath.optional(),
  })
  .refine(({ tls_cert, tls_key }) => !tls_cert === !tls_key, 'needs both tls_cert and tls_key, or neither')
  .refine(({ listen, tls_cert }) => tls_cert || isLoopback(listen.host), {
    path: ['listen'],
    error:
      'must be a loopback address until api.tls_cert and api.tls_key are set in intertie.toml, since tokens would cross the network unencrypted',
  });

const backendKind = oneOf(BACKENDS.map(({ kind }) => kind) as [string]).default(DEFAULT_BACKEND.kind);
const mtbf = setting.duration(60_000, 1_000 * LIMITS.durationMs);

export const configSchema = z.strictObject({
  name: z.string('must be set, in quotes, as in name = "physics"').pipe(nameSchema),
  log_level: oneOf(['debug', 'info', 'warn', 'error']).default('info'),
  network: z
    .strictObject({
      listen: listOf(listenAddress, LIMITS.addresses).prefault(DEFAULTS.listen),
      announce: listOf(announcedAddress, LIMITS.addresses).default([]),
      relay: flag.default(false),
      max_links: count(2, 64).default(64),
      lease: duration(LIMITS.minLeaseMs).prefault('10m'),
      advert_interval: duration(100).prefault('1s'),
    })
    .prefault({}),
  api: api.prefault({}),
  backend: z.strictObject({ kind: backendKind, ...backendKeys.shape }).prefault({}),
  ...(Object.fromEntries(BACKENDS.flatMap(({ sections }) => Object.entries(sections))) as object),
  tickets: ticketsSection,
  ...sharingSections,
  audit: z
    .strictObject({ keep: setting.duration(1_000, 100 * LIMITS.durationMs).prefault('400d') })
    .prefault({}),
  retention: retentionSection.prefault({}),
  quota: quotaSection.prefault({}),
  reliability: z
    .strictObject({
      node_mtbf: mtbf.optional(),
      link_mtbf: mtbf.optional(),
      software_failures: setting.number(0, 1).default(0),
    })
    .prefault({}),
  limits: limitsSection,
  tags: tagsSection,
});

export type Config = z.output<typeof configSchema>;
