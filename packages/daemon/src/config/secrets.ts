import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { flush, SITE_FILES, UserError } from '@intertie/common';
import { generateKeyPair, privateKeyFromProtobuf, privateKeyToProtobuf } from '@libp2p/crypto/keys';
import type { PrivateKey } from '@libp2p/interface';

/** The user who holds the token in the site's directory. */
export const ADMIN = 'admin';
export const KEY_FILE = 'gateway.key';
const MIN_TOKEN_CHARS = 16;

async function writeUnlessPresent(path: string, content: string | Uint8Array): Promise<void> {
  if (existsSync(path)) return;
  await writeFile(path, content, { mode: 0o600, flag: 'wx', flush: true });
  await flush(dirname(path));
}

/** Makes the key that identifies a site or a worker, unless there is one already. */
export async function createKey(dir: string): Promise<PrivateKey> {
  await writeUnlessPresent(join(dir, KEY_FILE), privateKeyToProtobuf(await generateKeyPair('Ed25519')));
  return loadKey(dir);
}

export async function loadKey(dir: string): Promise<PrivateKey> {
  const path = join(dir, KEY_FILE);
  try {
    return privateKeyFromProtobuf(await readFile(path));
  } catch (cause) {
    const advice = "It is the site's identity: restore it from a backup, or make a new site and join again.";
    throw new UserError(`${path} cannot be read (${(cause as Error).message}). ${advice}`, { cause });
  }
}

/** Derives the secret with which a site proves its own roll-back. It comes from the key, so every snapshot has it. */
export function proofKeyOf(key: PrivateKey): Uint8Array {
  return createHmac('sha256', key.raw).update('version proofs').digest();
}

/** Deleting the file and restarting replaces the token. */
export async function loadToken(dir: string, name: string = SITE_FILES.token): Promise<string> {
  const path = join(dir, name);
  await writeUnlessPresent(path, `${randomBytes(32).toString('base64url')}\n`);
  const token = (await readFile(path, 'utf8')).trim();
  if (token.length >= MIN_TOKEN_CHARS) return token;
  throw new UserError(`${path} is too short to be a token. Delete it, and the daemon will make a new one.`);
}

/** Compares in constant time, so that the time taken reveals nothing of the secret. */
export function isSameSecret(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}
