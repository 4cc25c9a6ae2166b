import { open } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { SITE_FILES, UserError } from '@intertie/common';
import { STORE_FORMAT } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { extract } from 'tar-stream';
import { KEY_FILE } from '../config/secrets.ts';
import {
  BACKUP_FORMAT,
  formatsSchema,
  HEADER_NAME,
  type Header,
  headerSchema,
  type OwnFile,
  type Part,
  partNamed,
  SEAL_NAME,
  Seal,
  VITAL_FILES,
} from './format.ts';
import { identityOf, type Setup, setupOf } from './own-files.ts';

/** The most that the header, the seal or one of the site's own files may have, since they are read whole. */
const SMALL_ENTRY_BYTES = 16 * 2 ** 20;

export interface BackupContents extends Header, Setup {
  self: SiteId;
  own: Partial<Record<OwnFile, Buffer>> & Record<(typeof VITAL_FILES)[number], Buffer>;
  files: number;
  fileBytes: number;
}

/** Must read all of `chunks`. */
type Visitor = (
  part: Exclude<Part, { kind: 'own' }>,
  bytes: number,
  chunks: AsyncIterable<Uint8Array>,
) => Promise<void>;

/** Reads a whole backup, and throws unless it is sound. */
export function checkBackup(path: string): Promise<BackupContents> {
  return readBackup(path, async (_part, _bytes, chunks) => {
    for await (const _ of chunks);
  });
}

/** The seal comes last, so `visit` sees what has yet to be checked. */
export async function readBackup(path: string, visit: Visitor): Promise<BackupContents> {
  const seal = new Seal();
  const own: Partial<Record<OwnFile, Buffer>> = {};
  const counts = { files: 0, fileBytes: 0 };
  let header: Header | undefined;
  let hasRecords = false;
  let isSealed = false;
  for await (const { name, size, type, content } of tarEntries(path)) {
    const isSmall = size <= SMALL_ENTRY_BYTES;
    const part = partNamed(name);
    const chunks = seal.over(name, size, content);
    if (!header) {
      if (name !== HEADER_NAME || !isSmall) throw notABackup(path);
      header = parseHeader(path, await buffer(chunks));
    } else if (name === SEAL_NAME && isSmall && !isSealed) {
      if (String(await buffer(content)) !== seal.text()) throw damaged(path, 'its checksum does not match');
      isSealed = true;
    } else if (!part || type !== 'file' || isSealed || (part.kind === 'own' && !isSmall)) {
      throw damaged(path, `it holds ${JSON.stringify(name.slice(0, 200))}, which no backup does`);
    } else if (part.kind === 'own') own[part.file] = await buffer(chunks);
    else {
      if (part.kind === 'records') hasRecords = true;
      else {
        counts.files++;
        counts.fileBytes += size;
      }
      await visit(part, size, chunks);
    }
  }
  if (!header) throw notABackup(path);
  if (!isSealed) throw damaged(path, 'it is cut short');
  const lacking = hasRecords ? VITAL_FILES.find((file) => !own[file]) : 'store';
  if (lacking) throw damaged(path, `it has no ${lacking}`);
  const files = own as BackupContents['own'];
  const self = identityOf(files[KEY_FILE]);
  if (!self) throw damaged(path, `the site's ${KEY_FILE} held no key when it was made`);
  return { ...header, ...counts, ...setupOf(files[SITE_FILES.config], header), self, own: files };
}

interface TarEntry {
  name: string;
  size: number;
  type: string;
  content: AsyncIterable<Uint8Array>;
}

/** The parser's errors become the user's. Those of the disk, and of whoever reads the entries, stay what they are. */
async function* tarEntries(path: string): AsyncGenerator<TarEntry> {
  const file = await open(path);
  if (!(await file.stat()).isFile()) {
    await file.close();
    throw notABackup(path);
  }
  const tar = extract();
  // Its failure shows in the entries.
  pipeline(file.createReadStream({ highWaterMark: 2 ** 20 }), tar as unknown as NodeJS.WritableStream).catch(
    () => undefined,
  );
  let entries = 0;
  const explained = (error: NodeJS.ErrnoException): Error => {
    if (error.errno !== undefined) return error;
    if (entries === 0) return notABackup(path);
    return damaged(path, /header/i.test(error.message) ? 'a part of it cannot be read' : 'it is cut short');
  };
  async function* guarded<Item>(items: AsyncIterable<Item>): AsyncGenerator<Item> {
    try {
      yield* items;
    } catch (error) {
      throw explained(error as Error);
    }
  }
  for await (const entry of guarded(tar)) {
    entries++;
    yield { ...entry.header, content: guarded(entry as AsyncIterable<Uint8Array>) };
  }
}

function parseHeader(path: string, bytes: Buffer): Header {
  const json = parseJson(bytes);
  const formats = formatsSchema.safeParse(json).data;
  if (formats && (formats.format > BACKUP_FORMAT || formats.storeFormat > STORE_FORMAT))
    throw new UserError(`${path} was made by a newer version of Intertie. Upgrade this one.`);
  const header = headerSchema.safeParse(json).data;
  if (header?.format === BACKUP_FORMAT && header.storeFormat === STORE_FORMAT) return header;
  throw damaged(path, 'its header cannot be read');
}

function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(String(bytes));
  } catch {
    return undefined;
  }
}

function notABackup(path: string): UserError {
  return new UserError(
    `${path} is not a file that \`intertie backup\` made. If you compressed it, unpack it first.`,
  );
}

function damaged(path: string, how: string): UserError {
  return new UserError(`The backup ${path} is damaged: ${how}. Use another copy.`);
}
