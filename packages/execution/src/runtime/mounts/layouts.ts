import { randomUUID } from 'node:crypto';
import {
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { errorCode, removeTree } from '@intertie/common';
import { noop } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { AttemptDir, TASKS_DIR } from '../../spool/attempt-dir.ts';
import { ownFiles, TASK_USER, tracedFiles } from '../own-files.ts';
import type { MountedTree } from '../runtime.ts';
import { copySteps, type PlannedCopyStep } from './copy-steps.ts';
import { ACCOUNT_FILES, type LayoutRequest, needsGpuDriver, placementsOf } from './placements.ts';
import { fileInTree, type Planned, planFileSystem, type TreeEntry } from './plan.ts';
import { layoutScripts } from './start-script.ts';

const MAX_KNOWN = 64;
/** A layout gains a skeleton whenever a machine boots or its software changes, so it is replaced after this time. */
const MAX_AGE_MS = 24 * 3_600_000;
const SWEEP_MS = 60_000;
const MAX_ACCOUNT_FILE_BYTES = 2 ** 20;

/** The planned file system of the tasks that have the same mounts. */
export interface Layout {
  dir: string;
  /** The directories that the task may write in, besides its own. */
  temporaryDirs: { path: string; holdsMounts: boolean }[];
  copySteps: PlannedCopyStep[];
}

/** Plans each layout once, and keeps it for later jobs while its trees are in the cache. */
export class Layouts {
  readonly #root: string;
  readonly #known = new LRUCache<string, { layout: Layout; mounts: MountedTree[] }>({
    max: MAX_KNOWN,
    ttl: MAX_AGE_MS,
    noUpdateTTL: true,
  });
  #sweepTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly spoolDir: string,
    private readonly secretDirs: string[],
  ) {
    this.#root = join(spoolDir, 'sandbox', 'layouts');
    this.#sweepLater();
  }

  /** Links the attempt to its layout. Throws if the mounts cannot all be shown. */
  assign(attempt: AttemptDir, request: LayoutRequest): Layout {
    const key = JSON.stringify(request);
    const layout = this.#known.get(key)?.layout ?? this.#create(request);
    if (!request.traced) this.#known.set(key, { layout, mounts: request.mounts });
    rmSync(attempt.path('layout'), { force: true });
    symlinkSync(layout.dir, attempt.path('layout'));
    return layout;
  }

  /** Removes the layouts that no attempt has, except recent ones whose trees are still there. */
  async sweep(): Promise<void> {
    const names = await readdir(this.#root);
    if (names.length > 0) this.#sweepLater();
    // A skeleton's hard links would keep an evicted tree's files on the disk.
    for (const [key, { mounts }] of [...this.#known])
      await Promise.all(mounts.map(({ source }) => lstat(source))).catch(() => this.#known.delete(key));
    // A layout that is no longer known gets no further attempts, so the links below cannot miss one.
    const kept = new Set([...this.#known.values()].map(({ layout }) => basename(layout.dir)));
    if (names.every((name) => kept.has(name))) return;
    const tasksDir = join(this.spoolDir, TASKS_DIR);
    for (const key of await readdir(tasksDir)) {
      const link = new AttemptDir(join(tasksDir, key)).path('layout');
      kept.add(basename(await readlink(link).catch(emptyIfMissing)));
    }
    for (const name of names) if (!kept.has(name)) await removeTree(join(this.#root, name));
  }

  #sweepLater(): void {
    this.#sweepTimer ??= setTimeout(() => {
      this.#sweepTimer = undefined;
      // What a failed sweep leaves is small, and the next one removes it.
      this.sweep().catch(noop);
    }, SWEEP_MS).unref();
  }

  #create(request: LayoutRequest): Layout {
    const dir = join(this.#root, randomUUID());
    const root = planFileSystem(placementsOf(request, dir), lookUp);
    const [{ traced }, steps] = [request, copySteps(root)];
    const files: Record<string, string> = {
      ...ownFiles(),
      ...(traced && tracedFiles(traced.account, traced.hostName)),
      ...layoutScripts({
        layoutDir: dir,
        root,
        secretDirs: this.secretDirs,
        needsGpuDriver: needsGpuDriver(request),
        copiesDir: traced?.copiesDir,
      }),
    };
    // The task's account comes first, so that its user and group ids have its name.
    for (const path of ACCOUNT_FILES) files[basename(path)] += accountsInImage(request, path);
    this.#sweepLater();
    mkdirSync(dir, { recursive: true });
    for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
    return { dir, temporaryDirs: temporaryDirsIn(root), copySteps: steps };
  }
}

function lookUp(source: string): TreeEntry | undefined {
  const stats = lstatSync(source, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) return { kind: 'link', target: readlinkSync(source) };
  return stats && { kind: stats.isDirectory() ? 'directory' : 'file' };
}

/** The lines of the image's own passwd or group. */
function accountsInImage({ mounts, traced }: LayoutRequest, path: string): string {
  const image = mounts.find((mount) => mount.path === '/');
  const file = image && fileInTree(image.source, path, lookUp);
  if (!file || lstatSync(file).size > MAX_ACCOUNT_FILE_BYTES) return '';
  const lines = readFileSync(file, 'utf8').split('\n');
  const ownName = traced?.account[path === '/etc/group' ? 'group' : 'user'] ?? TASK_USER;
  return lines.filter((line) => !line.startsWith(`${ownName}:`)).join('\n');
}

function temporaryDirsIn(planned: Planned): Layout['temporaryDirs'] {
  if (planned.kind === 'writable') return [{ path: planned.path, holdsMounts: planned.children.length > 0 }];
  return planned.kind === 'directory' ? planned.children.flatMap(temporaryDirsIn) : [];
}

function emptyIfMissing(error: unknown): string {
  if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return '';
  throw error;
}
