import { availableParallelism, totalmem } from 'node:os';
import { isAbsolute } from 'node:path';
import { setting } from '@intertie/api';
import { LIMITS, nameSchema } from '@intertie/protocol';
import * as z from 'zod';
import { tcpAddress } from '../network/addresses.ts';
import { quotaSection, retentionSection } from './storage-sections.ts';

export const DEFAULTS = { listen: '/ip4/0.0.0.0/tcp/4850', api: '127.0.0.1:0' } as const;
export const BACKENDS = ['process', 'slurm', 'pool'] as const;

const { count, oneOf, parsed } = setting;

function duration(minMs: number): z.ZodType<number, string> {
  return setting.duration(minMs, LIMITS.durationMs);
}

/** A list, or its one item alone. */
function listOf<Item>(item: z.ZodType<Item, string>, max: number): z.ZodType<Item[]> {
  return z.preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(item, 'must be a list, as in ["a", "b"]').max(max, `may have at most ${max} items`),
  );
}

function hostAndPort(text: string): { host: string; port: number } | undefined {
  const [, bracketed, plain, port] = /^(?:\[([0-9a-f:]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(text.trim()) ?? [];
  const host = bracketed ?? plain;
  return host && Number(port) < 65_536 ? { host, port: Number(port) } : undefined;
}

const size = setting.size();
const flag = z.boolean('must be true or false, without quotes');
const address = parsed((text) => tcpAddress(text)?.toString(), `a TCP address such as "${DEFAULTS.listen}"`);
const apiAddress = parsed(hostAndPort, 'HOST:PORT, such as "127.0.0.1:4851"').refine(
  ({ host }) => /^(127(\.\d+){3}|::1|localhost)$/.test(host),
  'must be a loopback address, since tokens would cross the network unencrypted. Reach it through an SSH tunnel',
);

const absolutePath = z.string('must be a path, in quotes').refine(isAbsolute, 'must be an absolute path');
const shellLine = z.string('must be a line of shell, in quotes').default('');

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
  poll: duration(200).prefault('10s'),
  patience: duration(1_000).prefault('1m'),
  window: count(1, 100_000).default(200),
});

export const configSchema = z.strictObject({
  name: z.string('must be set, in quotes, as in name = "physics"').pipe(nameSchema),
  log_level: oneOf(['debug', 'info', 'warn', 'error']).default('info'),
  network: z
    .strictObject({
      listen: listOf(address, LIMITS.addresses)
        .refine((all) => all.length > 0, 'needs at least one address')
        .prefault(DEFAULTS.listen),
      announce: listOf(address, LIMITS.addresses).default([]),
      lease: duration(LIMITS.minLeaseMs).prefault('10m'),
      advert_interval: duration(100).prefault('1s'),
    })
    .prefault({}),
  api: z.strictObject({ listen: apiAddress.prefault(DEFAULTS.api) }).prefault({}),
  resources: z
    .strictObject({
      cpus: count(1, LIMITS.cpus).default(availableParallelism),
      memory: size.default(totalmem),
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
  pool: z.strictObject({ lease: duration(LIMITS.minLeaseMs).prefault('1m') }).prefault({}),
  tickets: z
    .strictObject({
      default: tickets.default(100),
      users: z.record(nameSchema, tickets).default({}),
      peers: z.record(nameSchema, tickets).default({}),
    })
    .prefault({}),
  guests: z
    .strictObject({
      accept: flag.default(true),
      span_nodes: flag.default(false),
      spool: size.prefault('500G'),
      retention: duration(1_000).prefault('7d'),
    })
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

/** A user called "constructor" has no entry unless one was written. */
export function entryOf<Value>(table: Record<string, Value>, name: string): Value | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

export const THIS_PLATFORM = `${process.platform}-${process.arch}`;
