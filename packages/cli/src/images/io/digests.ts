import { createHash } from 'node:crypto';
import { UserError } from '@intertie/common';
import type { Stream } from './byte-reader.ts';

export const DIGEST = /^(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$/;

export function digestOf(content: Uint8Array | string): string {
  return `sha256:${createHash('sha256').update(content).digest('hex')}`;
}

/** Passes the stream through, and throws at its end unless it has this digest. */
export async function* verified(stream: Stream, digest: string, what: string): Stream {
  const hash = createHash(digest.slice(0, digest.indexOf(':')));
  for await (const chunk of stream) {
    hash.update(chunk);
    yield chunk;
  }
  if (!digest.endsWith(`:${hash.digest('hex')}`)) {
    throw new UserError(
      `${what} does not match its digest ${digest}, so it is damaged or was changed. Push or save the image again.`,
    );
  }
}
