import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { mkdir, realpath, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AttemptKey, Launch } from '@intertie/core';
import type { Tag } from '../../config/schema.ts';
import { ifMissing, removeTree } from '../../staging/disk.ts';
import { AttemptDir } from './attempt-dir.ts';
import type { Inputs } from './inputs.ts';
import { INSIDE, type Sandbox } from './sandbox.ts';
import { commandScript, TASK_PATH, wrapperScript } from './scripts.ts';

export const TASKS_DIR = 'tasks';

/** The attempts' directories: making each ready to run, and removing it. */
export class Workspace {
  private constructor(
    private readonly root: string,
    private readonly tags: Record<string, Tag>,
    private readonly sandbox: Sandbox | undefined,
  ) {}

  static async open(
    siteDir: string,
    tags: Record<string, Tag>,
    sandbox: Sandbox | undefined,
  ): Promise<Workspace> {
    const root = join(siteDir, TASKS_DIR);
    await mkdir(root, { recursive: true, mode: 0o700 });
    // Wrappers are known again by their path, so it must not depend on how the site was named.
    return new Workspace(await realpath(root), tags, sandbox);
  }

  dirOf(key: AttemptKey): AttemptDir {
    return new AttemptDir(join(this.root, key));
  }

  keys(): AttemptKey[] {
    return readdirSync(this.root) as AttemptKey[];
  }

  async prepare(launch: Launch, inputs: Inputs, gpus: number[]): Promise<void> {
    const dir = this.dirOf(launch.key);
    const tags = launch.needs.tags.map((name) => this.#tag(name));
    await mkdir(dir.root);
    await Promise.all([mkdir(dir.path('work')), mkdir(dir.path('tmp'))]);

    let launcher = ['/bin/sh', dir.path('command')];
    if (this.sandbox) {
      const mounts = await inputs.mountIn(dir.path('work'));
      launcher = this.sandbox.launcher({ dir, mounts, gpus, tagPaths: tags.flatMap(({ paths }) => paths) });
    } else await inputs.placeIn(dir.path('work'));

    const { work, tmp } = this.sandbox ? INSIDE : { work: dir.path('work'), tmp: dir.path('tmp') };
    // A sandbox shows a task only its own GPUs, so there they count from zero.
    const visibleGpus = `CUDA_VISIBLE_DEVICES=${this.sandbox ? [...gpus.keys()] : gpus}`;
    const command = commandScript({
      workDir: work,
      siteEnv: [`PATH=${TASK_PATH}`, `HOME=${tmp}`, `TMPDIR=${tmp}`, 'LANG=C.UTF-8', visibleGpus],
      setup: tags.map(({ setup }) => setup).filter(Boolean),
      env: launch.env,
      words: launch.command,
    });
    await Promise.all([
      writeFile(dir.path('command'), command),
      writeFile(dir.path('wrapper'), wrapperScript(dir, launcher)),
      gpus.length > 0 && writeFile(dir.path('gpus'), gpus.join()),
    ]);
  }

  /** Renamed first, so that a late wrapper finds no directory rather than one without its claim. */
  async remove(key: AttemptKey): Promise<void> {
    const doomed = join(this.root, `removed-${randomUUID()}`);
    const moved = await rename(this.dirOf(key).root, doomed).then(() => true, ifMissing);
    if (moved) await removeTree(doomed);
  }

  #tag(name: string): Tag {
    const tag = Object.hasOwn(this.tags, name) ? this.tags[name] : undefined;
    if (!tag) throw new Error(`the site has no tag ${name}`);
    return tag;
  }
}
