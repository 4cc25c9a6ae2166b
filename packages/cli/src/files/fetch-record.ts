import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { FileEntry } from '@intertie/api';
import { attempt } from 'es-toolkit';
import { userDirectory } from '../process/user-directories.ts';

const RETENTION_MS = 180 * 86_400_000;

/** A file's hash, or a link's target. */
export function contentKey({ content, link }: Pick<FileEntry, 'content' | 'link'>): string {
  return content ? content.hash : `-> ${link}`;
}

interface FetchedEntry {
  content: string;
  mode?: number;
  mtimeUs?: number;
  /** The same bytes were there before the fetch, so the file is the user's own. */
  wasThere?: boolean;
}

/**
 * Records what fetches have written to one directory, so that a later fetch can tell those files from the user's own.
 * The record is kept elsewhere, so that it never becomes an input. If it cannot be read or written, every file counts
 * as the user's, which costs only some needless backup copies.
 */
export class FetchRecord {
  readonly #path: string;
  readonly #entries: Map<string, FetchedEntry>;
  #hasChanged = false;

  constructor(root: string) {
    this.#path = join(userDirectory('state'), 'fetched', createHash('sha256').update(root).digest('hex'));
    const [, saved] = attempt(
      () => new Map<string, FetchedEntry>(JSON.parse(readFileSync(this.#path, 'utf8'))),
    );
    this.#entries = saved ?? new Map();
  }

  /** The `contentKey` of what a fetch last wrote at `path`. */
  writtenAt(path: string): string | undefined {
    const fetched = this.#entries.get(path);
    return fetched?.wasThere ? undefined : fetched?.content;
  }

  /** Whether an earlier fetch wrote this output with the same content, mode and time. */
  has(entry: FileEntry): boolean {
    const { content, mode, mtimeUs } = this.#entries.get(entry.path) ?? {};
    return content === contentKey(entry) && mode === entry.mode && mtimeUs === entry.mtimeUs;
  }

  add(entry: FileEntry, wasThere: boolean): void {
    const { path, mode, mtimeUs } = entry;
    const content = contentKey(entry);
    this.#entries.set(path, { content, mode, mtimeUs, wasThere: wasThere || undefined });
    this.#hasChanged = true;
  }

  /** Saves the record, and deletes those of directories that have had no fetch for half a year. */
  save(): void {
    if (!this.#hasChanged) return;
    const [dir, tempPath] = [dirname(this.#path), `${this.#path}.${randomUUID()}`];
    try {
      mkdirSync(dir, { recursive: true, mode: 0o700 });
      writeFileSync(tempPath, JSON.stringify([...this.#entries]));
      renameSync(tempPath, this.#path);
      for (const path of readdirSync(dir).map((name) => join(dir, name)))
        if (Date.now() - statSync(path).mtimeMs > RETENTION_MS) rmSync(path);
    } catch {
      // The record is optional, and the home directory may be read-only.
    }
  }
}
