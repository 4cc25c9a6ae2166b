import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { UserError } from '@intertie/common';
import { STORE_FORMAT } from '@intertie/core';
import { BACKUP_FORMAT, HEADER_NAME, OWN_FILES } from '../../../packages/daemon/src/backup/format.ts';
import { archiveOf, memoryEntry } from '../../../packages/daemon/src/backup/pack.ts';
import { checkBackup } from '../../../packages/daemon/src/backup/read.ts';
import { KEY_FILE } from '../../../packages/daemon/src/config/secrets.ts';
import type { Target } from '../target.ts';

const PUBLIC_KEY = '8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c';
const TAR = { blockBytes: 512, mtime: 136, checksum: 148, magic: 257 };

/** Clears each header's time and makes its checksum right, so that damage to it is not caught at once. */
function withValidHeaders(bytes: Buffer): Buffer {
  const copy = Buffer.from(bytes);
  for (let at = 0; at + TAR.blockBytes <= copy.length; at += TAR.blockBytes) {
    const block = copy.subarray(at, at + TAR.blockBytes);
    if (block.toString('latin1', TAR.magic, TAR.magic + 5) !== 'ustar') continue;
    block.fill('0', TAR.mtime, TAR.mtime + 11).fill(' ', TAR.checksum, TAR.checksum + 8);
    const sum = block.reduce((all, byte) => all + byte, 0);
    block.write(`${sum.toString(8).padStart(6, '0')}\0`, TAR.checksum);
  }
  return copy;
}

function read(bytes: Buffer): Promise<unknown> {
  writeFileSync('backup.tar', withValidHeaders(bytes));
  return checkBackup('backup.tar');
}

export async function backupTargets(): Promise<Record<string, Target>> {
  // An Ed25519 key as libp2p stores it, from a fixed seed.
  const key = Buffer.from(`08011240${'01'.repeat(32)}${PUBLIC_KEY}`, 'hex');
  const header = {
    format: BACKUP_FORMAT,
    storeFormat: STORE_FORMAT,
    madeAt: new Date(0),
    hasFiles: true,
    inForce: { name: 'a' },
  };
  const entries = [
    memoryEntry(HEADER_NAME, JSON.stringify(header)),
    ...OWN_FILES.map((file) => memoryEntry(`site/${file}`, file === KEY_FILE ? key : file)),
    memoryEntry('store/1.json.gz', gzipSync('[]')),
    memoryEntry(`inputs/alice/${'0'.repeat(64)}`, 'input'),
    memoryEntry(`results/${'b'.repeat(52)}/${'1'.repeat(64)}`, 'result'),
  ];
  const sample = withValidHeaders(await buffer(archiveOf(entries)));
  const original = await read(sample);
  const check = (contents: unknown): void =>
    assert.deepEqual(contents, original, 'a changed backup passed for the original');
  return { backup: { samples: [sample], maxBytes: 2 ** 20, read, refusals: [UserError], check } };
}
