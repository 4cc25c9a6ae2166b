import { mkdirSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { flushFileSystem, quoted, removeTree } from '@intertie/common';
import { type AttemptKey, bareOutcome, isFromPartner, type Launch, SHORTAGES } from '@intertie/core';
import { type BlobStore, type FileOwner, NoRoomError } from '@intertie/files';
import type { Cause, FileSet, Outcome } from '@intertie/protocol';
import type { InputPlacer } from '../inputs/input-placer.ts';
import { Inputs } from '../inputs/inputs.ts';
import type { Gpus, Runtime, RuntimeOptions, TaskView, ViewRequest } from '../runtime/runtime.ts';
import { commandScript } from '../scripts/command.ts';
import { type AttemptDir, type AttemptFile, SYSTEMS_DIR } from '../spool/attempt-dir.ts';
import { isAttemptName } from '../spool/spool-owner.ts';
import { identityCheck, LOCAL_CACHE_DIR } from '../system/identity-probe.ts';
import type { GivenTree } from '../tracing/given-files.ts';
import { prepareTracer } from '../tracing/tracer-script.ts';
import { prepareTrees, unbuiltTreesOf } from './mounted-trees.ts';
import { collectResults } from './results.ts';
import { pumpStdin } from './stdin-pump.ts';
import type { TaskIo } from './task-io.ts';
import { type TaskRules, tagsOf } from './task-rules.ts';
import { placeWritableTrees, withGivenTrees } from './traced-copy.ts';

/** An attempt goes through these phases in order. If it never starts, it goes from `waiting` straight to `ended`. */
type Phase = 'waiting' | 'running' | 'collecting' | 'ended';

/** What the back end adds to an attempt's directory. */
interface Preparation {
  gpus: Gpus;
  spansNodes?: boolean;
  /** The wrapper and any other files, which are written in this order. `launcher` is the line of shell that starts the task. */
  files(launcher: string): Partial<Record<AttemptFile, string>>;
}

/** What an attempt needs of the spool that it shares with others. `Attempts` provides it. */
interface Spool {
  inputs: InputPlacer;
  closed: AbortSignal;
  /** The keys of all attempts that take room in the spool. */
  keys(): AttemptKey[];
  remove(): void;
  onEnded(): void;
}

/** The life cycle of one attempt, which is the same on every back end. A back end only gets its wrapper run. */
export class Attempt {
  #phase: Phase = 'waiting';

  constructor(
    readonly launch: Launch,
    readonly dir: AttemptDir,
    readonly runtime: Runtime,
    private readonly rules: TaskRules & Pick<RuntimeOptions, 'supervisor' | 'spoolDir'>,
    private readonly io: TaskIo,
    private readonly spool: Spool,
  ) {}

  /** Makes the directory, with the inputs and the scripts. It is safe to repeat until the task has started. */
  async prepare(preparation: Preparation): Promise<void> {
    try {
      await this.#prepare(preparation);
    } finally {
      // The attempt was given up meanwhile, and the steps above may have made its directory again.
      if (this.#phase === 'ended') this.spool.remove();
    }
  }

  /**
   * Takes the claim, so that the wrapper cannot. True if the task had not started: it never will, and the attempt
   * has ended. Throws if the spool cannot say just now.
   */
  forbidStart(): boolean {
    if (!this.dir.forbidStart()) return false;
    if (this.launch.atMostOnce) this.dir.syncClaim();
    this.end();
    return true;
  }

  unbuiltTrees(): FileSet[] {
    return unbuiltTreesOf(this.launch, this.io);
  }

  /** Call once the wrapper runs. From then on an interactive task is fed its stdin. */
  markRunning(): void {
    this.#phase = 'running';
    const isWanted = (): boolean => this.#phase === 'running' && !this.spool.closed.aborted;
    if (this.launch.interactive)
      void pumpStdin(this.io, this.launch, this.dir, this.rules.diskBytes, isWanted);
  }

  /** Stores the logs and outputs of a task that has no process left, and ends the attempt. It never rejects. */
  async collect(ending: Outcome | Promise<Outcome>): Promise<Outcome> {
    const { launch, dir, runtime } = this;
    const { self, blobStores } = this.io;
    this.#phase = 'collecting';
    try {
      const store = launch.guest
        ? blobStores.spool(launch.key, launch.atMostOnce)
        : blobStores.results(self, launch.key);
      const task = { launch, dir, runtime, ending: await ending, inputs: await this.#inputs() };
      const collect = (trees?: GivenTree[]): Promise<Outcome> =>
        collectResults({ ...task, trees }, this.rules.diskBytes, store);
      return await (launch.traced ? withGivenTrees('collect', launch, this.#blobStore, collect) : collect());
    } catch (error) {
      return this.faultOutcome('bad-result', error);
    } finally {
      this.end();
    }
  }

  /** Ends an attempt that has nothing to collect: its wrapper was never handed over, or its records are unreadable. */
  end(): void {
    if (this.#phase === 'ended') return;
    this.#phase = 'ended';
    this.spool.onEnded();
  }

  /** Logs a fault of the site's own, and returns the outcome that the task's owner is given for it. */
  faultOutcome(cause: Cause, error: unknown): Outcome {
    if (error instanceof NoRoomError) return this.#outcomeWithoutRoom(cause, error.message);
    const { code, message } = error as NodeJS.ErrnoException;
    this.io.log.error({ attempt: this.launch.key, cause, error: message }, 'this site failed a task');
    // A system error's message names the site's paths, which the task's owner should not learn.
    return bareOutcome(cause, code ? `the site's file system answered ${code}` : message);
  }

  async #prepare({ gpus, spansNodes = false, files }: Preparation): Promise<void> {
    const { launch, dir, runtime, rules } = this;
    const isBatchJob = rules.supervisor === 'batch-system';
    const tags = tagsOf(launch, rules);
    // These calls are synchronous, because a step this small costs several times more on another thread.
    if (!mkdirSync(dir.path('work'), { recursive: true })) {
      await removeTree(dir.path('work'));
      mkdirSync(dir.path('work'));
    }
    mkdirSync(dir.path('tmp'), { recursive: true });

    const mayOverlay = await this.spool.inputs.place(await this.#inputs(), dir, {
      whose: this.#fileOwner,
      // Nodes that each had an overlay would not see each other's files.
      overlayProbe: spansNodes ? undefined : runtime.overlayProbe,
      runsElsewhere: isBatchJob,
    });
    const readOnlyPaths = tags.flatMap(({ paths }) => paths);
    const mounts = await prepareTrees(launch, dir, this.io, this.#fileOwner);
    const request = { launch, dir, gpus, readOnlyPaths, mounts, spansNodes, mayOverlay };
    const view = launch.traced
      ? await withGivenTrees('prepare', launch, this.#blobStore, (trees) =>
          this.#prepareTraced(request, trees),
        )
      : runtime.viewOf(request);
    const command = commandScript({
      ...view,
      launch,
      spansNodes,
      workDir: runtime.workDirOf(dir),
      setup: [...(rules.setup ?? []), ...tags.map((tag) => tag.setup)],
      rankLauncher: tags.find((tag) => tag.launcher)?.launcher,
      hasOwnTimer: isBatchJob,
      endsWithCommand: launch.traced !== undefined,
    });
    writeFileSync(dir.path('command'), command);
    if (launch.interactive) writeFileSync(dir.path('stdin'), '');
    const launcher = `${this.#systemCheck()}${view.launcher}`;
    // The command script writes to descriptor 3 once the runtime and the tags are set up.
    // A batch system's spool is a network file system, on which a write may take long.
    for (const [name, text] of Object.entries(files(`${launcher} 3>>${quoted(dir.path('ready'))}`)))
      if (isBatchJob) await writeFile(dir.path(name as AttemptFile), text);
      else writeFileSync(dir.path(name as AttemptFile), text);
  }

  /** The words that go before the launcher of a task that needs a certain system or CPU. */
  #systemCheck(): string {
    const { launch, dir, rules } = this;
    if ((launch.needs.system ?? launch.needs.cpuModel) === undefined) return '';
    const cacheDir = rules.supervisor === 'runner' ? LOCAL_CACHE_DIR : join(rules.spoolDir, SYSTEMS_DIR);
    writeFileSync(dir.path('check-system'), identityCheck(launch.needs, cacheDir, dir.path('system')));
    return `/bin/sh ${quoted(dir.path('check-system'))} `;
  }

  async #prepareTraced(request: ViewRequest, trees: GivenTree[]): Promise<TaskView> {
    const { dir } = this;
    const view = this.runtime.viewOf({ ...request, tracer: await prepareTracer(dir, trees) });
    const admit = this.io.blobStores.space.forCopies(this.#fileOwner);
    await placeWritableTrees(dir, view.copySteps ?? [], trees, { blobStore: this.#blobStore, admit });
    // A batch job may start after a power cut here.
    if (this.rules.supervisor === 'batch-system') await flushFileSystem(dir.root);
    return view;
  }

  get #blobStore(): BlobStore {
    return this.io.blobStores.inputs(this.launch.supplier);
  }

  get #fileOwner(): FileOwner {
    return isFromPartner(this.launch) ? 'guests' : 'own';
  }

  /** A guest is to blame for a full disk only if no other guest takes room. */
  #outcomeWithoutRoom(cause: Cause, detail: string): Outcome {
    const { launch } = this;
    if (!isFromPartner(launch)) return bareOutcome(cause, detail);
    const isOtherGuest = (key: AttemptKey): boolean =>
      key !== launch.key && isAttemptName(key) && !key.startsWith(this.io.self);
    if (!this.spool.keys().some(isOtherGuest)) return bareOutcome('disk-limit', detail);
    // An eviction counts as a start, after which an at-most-once task would not be tried again.
    return launch.atMostOnce ? bareOutcome(cause, detail) : bareOutcome('evicted', SHORTAGES.disk);
  }

  #inputs(): Promise<Inputs> {
    return Inputs.of(this.launch, this.#blobStore, this.io.manifests);
  }
}
