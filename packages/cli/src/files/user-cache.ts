// What the command remembers only to save time. A record that is missing, damaged or cannot be written is no error.
import { createHash, randomUUID } from 'node:crypto';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { HASH_CHARS } from '@intertie/common';
import { attempt } from 'es-toolkit';
import { userDirectory } from '../process/user-directories.ts';

export const CACHE_LIMITS = { records: 1_000, bytes: 2 ** 28 };

const sha256 = (data: string | Uint8Array): string => createHash('sha256').update(data).digest('hex');

/** One JSON value in the user's cache. The key must change whenever the value's form or meaning does. */
export class CacheRecord<Value> {
  readonly #path: string;

  constructor(key: string) {
    this.#path = join(userDirectory('cache'), 'index', sha256(key));
  }

  read(): Value | undefined {
    const [, value] = attempt(() => {
      // Another account could otherwise choose which files a job gets.
      if (statSync(this.#path).uid !== process.getuid?.()) return undefined;
      const bytes = readFileSync(this.#path);
      const json = bytes.subarray(HASH_CHARS);
      if (sha256(json) !== bytes.toString('latin1', 0, HASH_CHARS)) return undefined;
      attempt(() => utimesSync(this.#path, new Date(), new Date()));
      return JSON.parse(json.toString()) as Value;
    });
    return value ?? undefined;
  }

  /** Of several commands that write at once, the last one wins. */
  write(value: Value): void {
    const [json, temp] = [JSON.stringify(value), `${this.#path}.${randomUUID()}`];
    attempt(() => {
      mkdirSync(dirname(temp), { recursive: true, mode: 0o700 });
      writeFileSync(temp, sha256(json) + json, { mode: 0o600, flag: 'wx' });
      renameSync(temp, this.#path);
      removeLeastRecentlyUsed(dirname(temp));
    });
    attempt(() => rmSync(temp));
  }

  remove(): void {
    attempt(() => rmSync(this.#path));
  }
}

/** The value that is stored under `key`, or else a new one. Without a key nothing is stored. */
export function remembered<Value>(key: string | undefined, compute: () => Value): Value {
  const record = key === undefined ? undefined : new CacheRecord<Value>(key);
  const known = record?.read();
  if (known !== undefined) return known;
  const value = compute();
  record?.write(value);
  return value;
}

function removeLeastRecentlyUsed(dir: string): void {
  const records = readdirSync(dir).flatMap((name) => {
    const stats = statSync(join(dir, name), { throwIfNoEntry: false });
    return stats ? { name, size: stats.size, usedAtMs: stats.mtimeMs } : [];
  });
  let bytes = 0;
  for (const [rank, { name, size }] of records.sort((a, b) => b.usedAtMs - a.usedAtMs).entries()) {
    bytes += size;
    if (rank >= CACHE_LIMITS.records || bytes > CACHE_LIMITS.bytes) rmSync(join(dir, name), { force: true });
  }
}
