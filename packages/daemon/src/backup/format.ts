// A backup is a tar archive: a header, the site's own files, the store in pages, the users' files, and a checksum.
import { createHash } from 'node:crypto';
import { SITE_FILES } from '@intertie/common';
import { nameSchema, type SiteId } from '@intertie/protocol';
import * as z from 'zod';
import { KEY_FILE } from '../config/secrets.ts';

/** This must rise with every change to the layout that an older version would misread. */
export const BACKUP_FORMAT = 1;

export const HEADER_NAME = 'intertie-backup.json';
export const CHECKSUM_NAME = 'seal';
export const REQUIRED_FILES = [SITE_FILES.config, KEY_FILE] as const;
/** A site makes a new token if one of these files is missing. */
export const TOKEN_FILES = [SITE_FILES.token, SITE_FILES.metricsToken] as const;
export const OWN_FILES = [...REQUIRED_FILES, ...TOKEN_FILES] as const;
export type OwnFile = (typeof OWN_FILES)[number];

/** Every future format keeps these header fields, so that a newer backup can be told from a damaged one. */
export const formatsSchema = z.object({ format: z.int(), storeFormat: z.int() });
export const headerSchema = formatsSchema.extend({
  madeAt: z.iso.datetime(),
  hasFiles: z.boolean(),
  /** These are the running daemon's settings that a restore needs, in case intertie.toml was half edited. */
  inForce: z.object({ name: nameSchema, spool: z.string().startsWith('/').optional() }),
});
export type Header = z.output<typeof headerSchema>;

export type Part =
  | { kind: 'own'; file: OwnFile }
  | { kind: 'records' }
  | { kind: 'input'; user: string; hash: string }
  | { kind: 'result'; site: SiteId; hash: string };

/** Returns undefined for a name that no backup has. An entry's name is never used as a path. */
export function partNamed(name: string): Part | undefined {
  const file = OWN_FILES.find((own) => name === `site/${own}`);
  if (file) return { kind: 'own', file };
  if (/^store\/\d+\.json\.gz$/.test(name)) return { kind: 'records' };
  const [, kind, supplier = '', hash = ''] = /^(inputs|results)\/([^/]+)\/([0-9a-f]{64})$/.exec(name) ?? [];
  if (kind === 'inputs' && nameSchema.safeParse(supplier).success)
    return { kind: 'input', user: supplier, hash };
  if (kind === 'results' && /^[A-Za-z0-9]{1,128}$/.test(supplier))
    return { kind: 'result', site: supplier as SiteId, hash };
  return undefined;
}

/** A digest of all entries, stored as the last entry, because tar itself checks only its headers. */
export class Checksum {
  readonly #hash = createHash('sha256');

  async *add(name: string, bytes: number, chunks: Chunks): AsyncGenerator<Uint8Array> {
    this.#hash.update(`${name}\n${bytes}\n`);
    for await (const chunk of chunks) {
      this.#hash.update(chunk);
      yield chunk;
    }
  }

  text(): string {
    return `${this.#hash.digest('hex')}\n`;
  }
}

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
