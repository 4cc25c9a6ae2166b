// What is remembered of images: manifests, and the names and hashes of files, but never the files themselves.
import { realpathSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { revalidated, versionOf } from '../files/file-version.ts';
import { CacheRecord } from '../files/user-cache.ts';

/** Raise this whenever the same image would give another tree or other records. */
export const FORMAT = 1;

/** The value that is stored under `key`, or else a new one. */
export async function cached<Value>(key: string, compute: () => Promise<Value>): Promise<Value> {
  const record = new CacheRecord<Value>(`image ${FORMAT} ${key}`);
  const stored = record.read();
  if (stored !== undefined) return stored;
  const value = await compute();
  record.write(value);
  return value;
}

/** Caches a value that stays true until the file changes. */
export function cachedForFile<Value>(
  path: string,
  key: string,
  compute: () => Promise<Value>,
): Promise<Value> {
  const version = versionOf(path, revalidated(path, statSync(path, { bigint: true })));
  if (!version) return compute();
  return cached(JSON.stringify([key, realpathSync(path), version.stamp]), async () => {
    await sleep(Math.max(0, version.settlesAtMs - performance.now()));
    return compute();
  });
}
