import { open } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { SITE_FILES, UserError } from '@intertie/common';
import { STORE_FORMAT } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { attempt } from 'es-toolkit';
import drain from 'it-drain';
import { pipeline, Readable as TarInput } from 'streamx';
import { extract } from 'tar-stream';
import { KEY_FILE } from '../config/secrets.ts';
import {
  BACKUP_FORMAT,
  CHECKSUM_NAME,
  Checksum,
  formatsSchema,
  HEADER_NAME,
  type Header,
  headerSchema,
  type OwnFile,
  type Part,
  partNamed,
  REQUIRED_FILES,
} from './format.ts';
import { identityOf, type Setup, setupOf } from './own-files.ts';

/** The size limit for the header, the checksum and the site's own files, which are read into memory. */
const SMALL_ENTRY_BYTES = 16 * 2 ** 20;

export interface BackupContents extends Header, Setup {
  self: SiteId;
  own: Partial<Record<OwnFile, Buffer>> & Record<(typeof REQUIRED_FILES)[number], Buffer>;
  files: number;
  fileBytes: number;
}

/** A visitor must read all of `chunks`. */
type Visitor = (
  part: Exclude<Part, { kind: 'own' }>,
  bytes: number,
  chunks: AsyncIterable<Uint8Array>,
) => Promise<void>;

/** Reads a whole backup, and throws unless it is intact. */
export function checkBackup(path: string): Promise<BackupContents> {
  return readBackup(path, (_part, _bytes, chunks) => drain(chunks));
}

/** The checksum comes last, so `visit` is given data that has not been verified yet. */
export async function readBackup(path: string, visit: Visitor): Promise<BackupContents> {
  const checksum = new Checksum();
  const own: Partial<Record<OwnFile, Buffer>> = {};
  const counts = { files: 0, fileBytes: 0 };
  let header: Header | undefined;
  let hasRecords = false;
  let isComplete = false;
  for await (const { name, size, type, content } of tarEntries(path)) {
    const isSmall = size <= SMALL_ENTRY_BYTES;
    const part = partNamed(name);
    const chunks = checksum.add(name, size, content);
    if (!header) {
      if (name !== HEADER_NAME || !isSmall) throw notABackup(path);
      header = parseHeader(path, await buffer(chunks));
    } else if (name === CHECKSUM_NAME && isSmall && !isComplete) {
      if (String(await buffer(content)) !== checksum.text())
        throw damaged(path, 'its checksum does not match');
      isComplete = true;
    } else if (!part || type !== 'file' || isComplete || (part.kind === 'own' && !isSmall)) {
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
  if (!isComplete) throw damaged(path, 'it is cut short');
  const missing = hasRecords ? REQUIRED_FILES.find((file) => !own[file]) : 'store';
  if (missing) throw damaged(path, `it has no ${missing}`);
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

/** Turns the tar parser's errors into messages for the user. Errors of the disk and of the caller pass unchanged. */
async function* tarEntries(path: string): AsyncGenerator<TarEntry> {
  const file = await open(path);
  if (!(await file.stat()).isFile()) {
    await file.close();
    throw notABackup(path);
  }
  const tar = extract();
  // A failure of the pipeline also surfaces in the loop over the entries, which reports it.
  pipeline(TarInput.from(file.createReadStream({ highWaterMark: 2 ** 20 })), tar, () => undefined);
  let entries = 0;
  async function* withExplainedErrors<Item>(items: AsyncIterable<Item>): AsyncGenerator<Item> {
    try {
      yield* items;
    } catch (error) {
      const { errno, message } = error as NodeJS.ErrnoException;
      if (errno !== undefined) throw error;
      if (entries === 0) throw notABackup(path);
      throw damaged(path, /header/i.test(message) ? 'a part of it cannot be read' : 'it is cut short');
    }
  }
  for await (const entry of withExplainedErrors(tar)) {
    entries++;
    yield { ...entry.header, content: withExplainedErrors(entry as AsyncIterable<Uint8Array>) };
  }
}

function parseHeader(path: string, bytes: Buffer): Header {
  const [, json] = attempt((): unknown => JSON.parse(String(bytes)));
  const formats = formatsSchema.safeParse(json).data;
  if (formats && (formats.format > BACKUP_FORMAT || formats.storeFormat > STORE_FORMAT))
    throw new UserError(`${path} was made by a newer version of Intertie. Upgrade this one.`);
  const header = headerSchema.safeParse(json).data;
  if (header?.format === BACKUP_FORMAT && header.storeFormat === STORE_FORMAT) return header;
  throw damaged(path, 'its header cannot be read');
}

function notABackup(path: string): UserError {
  return new UserError(
    `${path} is not a file that \`intertie backup\` made. If you compressed it, unpack it first.`,
  );
}

function damaged(path: string, how: string): UserError {
  return new UserError(`The backup ${path} is damaged: ${how}. Use another copy.`);
}
