import { base64Decode, base64Encode } from '@bufbuild/protobuf/wire';
import { codecs } from './codecs.ts';
import type { Invitation } from './messages/join.ts';

const PREFIX = 'intertie1';

export function writeInvitation(invitation: Invitation): string {
  return PREFIX + base64Encode(codecs.invitation.encode(invitation), 'url');
}

/** Returns undefined unless the token is complete. White space is ignored, because mail wraps long lines. */
export function readInvitation(token: string): Invitation | undefined {
  const joined = token.replace(/\s+/g, '');
  if (!joined.startsWith(PREFIX)) return undefined;
  try {
    return codecs.invitation.decode(base64Decode(joined.slice(PREFIX.length)));
  } catch {
    return undefined;
  }
}
