import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { entryOf, quoted, removeTree } from '@intertie/common';
import { type AttemptKey, bareOutcome, isFromPartner, type Launch, perRank, SHORTAGES } from '@intertie/core';
import { DeletionQueue, NoRoomError, readPiece } from '@intertie/files';
import { featureOfTag, type Outcome } from '@intertie/protocol';
import type { Tag } from '../backend/config.ts';
import type { LogStream, Surroundings } from '../backend/site-backend.ts';
import { sizesOf } from '../inputs/copy-entries.ts';
import { DEFAULT_UMASK, Inputs } from '../inputs/inputs.ts';
import { chooseOverlay, finishInputs, hasOverlay, writeFinishingScript } from '../inputs/large-inputs.ts';
import { SharedTrees } from '../inputs/shared-trees.ts';
import { INSIDE, type Sandbox } from '../runtime/bubblewrap.ts';
import { commandScript, TASK_PATH } from '../scripts/command.ts';
import { threadVariables } from '../scripts/threads.ts';
import { AttemptDir } from '../spool/attempt-dir.ts';
import { discardIfRebooted } from '../spool/reboot.ts';
import { isAttemptName } from '../spool/spool-owner.ts';
import { gatherResults } from './results.ts';
import { pumpStdin } from './stdin-pump.ts';

export const TASKS_DIR = 'tasks';
const HALF_REMOVED = /^removed-[0-9a-f-]{36}$/;

export interface Rules {
  tags: Record<string, Tag>;
  diskBytes: number;
  /** Run in every task, before the tags' own lines. */
  setup?: string[];
  /** Set where tasks could read the site's key: the one user whose tasks may run. */
  soleUser?: string;
}

export interface Layout {
  /** Shell for bubblewrap's options that show the task its GPUs, and what CUDA_VISIBLE_DEVICES is without a sandbox. */
  gpus: { options: string; unconfined?: string };
  spansNodes?: boolean;
  /**
   * No runner watches it, so its own script sends SIGTERM at the time limit. It may start after a power cut
   * here, and its wrapper must run `FINISH_INPUTS`.
   */
  isBatchJob?: boolean;
}

/** The attempts' directories, alike on every back end: making each ready to run, harvesting it and removing it. */
export class Workspace {
  readonly #deletions = new DeletionQueue((error) => this.#removalFailed(error));
  readonly #trees: SharedTrees;
  /** On this machine. */
  #overlaysWork = false;

  private constructor(
    private readonly site: Surroundings,
    private readonly root: string,
    private readonly rules: Rules,
    private readonly sandbox: Sandbox | undefined,
  ) {
    this.#trees = new SharedTrees(root, this.#deletions);
    site.blobStores.space.addReclaimer(() => {
      this.#trees.removeIdle();
      return this.#deletions.emptyNow();
    });
  }

  static async open(
    site: Surroundings,
    spoolDir: string,
    rules: Rules,
    sandbox: Sandbox | undefined,
  ): Promise<Workspace> {
    const root = join(spoolDir, TASKS_DIR);
    await mkdir(root, { recursive: true, mode: 0o700 });
    await discardIfRebooted(root);
    // Wrappers are known again by their path, so it must not depend on how the site was named.
    return new Workspace(site, await realpath(root), rules, sandbox);
  }

  dirOf(key: AttemptKey): AttemptDir {
    return new AttemptDir(join(this.root, key));
  }

  /** Of all that have left anything. */
  keys(): Set<AttemptKey> {
    const names = [...(readdirSync(this.root) as AttemptKey[]), ...this.site.blobStores.spooledKeys()];
    return new Set(names.filter((name) => isAttemptName(name) || HALF_REMOVED.test(name)));
  }

  /** Lays out all but the wrapper, and returns the line of shell that starts the task. Safe to repeat until it has. */
  async prepare(launch: Launch, { gpus, spansNodes = false, isBatchJob = false }: Layout): Promise<string> {
    const { soleUser } = this.rules;
    if (soleUser !== undefined && (launch.guest || launch.owner !== soleUser))
      throw new Error('the site has no sandbox. Its administrator must install bubblewrap');
    const dir = this.dirOf(launch.key);
    const tags = launch.needs.tags.filter((name) => !featureOfTag(name)).map((name) => this.#tag(name));
    // A step this small costs several times more on another thread than on this one.
    if (!mkdirSync(dir.path('work'), { recursive: true })) {
      await removeTree(dir.path('work'));
      mkdirSync(dir.path('work'));
    }
    mkdirSync(dir.path('tmp'), { recursive: true });

    const mayOverlay = await this.#placeInputs(launch, spansNodes, isBatchJob);

    const tagPaths = tags.flatMap(({ paths }) => paths);
    const launcher =
      this.sandbox?.launcher(
        { dir, mayOverlay, tagPaths, spansNodes, isGuest: launch.guest },
        gpus.options,
      ) ?? quoted('/bin/sh', dir.path('command'));
    const { work, tmp } = this.sandbox ? INSIDE : { work: dir.path('work'), tmp: dir.path('tmp') };
    // A sandbox shows a task only its own GPUs, so there they count from zero.
    const visibleGpus =
      this.sandbox && !spansNodes ? [...Array(launch.needs.gpus).keys()].join() : gpus.unconfined;
    const user = (!this.sandbox && process.env.USER) || INSIDE.user;
    const rankLauncher = tags.find((tag) => tag.launcher)?.launcher;
    const command = commandScript({
      scope: this.sandbox ? { kind: 'sandbox' } : { kind: 'unconfined', attemptDir: dir.root },
      workDir: work,
      tmpDir: tmp,
      ownTimer: isBatchJob ? { limitMs: launch.timeLimitMs } : undefined,
      siteEnv: [
        ...[`PATH=${TASK_PATH}`, `HOME=${tmp}`, `TMPDIR=${tmp}`, 'LANG=C.UTF-8'],
        ...[`USER=${user}`, `LOGNAME=${user}`],
        ...threadVariables(perRank(launch.needs).cpus),
        ...(visibleGpus === undefined ? [] : [`CUDA_VISIBLE_DEVICES=${visibleGpus}`]),
        ...(rankLauncher ? [`INTERTIE_LAUNCHER=${rankLauncher}`] : []),
      ],
      setup: [
        `umask ${(launch.umask ?? DEFAULT_UMASK).toString(8)}`,
        ...(this.rules.setup ?? []),
        ...tags.map(({ setup }) => setup).filter(Boolean),
      ],
      env: launch.env,
      words: launch.command,
      ranks: spansNodes ? undefined : (launch.needs.ranks ?? 1),
      rankLauncher,
    });
    writeFileSync(dir.path('command'), command);
    if (launch.interactive) writeFileSync(dir.path('stdin'), '');
    // The command script marks descriptor 3 once the sandbox and the tags are set up.
    return `${launcher} 3>>${quoted(dir.path('ready'))}`;
  }

  /** Keeps an interactive task's stdin coming, for as long as `isWanted`. */
  feed(launch: Launch, isWanted: () => boolean): void {
    if (launch.interactive)
      void pumpStdin(this.site, launch, this.dirOf(launch.key), this.rules.diskBytes, isWanted);
  }

  readLog(key: AttemptKey, stream: LogStream, offset: number): Promise<Uint8Array> {
    return readPiece(this.dirOf(key).path(stream), offset);
  }

  /** Shelves the logs and outputs of a task that has ended. Safe to repeat. */
  async harvest(launch: Launch, ending: Outcome): Promise<Outcome> {
    const { self, blobStores } = this.site;
    try {
      const inputs = await this.#inputsOf(launch);
      const finished = {
        launch,
        ending,
        dir: this.dirOf(launch.key),
        taskDir: this.sandbox ? INSIDE.work : this.dirOf(launch.key).path('work'),
        inputs,
        maxBytes: this.rules.diskBytes,
      };
      return await gatherResults(
        finished,
        launch.guest ? blobStores.spool(launch.key, launch.atMostOnce) : blobStores.results(self, launch.key),
      );
    } catch (error) {
      return this.failure(launch, 'bad-result', error);
    }
  }

  /** Logs a fault of this site's own, and returns it as the task's outcome. */
  failure(launch: Launch, cause: Outcome['cause'], error: unknown): Outcome {
    if (error instanceof NoRoomError) return this.#withoutRoom(launch, cause, error);
    const { key } = launch;
    const { code, message } = error as NodeJS.ErrnoException;
    this.site.log.error({ attempt: key, cause, error: message }, 'this site failed a task');
    // A system error's message names our paths, which are no business of the task's owner.
    return bareOutcome(cause, code ? `the site's file system answered ${code}` : message);
  }

  /** In the background. */
  remove(key: AttemptKey): void {
    const [{ root }, spool] = [this.dirOf(key), this.site.blobStores.spool(key).dir];
    this.#trees.release(this.dirOf(key));
    // Renamed first, so that a late wrapper finds no directory rather than one without its claim.
    const doomed = join(this.root, `removed-${randomUUID()}`);
    try {
      if (existsSync(spool)) this.#deletions.add(spool);
      if (!existsSync(root)) return;
      renameSync(root, doomed);
      this.#deletions.add(doomed);
    } catch (error) {
      this.#removalFailed(error as Error);
    }
  }

  /** A guest is to blame only if no other guest takes room. One that may not run twice is not evicted unstarted. */
  #withoutRoom(launch: Launch, cause: Outcome['cause'], { message }: NoRoomError): Outcome {
    if (!isFromPartner(launch)) return bareOutcome(cause, message);
    const isOthers = (key: AttemptKey): boolean =>
      key !== launch.key && isAttemptName(key) && !key.startsWith(this.site.self);
    if (![...this.keys()].some(isOthers)) return bareOutcome('disk-limit', message);
    return launch.atMostOnce ? bareOutcome(cause, message) : bareOutcome('evicted', SHORTAGES.disk);
  }

  /** Returns whether the task may get an overlay. */
  async #placeInputs(launch: Launch, spansNodes: boolean, isBatchJob: boolean): Promise<boolean> {
    const [dir, inputs] = [this.dirOf(launch.key), await this.#inputsOf(launch)];
    const admit = this.site.blobStores.space.forCopies(isFromPartner(launch) ? 'guests' : 'own');
    const { tree, inTree, hasLargeCopies } = await inputs.place(dir, this.#trees, {
      durable: isBatchJob,
      admit,
    });
    // Nodes that each had an overlay would not see each other's files.
    const mayOverlay = tree !== undefined && this.sandbox !== undefined && !spansNodes;
    if (mayOverlay && this.#overlaysWork && !hasLargeCopies) chooseOverlay(dir, tree);
    else if (tree !== undefined || hasLargeCopies) {
      writeFinishingScript(dir, tree, mayOverlay);
      if (isBatchJob) return mayOverlay;
      await admit(sizesOf(inTree), (mustClone) => finishInputs(dir, mustClone));
      this.#overlaysWork ||= hasOverlay(dir);
    }
    return mayOverlay;
  }

  #removalFailed({ message }: Error): void {
    this.site.log.error({ error: message }, "a task's files could not be removed");
  }

  #inputsOf(launch: Launch): Promise<Inputs> {
    return Inputs.of(launch, this.site.blobStores.inputs(launch.supplier), this.site.manifests);
  }

  #tag(name: string): Tag {
    const tag = entryOf(this.rules.tags, name);
    if (!tag) throw new Error(`the site has no tag ${name}`);
    return tag;
  }
}
