import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { encodingOf } from '@intertie/common';
import { LineError } from './log.ts';

const GZIP_MAGIC = 0x1f8b;
const MAX_LINE_CHARS = 1_000_000;

async function bytesOf(path: string): Promise<Readable> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(2), 0, 2, 0).finally(() => file.close());
  const stream = createReadStream(path);
  // The last stream of a pipeline is destroyed with any error, and so throws it at its reader.
  return buffer.readUInt16BE() === GZIP_MAGIC ? pipeline(stream, createGunzip(), () => undefined) : stream;
}

/** Streams a text file, plain or gzip, whatever its name says. */
export async function forEachLine(path: string, take: (line: string, number: number) => void): Promise<void> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let [rest, number] = ['', 0];
  for await (const chunk of await bytesOf(path)) {
    decoder ??= new TextDecoder(encodingOf(chunk));
    // A carriage return at the end of a chunk may be the first half of a CRLF, so it does not end a line yet.
    const lines = (rest + decoder.decode(chunk, { stream: true })).split(/(?<!\r)\r*\n|\r(?=[^\r\n])/);
    rest = lines.pop() ?? '';
    for (const line of lines) take(line, ++number);
    if (rest.length > MAX_LINE_CHARS)
      throw new LineError(number + 1, 'it is far too long for a log. Check that this is a text file.');
  }
  take(rest.replace(/(?<!\r)\r+$/, ''), number + 1);
}
