// Parses what `unsquashfs -pf` writes: a line for each file, a marker, and the contents in the same order.
import { formatSize, UserError } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { Progress } from '../../terminal/progress.ts';
import { ByteReader, type Stream } from '../io/byte-reader.ts';
import { type Change, type StreamedChange, tooLarge, tooManyFiles, tooManyNames } from '../layers/layer.ts';

const MARKER = Buffer.from('\n#\n# START OF DATA - DO NOT MODIFY\n#\n');

/** A name escapes its spaces, and may hold a line end. */
const NAME = String.raw`((?:\\.|[^\\ ])+)`;
/** Either "NAME L TARGET" for a hard link, or "NAME TYPE TIME MODE USER GROUP" and what the type needs. */
const LINE = String.raw`${NAME} (?:L ((?:\\.|[^\\ \n])+)|([A-Z]) (\d+) ([0-7]+) \d+ \d+(?: ([^\n]*))?)\n`;

type Listed = Change<{ bytes: number; offset: number }>;

export async function* changesOfPseudoFile(stream: Stream): AsyncGenerator<StreamedChange> {
  const reader = new ByteReader(stream);
  try {
    const listed = parseListing(await readListing(reader));
    let total = 0;
    for (const change of listed) {
      if (change.kind !== 'file') continue;
      if (change.content.offset !== total) throw unreadable(change.path);
      total += change.content.bytes;
    }
    if (total > LIMITS.imageBytes) throw tooLarge(`over ${formatSize(LIMITS.imageBytes)} of files`);

    const progress = new Progress('reading the image', total, formatSize);
    for (const change of listed) {
      if (change.kind !== 'file') {
        yield change;
        continue;
      }
      const { bytes } = change.content;
      const chunks = progress.count(reader.take(bytes));
      yield { ...change, content: { bytes, chunks } };
      for await (const _unread of chunks);
    }
    progress.clear();
    // Reading to the end also brings out a failure of unsquashfs.
    if ((await reader.peek(1)).length > 0) throw unreadable('/');
  } finally {
    await reader.close();
  }
}

async function readListing(reader: ByteReader): Promise<string> {
  const parts: Uint8Array[] = [];
  let bytes = 0;
  let tail = Buffer.alloc(0);
  for await (const chunk of reader.take(2 * LIMITS.manifestBytes)) {
    const window = Buffer.concat([tail, chunk]);
    const at = window.indexOf(MARKER);
    parts.push(chunk);
    bytes += chunk.length;
    if (at !== -1) {
      reader.unread(window.subarray(at + MARKER.length));
      return Buffer.concat(parts).toString('utf8', 0, bytes - window.length + at + 1);
    }
    tail = window.subarray(-MARKER.length);
  }
  throw bytes < 2 * LIMITS.manifestBytes ? unreadable('/') : tooManyNames();
}

function parseListing(text: string): Listed[] {
  const listed: Listed[] = [];
  const unescaped = (name: string): string => name.replace(/\\(.)/gs, '$1');
  let parsed = 0;
  for (const [line, name = '', first, type, time = 0, bits = '0', rest = ''] of text.matchAll(
    new RegExp(LINE, 'gsy'),
  )) {
    const common = { path: unescaped(name), mode: Number.parseInt(bits, 8), mtimeUs: Number(time) * 1e6 };
    // The rest of a link's target, after a line end, would pass for the start of the next name.
    if (common.path.includes('\n') && listed.at(-1)?.kind === 'symlink') break;
    if (listed.length === LIMITS.filesPerTree) throw tooManyFiles();
    parsed += line.length;
    const [bytes = 0, offset = 0] = type === 'R' ? rest.split(' ').map(Number) : [];
    if (first !== undefined) listed.push({ ...common, kind: 'hard-link', target: unescaped(first) });
    else if (type === 'R') listed.push({ ...common, kind: 'file', content: { bytes, offset } });
    else if (type === 'S') listed.push({ ...common, kind: 'symlink', target: rest });
    else listed.push({ ...common, kind: type === 'D' ? 'directory' : 'special' });
  }
  if (parsed < text.length) throw unreadable(listed.at(-1)?.path ?? '/');
  return listed;
}

function unreadable(path: string): UserError {
  return new UserError(
    `What unsquashfs lists near ${JSON.stringify(path)} cannot be understood, as when a name has a line end in it. Give the directory that apptainer build --sandbox makes.`,
  );
}
