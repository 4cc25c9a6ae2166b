import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, renameSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { AttemptKey, Launch } from '@intertie/core';
import { DeletionQueue, readChunkAt } from '@intertie/files';
import { attempt as tryCatch } from 'es-toolkit';
import { InputPlacer } from '../inputs/input-placer.ts';
import type { Runtime, RuntimeOptions } from '../runtime/runtime.ts';
import { RUNTIMES } from '../runtime/runtimes.ts';
import { AttemptDir, TASKS_DIR } from '../spool/attempt-dir.ts';
import { discardIfRebooted } from '../spool/reboot.ts';
import { isAttemptName } from '../spool/spool-owner.ts';
import { tracerProblem } from '../tracing/probe.ts';
import { Attempt } from './attempt.ts';
import { treeNamesOf } from './mounted-trees.ts';
import type { LogStream, TaskIo } from './task-io.ts';
import type { TaskRules } from './task-rules.ts';

const HALF_REMOVED = /^removed-[0-9a-f-]{36}$/;

export interface AttemptsOptions extends RuntimeOptions, TaskRules {
  isolation: keyof typeof RUNTIMES;
}

/** All the attempts in one spool. Every back end adds its attempts here, finds them after a restart, and removes them. */
export class Attempts {
  readonly #live = new Set<AttemptKey>();
  readonly #removeWhenEnded = new Set<AttemptKey>();
  readonly #deletions = new DeletionQueue((error) => this.#logRemovalError(error));
  readonly #closing = new AbortController();
  readonly closed = this.#closing.signal;
  readonly #inputs: InputPlacer;

  private constructor(
    private readonly io: TaskIo,
    private readonly root: string,
    readonly options: AttemptsOptions,
    readonly runtime: Runtime,
  ) {
    this.#inputs = new InputPlacer(root, io.blobStores.space, this.#deletions);
    // A task may still run that the core has forgotten, or has yet to name. One that cannot be read is held by `add`.
    for (const key of readdirSync(root).filter(isAttemptName) as AttemptKey[])
      tryCatch(() => io.trees.hold(key, this.dirOf(key).read('trees').split('\n').filter(Boolean)));
  }

  static async open(io: TaskIo, options: AttemptsOptions): Promise<Attempts> {
    const runtime = await RUNTIMES[options.isolation].open(options);
    const root = join(options.spoolDir, TASKS_DIR);
    await mkdir(root, { recursive: true, mode: 0o700 });
    await discardIfRebooted(root);
    // A running wrapper is recognised by its directory, so the path must not depend on symbolic links.
    return new Attempts(io, await realpath(root), options, runtime);
  }

  /** Begins to track a new attempt, or one that an earlier daemon may have started. */
  add(launch: Launch): Attempt {
    const { key } = launch;
    this.#live.add(key);
    this.io.trees.hold(key, treeNamesOf(launch, this.io));
    return new Attempt(launch, this.dirOf(key), this.runtime, this.options, this.io, {
      inputs: this.#inputs,
      closed: this.closed,
      keys: () => this.#keysOnDisk(),
      remove: () => this.remove(key),
      onEnded: () => {
        this.#live.delete(key);
        if (this.#removeWhenEnded.delete(key)) this.remove(key);
      },
    });
  }

  /** Whether traced tasks can run on this machine. If only the tracer is at fault, the log says why. */
  async canTrace(): Promise<boolean> {
    if (!this.runtime.isolates) return false;
    const problem = await tracerProblem();
    if (problem)
      this.io.log.info({ problem }, 'this machine cannot trace, so it takes no copies of Slurm jobs');
    return problem === undefined;
  }

  dirOf(key: AttemptKey): AttemptDir {
    return new AttemptDir(join(this.root, key));
  }

  readLog(key: AttemptKey, stream: LogStream, offset: number): Promise<Uint8Array> {
    return readChunkAt(this.dirOf(key).path(stream), offset);
  }

  /**
   * A crash can leave attempts on disk that the core has forgotten. This removes those that never started,
   * and returns those that may still run, which the back end must stop and then remove.
   */
  removeStrays(wanted: AttemptKey[]): AttemptKey[] {
    const kept = new Set(wanted);
    const mayRun: AttemptKey[] = [];
    for (const key of this.#keysOnDisk().filter((each) => !kept.has(each))) {
      try {
        if (this.dirOf(key).forbidStart()) this.remove(key);
        else mayRun.push(key);
      } catch {
        mayRun.push(key);
      }
    }
    return mayRun;
  }

  /** Removes an attempt's files in the background, now or as soon as it has ended. */
  remove(key: AttemptKey): void {
    if (this.#live.has(key)) this.#removeWhenEnded.add(key);
    else this.#removeFiles(key);
  }

  /** Stops feeding the stdin of interactive tasks. Tasks go on, and the next daemon finds them. */
  close(): void {
    this.#closing.abort();
  }

  #removeFiles(key: AttemptKey): void {
    const dir = this.dirOf(key);
    const resultsDir = this.io.blobStores.spool(key).dir;
    this.#inputs.release(dir);
    this.io.trees.release(key);
    // The directory is renamed first, so that a late wrapper finds no directory rather than one without its claim.
    const renamed = join(this.root, `removed-${randomUUID()}`);
    try {
      if (existsSync(resultsDir)) this.#deletions.add(resultsDir);
      if (!existsSync(dir.root)) return;
      renameSync(dir.root, renamed);
      this.#deletions.add(renamed);
    } catch (error) {
      this.#logRemovalError(error as Error);
    }
  }

  /** Every attempt that has a directory or stored results. */
  #keysOnDisk(): AttemptKey[] {
    const names = new Set([...(readdirSync(this.root) as AttemptKey[]), ...this.io.blobStores.spooledKeys()]);
    return [...names].filter((name) => isAttemptName(name) || HALF_REMOVED.test(name));
  }

  #logRemovalError({ message }: Error): void {
    this.io.log.error({ error: message }, "a task's files could not be removed");
  }
}
