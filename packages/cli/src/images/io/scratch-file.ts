import { randomUUID } from 'node:crypto';
import { closeSync, openSync, read, statfsSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { attempt } from 'es-toolkit';
import type { Stream } from './byte-reader.ts';

const READ_BYTES = 256 * 1024;

/** Yields a part of an open file, or less if the file ends first. */
export async function* readRange(fd: number, start = 0, bytes = Infinity): Stream {
  for (let done = 0; done < bytes; ) {
    const chunk = Buffer.allocUnsafe(Math.min(READ_BYTES, bytes - done));
    const { bytesRead } = await promisify(read)(fd, chunk, 0, chunk.length, start + done);
    if (bytesRead === 0) return;
    done += bytesRead;
    yield chunk.subarray(0, bytesRead);
  }
}

/** How much may be written to $TMPDIR. Half of its free space is left for the other users of a login node. */
export function scratchRoom(): number {
  const [, stats] = attempt(() => statfsSync(tmpdir()));
  return stats ? (stats.bavail * stats.bsize) / 2 : 0;
}

/** A file in $TMPDIR that has no name, so that it vanishes with this process however that ends. */
export class ScratchFile {
  readonly fd: number;

  constructor() {
    const path = join(tmpdir(), `intertie-image-${randomUUID()}`);
    this.fd = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
  }

  append(chunk: Uint8Array): void {
    writeFileSync(this.fd, chunk);
  }

  close(): void {
    closeSync(this.fd);
  }
}
