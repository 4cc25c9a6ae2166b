import { isIP } from 'node:net';
import { availableParallelism } from 'node:os';
import { isAbsolute } from 'node:path';
import { isLoopback } from '@intertie/api';
import { duration, flag, listOf, machineMemoryBytes, setting, size, timerDuration } from '@intertie/common';
import { LIMITS, nameSchema } from '@intertie/protocol';
import * as z from 'zod';
import { tcpAddress } from './addresses.ts';
import { sharingSections } from './sharing.ts';
import { quotaSection, retentionSection } from './storage-sections.ts';

export const DEFAULTS = { listen: '/ip4/0.0.0.0/tcp/4850', api: '127.0.0.1:0' } as const;
const BACKENDS = ['process', 'slurm', 'pool'] as const;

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

const absolutePath = z.string('must be a path, in quotes').refine(isAbsolute, 'must be an absolute path');
const shellLine = z.string('must be a line of shell, in quotes').default('');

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

const tag = z.strictObject({
  paths: listOf(absolutePath, 256).default([]),
  setup: shellLine,
  launcher: shellLine,
});

const mtbf = setting.duration(60_000, 1_000 * LIMITS.durationMs);
const tickets = count(1, 1_000_000);
const slurmName = z
  .string('must be a name, in quotes')
  .regex(/^\w[\w.,+-]*$/, 'must be a name that Slurm knows, with no spaces');
const slurmQueue = {
  partition: slurmName.optional(),
  account: slurmName.optional(),
  qos: slurmName.optional(),
};

const slurm = z.strictObject({
  bin: absolutePath.optional(),
  conf: absolutePath.optional(),
  ...slurmQueue,
  users: z.record(nameSchema, z.strictObject(slurmQueue)).default({}),
  guests: z.strictObject(slurmQueue).prefault({}),
  peers: z.record(nameSchema, z.strictObject(slurmQueue)).default({}),
  options: listOf(
    z.string().regex(/^--[a-z]/, 'must be a long option of sbatch, such as "--constraint=avx2"'),
    64,
  ).default([]),
  platform: nameSchema.optional(),
  mpi_for_guests: flag.default(false),
  poll: timerDuration(200).prefault('10s'),
  patience: duration(1_000).prefault('1m'),
  window: count(1, 100_000).default(200),
});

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
  resources: z
    .strictObject({
      cpus: count(1, LIMITS.cpus).default(availableParallelism),
      memory: size.default(machineMemoryBytes),
      gpus: count(0, LIMITS.gpus).default(0),
    })
    .prefault({}),
  backend: z
    .strictObject({
      kind: oneOf(BACKENDS).default('process'),
      isolation: oneOf(['bubblewrap', 'none']).default('bubblewrap'),
      network: flag.default(false),
      spool: absolutePath.optional(),
    })
    .prefault({}),
  slurm: slurm.prefault({}),
  pool: z.strictObject({ lease: timerDuration(LIMITS.minLeaseMs).prefault('1m') }).prefault({}),
  tickets: z
    .strictObject({
      default: tickets.default(100),
      users: z.record(nameSchema, tickets).default({}),
      peers: z.record(nameSchema, tickets).default({}),
    })
    .prefault({}),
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
  limits: z
    .strictObject({
      task_disk: size.prefault('100G'),
      task_processes: count(1, 1_000_000).default(4_096),
    })
    .prefault({}),
  tags: z
    .record(nameSchema, tag)
    .refine((tags) => Object.keys(tags).length <= LIMITS.tags, `may have at most ${LIMITS.tags} tags`)
    .default({}),
});

export type Config = z.output<typeof configSchema>;
export type Tag = z.output<typeof tag>;
export type SlurmConfig = z.output<typeof slurm>;
