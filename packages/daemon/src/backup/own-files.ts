// Parses a backup's key and configuration. `checkBackup` does this too, so that a backup that passes can be restored.

import { decodeText, SITE_FILES, UserError } from '@intertie/common';
import type { SiteId } from '@intertie/protocol';
import { privateKeyFromProtobuf } from '@libp2p/crypto/keys';
import { peerIdFromPrivateKey } from '@libp2p/peer-id';
import { attempt } from 'es-toolkit';
import { parseConfig } from '../config/load.ts';
import { siteIdOf } from '../network/node.ts';
import type { Header } from './format.ts';

export type Setup = Header['inForce'] & {
  /** This is the error in the backup's intertie.toml that would keep a daemon from starting. */
  configProblem?: string;
};

export function setupOf(config: Buffer, { inForce }: Header): Setup {
  try {
    const { name, backend } = parseConfig(decodeText(config), SITE_FILES.config);
    return { name, spool: backend.spool };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...inForce, configProblem: error.message };
  }
}

/** Returns undefined if the bytes are not a key. */
export function identityOf(key: Buffer): SiteId | undefined {
  const [, self] = attempt(() => siteIdOf(peerIdFromPrivateKey(privateKeyFromProtobuf(key))));
  return self ?? undefined;
}
