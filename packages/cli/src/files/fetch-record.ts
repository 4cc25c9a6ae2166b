import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { FileEntry } from '@intertie/api';
import { userDirectory } from '../process/user-directories.ts';

const KEPT_MS = 180 * 86_400_000;

/** A file's hash, or a link's target. */
export function contentKey({ content, link }: Pick<FileEntry, 'content' | 'link'>): string {
  return content ? content.hash : `-> ${link}`;
}

interface Delivery {
  content: string;
  mode?: number;
  mtimeUs?: number;
  /** Its bytes were there already, so they are the user's. */
  wasThere?: boolean;
}

/**
 * What fetches have delivered to one directory. It lies outside that, where no task or glob finds it. Without it
 * every file counts as the user's, so a record that cannot be read or written costs only spare copies.
 */
export class FetchRecord {
  readonly #path: string;
  readonly #deliveries: Map<string, Delivery>;
  #hasChanged = false;

  constructor(root: string) {
    this.#path = join(userDirectory('state'), 'fetched', createHash('sha256').update(root).digest('hex'));
    try {
      this.#deliveries = new Map(JSON.parse(readFileSync(this.#path, 'utf8')));
    } catch {
      this.#deliveries = new Map();
    }
  }

  /** The `contentKey` of what a fetch last wrote at `path`. */
  writtenAt(path: string): string | undefined {
    const delivery = this.#deliveries.get(path);
    return delivery?.wasThere ? undefined : delivery?.content;
  }

  /** Whether this very output has been delivered before. */
  has(entry: FileEntry): boolean {
    const { content, mode, mtimeUs } = this.#deliveries.get(entry.path) ?? {};
    return content === contentKey(entry) && mode === entry.mode && mtimeUs === entry.mtimeUs;
  }

  add(entry: FileEntry, wasThere: boolean): void {
    const { path, mode, mtimeUs } = entry;
    this.#deliveries.set(path, {
      content: contentKey(entry),
      mode,
      mtimeUs,
      wasThere: wasThere || undefined,
    });
    this.#hasChanged = true;
  }

  /** Also drops the records of directories that nothing has been fetched to for half a year. */
  save(): void {
    if (!this.#hasChanged) return;
    const [dir, tempPath] = [dirname(this.#path), `${this.#path}.${randomUUID()}`];
    try {
      mkdirSync(dir, { recursive: true, mode: 0o700 });
      writeFileSync(tempPath, JSON.stringify([...this.#deliveries]));
      renameSync(tempPath, this.#path);
      for (const path of readdirSync(dir).map((name) => join(dir, name)))
        if (Date.now() - statSync(path).mtimeMs > KEPT_MS) rmSync(path);
    } catch {
      // As on a read-only home directory.
    }
  }
}
