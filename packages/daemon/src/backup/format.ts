// A backup is a tar archive: a header, the site's own files, the store in pages, the users' files, and a seal.
import { createHash } from 'node:crypto';
import { SITE_FILES } from '@intertie/common';
import { nameSchema, type SiteId } from '@intertie/protocol';
import * as z from 'zod';
import { KEY_FILE } from '../config/secrets.ts';

/** Rises with every change to the layout that an older version would misread. */
export const BACKUP_FORMAT = 1;

export const HEADER_NAME = 'intertie-backup.json';
export const SEAL_NAME = 'seal';
export const VITAL_FILES = [SITE_FILES.config, KEY_FILE] as const;
/** A site makes anew any of these that it lacks. */
export const TOKEN_FILES = [SITE_FILES.token, SITE_FILES.metricsToken] as const;
export const OWN_FILES = [...VITAL_FILES, ...TOKEN_FILES] as const;
export type OwnFile = (typeof OWN_FILES)[number];

/** The fields that the header of every format will have, so that a newer backup can be told from a damaged one. */
export const formatsSchema = z.object({ format: z.int(), storeFormat: z.int() });
export const headerSchema = formatsSchema.extend({
  madeAt: z.iso.datetime(),
  hasFiles: z.boolean(),
  /** What a restore must know of the settings in force, since their file may have been in mid-edit. */
  inForce: z.object({ name: nameSchema, spool: z.string().startsWith('/').optional() }),
});
export type Header = z.output<typeof headerSchema>;

export type Part =
  | { kind: 'own'; file: OwnFile }
  | { kind: 'records' }
  | { kind: 'input'; user: string; hash: string }
  | { kind: 'result'; site: SiteId; hash: string };

/** Undefined for a name that no backup has. No name is ever used as a path. */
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

/** One digest of every entry before the last, since tar checks only its own headers. */
export class Seal {
  readonly #hash = createHash('sha256');

  async *over(name: string, bytes: number, chunks: Chunks): AsyncGenerator<Uint8Array> {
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
