import { mkdirSync, writeFileSync } from 'node:fs';
import {
  type AttemptKey,
  type Backend,
  type BatchDispatcher,
  type BatchEffect,
  type BatchEvent,
  bareOutcome,
  type Capacity,
  type Launch,
  type Submission,
  totalBytes,
  UpdateBatcher,
} from '@intertie/core';
import { DiskUsageReader } from '@intertie/files';
import type { Outcome } from '@intertie/protocol';
import type { Attempt } from '../attempt/attempt.ts';
import type { Attempts } from '../attempt/attempts.ts';
import { GuestDiskMonitor } from '../attempt/guest-disk-monitor.ts';
import type { BackendOptions } from '../backend/site-backend.ts';
import type { BatchSystem } from './batch-system.ts';
import { batchScript, nodeScripts, type ScriptFiles, SIGNALS } from './job-scripts.ts';
import type { Lister } from './lister.ts';
import type { Notifications } from './notifications.ts';
import { askSpool } from './spool-requests.ts';

const NOTIFICATION_POLL_MS = 200;

/** Runs each attempt as a job of a batch system. The dispatcher decides, and this only carries out its effects. */
export class BatchBackend implements Backend {
  readonly #tracked = new Map<AttemptKey, Attempt>();
  /** Effects that are still to be carried out. An answer that comes at once adds its own behind them. */
  readonly #effects: BatchEffect[] = [];
  readonly #disk: GuestDiskMonitor;
  readonly #diskUsage: DiskUsageReader;
  readonly #updates: UpdateBatcher;
  #isClosed = false;
  #wake: { atMs: number; timer: NodeJS.Timeout } | undefined;
  #pollTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly site: BackendOptions,
    private readonly dispatcher: BatchDispatcher,
    private readonly system: BatchSystem,
    private readonly lister: Lister,
    private readonly attempts: Attempts,
    private readonly notifications: Notifications,
  ) {
    this.#disk = new GuestDiskMonitor(site.spoolDir);
    this.#diskUsage = new DiskUsageReader(site.spoolDir);
    this.#updates = new UpdateBatcher(site.clock, (changes) => {
      if (!this.#isClosed) site.onUpdate({ changes, capacity: this.capacity() });
    });
  }

  capacity(): Capacity {
    return this.dispatcher.capacity(this.site.clock.now());
  }

  recover(live: Launch[], uncollected: AttemptKey[]): void {
    const strays = this.attempts.removeStrays([...live.map(({ key }) => key), ...uncollected]);
    this.#handle({ kind: 'recover', live, strays });
    this.#handle({ kind: 'listed', listings: this.lister.problem ? undefined : this.lister.latest });
    this.#pollSpool();
  }

  submit = (launch: Launch): void => this.#handle({ kind: 'submit', launch });
  reserve = (launch: Launch, startWithinMs: number): void =>
    this.#handle({ kind: 'reserve', launch, startWithinMs });
  commit = (key: AttemptKey): void => this.#handle({ kind: 'commit', key });
  withdraw = (key: AttemptKey): void => this.#handle({ kind: 'withdraw', key });
  stop = (key: AttemptKey): void => this.#handle({ kind: 'stop', key });
  forget = (key: AttemptKey): void => this.attempts.remove(key);

  /** The jobs go on, and the next daemon finds them. */
  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#wake?.timer);
    clearTimeout(this.#pollTimer);
    this.attempts.close();
  }

  #handle(event: BatchEvent): void {
    if (this.#isClosed) return;
    if (event.kind === 'wake') this.#wake = undefined;
    const isNested = this.#effects.length > 0;
    this.#logErrors(event.kind, () => {
      for (const effect of this.dispatcher.handle(event, this.site.clock.now())) this.#effects.push(effect);
    });
    if (isNested) return;
    for (const effect of this.#effects) this.#logErrors(effect.kind, () => this.#carryOut(effect));
    this.#effects.length = 0;
    this.#setWakeTimer();
  }

  /** An error with one job must not stop the others. */
  #logErrors(step: string, action: () => void): void {
    try {
      action();
    } catch (error) {
      this.site.log.error({ step, error: (error as Error).message }, 'a step of the back end failed');
    }
  }

  #setWakeTimer(): void {
    const { wakeAtMs } = this.dispatcher;
    if (wakeAtMs === undefined || wakeAtMs === this.#wake?.atMs) return;
    clearTimeout(this.#wake?.timer);
    // Newer Nodes warn of a negative delay on stderr, in the midst of the JSON log.
    const delayMs = Math.max(0, wakeAtMs - this.site.clock.now().monotonicMs);
    this.#wake = { atMs: wakeAtMs, timer: setTimeout(() => this.#handle({ kind: 'wake' }), delayMs) };
  }

  #carryOut(effect: BatchEffect): void {
    if (effect.kind === 'report') this.#updates.add(effect.change);
    else if (effect.kind === 'log') this.site.log[effect.level](effect.fields, effect.message);
    else if (effect.kind === 'list')
      void this.lister.list().then((listings) => this.#handle({ kind: 'listed', listings }));
    else if (effect.kind === 'cancel')
      void this.system
        .cancel(effect.ids, SIGNALS[effect.request])
        .then(() => this.#handle({ kind: 'cancelled' }));
    else if (effect.kind === 'track') this.#tracked.set(effect.launch.key, this.attempts.add(effect.launch));
    else if (effect.kind === 'remove') this.attempts.remove(effect.key);
    else {
      const attempt = this.#tracked.get(effect.key);
      if (attempt) this.#carryOutOn(attempt, effect);
    }
  }

  #carryOutOn(attempt: Attempt, effect: Extract<BatchEffect, { key: AttemptKey }>): void {
    const { key } = effect;
    const { launch, dir } = attempt;
    const onCollected = (outcome: Outcome): void => this.#handle({ kind: 'collected', key, outcome });
    if (effect.kind === 'ask-spool') this.#handle({ ...askSpool(attempt, effect.request), key });
    else if (effect.kind === 'prepare') void this.#prepare(attempt, effect.spansNodes);
    else if (effect.kind === 'submit') void this.#submit(attempt, effect.submission);
    else if (effect.kind === 'mark-stopped') dir.markStopped(effect.cause, effect.detail, 0);
    else if (effect.kind === 'collect')
      void attempt.collect(this.#afterDiskCheck(attempt, effect.ending)).then(onCollected);
    else if (effect.kind === 'abandon') onCollected(attempt.faultOutcome('bad-result', effect.error));
    else if (effect.kind === 'watch') {
      attempt.markRunning();
      this.#disk.add({
        dir,
        guest: launch.guest ? { inputBytes: totalBytes(launch.inputs) } : undefined,
        stop: (cause, detail) => this.#handle({ kind: 'kill', key, cause, detail }),
        mayBeRecovered: effect.isRecovered,
      });
    } else if (effect.kind === 'release') {
      this.#tracked.delete(key);
      this.#disk.forget(dir);
      attempt.end();
    }
  }

  async #prepare(attempt: Attempt, spansNodes: boolean): Promise<void> {
    const { launch, dir } = attempt;
    const { key } = launch;
    try {
      const files = (launcher: string): ScriptFiles =>
        nodeScripts(attempt, this.notifications.pathOf(key), this.system, launcher, spansNodes);
      if (!dir.has('go'))
        await attempt.prepare({ gpus: { listedBy: this.system.gpuList }, spansNodes, files });
      this.#handle({ kind: 'prepared', key });
    } catch (error) {
      const failure = attempt.phase === 'waiting' ? attempt.faultOutcome('setup-failed', error) : undefined;
      this.#handle({ kind: 'prepared', key, failure });
      // The half-copied inputs may be what fills the disk.
      if (failure && attempt.phase === 'ended') this.attempts.remove(key);
    }
  }

  async #submit(attempt: Attempt, submission: Submission): Promise<void> {
    const { launch, dir } = attempt;
    const { key } = launch;
    const { config, nameOf } = this.site;
    try {
      const owner = `${launch.owner}@${launch.guest ? nameOf(launch.supplier) : config.name}`;
      const script = batchScript(attempt, this.notifications.pathOf(key), submission.holdMs);
      if (launch.guest) mkdirSync(dir.root, { recursive: true });
      // Whatever happens next, this attempt is not submitted again after a restart.
      writeFileSync(dir.path('submitted'), '');
      const answer = await this.system.submit({ ...submission, owner, dir: dir.root, script });
      this.#handle({ kind: 'submitted', key, answer });
    } catch (error) {
      this.#handle({ kind: 'not-submitted', key, failure: attempt.faultOutcome('setup-failed', error) });
    }
  }

  /** A task that was cut short by a full disk ends for that reason. */
  async #afterDiskCheck({ dir }: Attempt, ending: Outcome): Promise<Outcome> {
    const stop = await this.#disk.finish(dir);
    return stop ? { ...bareOutcome(stop.cause, stop.detail), runtimeMs: ending.runtimeMs } : ending;
  }

  #pollSpool(): void {
    this.#pollTimer = setTimeout(async () => {
      void this.#watchDisk();
      try {
        const keys = this.#tracked.size > 0 ? await this.notifications.take(this.#tracked) : [];
        this.#handle({ kind: 'notified', keys });
      } catch (error) {
        this.site.log.error({ error: (error as Error).message }, 'the spool cannot be read');
      }
      if (!this.#isClosed) this.#pollSpool();
    }, NOTIFICATION_POLL_MS);
  }

  async #watchDisk(): Promise<void> {
    const space = this.#disk.hasGuests ? await this.#diskUsage.read() : undefined;
    if (space && !this.#isClosed) await this.#disk.check(space.usable);
  }
}
