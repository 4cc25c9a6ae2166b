import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { DeletionQueue } from '@intertie/files';
import { AttemptDir } from '../spool/attempt-dir.ts';
import { isAttemptName } from '../spool/spool-owner.ts';
import { sharedTreeOf } from './large-inputs.ts';

const PREFIX = 'shared-';
/** An unused tree is kept this long, because a sweep's next task or a pipeline's next job usually comes by then. */
const IDLE_MS = 60_000;

interface Tree {
  path: string;
  built: Promise<void>;
  /** The directories of the attempts that use the tree. */
  users: Set<string>;
  expiry?: NodeJS.Timeout;
}

/** Keeps one copy of each job's large shared inputs. Tasks see that tree through an overlay, or copy it when they start. */
export class SharedTrees {
  readonly #trees = new Map<string, Tree>();

  /** A power cut may have damaged an earlier daemon's trees, so they are kept only for the attempts that use them already. */
  constructor(
    private readonly root: string,
    private readonly deletions: DeletionQueue,
  ) {
    const names = readdirSync(root);
    const paths = names.filter((name) => name.startsWith(PREFIX)).map((name) => join(root, name));
    if (paths.length === 0) return;
    for (const path of paths) this.#trees.set(path, { path, built: Promise.resolve(), users: new Set() });
    for (const dir of names.filter(isAttemptName).map((name) => new AttemptDir(join(root, name))))
      this.#trees.get(sharedTreeOf(dir) ?? '')?.users.add(dir.root);
    this.removeIdle();
  }

  removeIdle(): void {
    for (const [id, { users }] of this.#trees) if (users.size === 0) this.#remove(id);
  }

  /** Returns the path of the tree with this `id`, and calls `build` if there is none. The tree stays until `release`. */
  async use(dir: AttemptDir, id: string, build: (path: string) => Promise<void>): Promise<string> {
    const tree = this.#trees.get(id) ?? this.#add(id, build);
    clearTimeout(tree.expiry);
    tree.users.add(dir.root);
    await tree.built;
    return tree.path;
  }

  release(dir: AttemptDir): void {
    for (const [id, tree] of this.#trees) {
      if (tree.users.delete(dir.root) && tree.users.size === 0)
        tree.expiry = setTimeout(() => this.#remove(id), IDLE_MS).unref();
    }
  }

  #add(id: string, build: (path: string) => Promise<void>): Tree {
    const path = join(this.root, PREFIX + randomUUID());
    const built = build(path).catch((error) => {
      this.#remove(id);
      throw error;
    });
    const tree = { path, built, users: new Set<string>() };
    this.#trees.set(id, tree);
    return tree;
  }

  #remove(id: string): void {
    const tree = this.#trees.get(id);
    if (!tree) return;
    clearTimeout(tree.expiry);
    this.#trees.delete(id);
    this.deletions.add(tree.path);
  }
}
