import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { UserError } from '@intertie/common';
import { type AttemptKey, DesktopPolicy, type DesktopRules } from '@intertie/core';
import type { FileServer } from '@intertie/files';
import {
  advertisedFeatures,
  codecs,
  type FromWorker,
  ifUnknownKind,
  type PoolRules,
  type PoolTask,
  type ToWorker,
} from '@intertie/protocol';
import type { MessageChannel } from '../../backend/workers.ts';
import { SystemMonitor } from '../../system/system-monitor.ts';
import { HANDSHAKE_TIMEOUT_MS } from '../config.ts';
import { loadSampler } from './machine.ts';
import { openWorkerExecution, type WorkerExecution, type WorkerSetup } from './worker-execution.ts';

const AVAILABILITY_CHECK_MS = 1_000;
/** How long a stopping worker waits for the gateway to take back its tasks and their logs. */
const HAND_BACK = { polls: 100, everyMs: 50 };

/** A suspension, unlike a refusal, can be lifted, so the worker should go on dialling. */
export class WorkerSuspendedError extends Error {}

/** The worker's end of the pool protocol. It runs its gateway's tasks, and pauses while the machine's owner needs it. */
export class PoolWorker {
  readonly #policy: DesktopPolicy;
  readonly #sampleLoad = loadSampler();
  readonly #timer = setInterval(() => this.#updateAvailability(), AVAILABILITY_CHECK_MS);
  readonly #system = new SystemMonitor(() => this.#updateAvailability());
  #channel: MessageChannel | undefined;
  #execution: WorkerExecution | undefined;
  /** The orders that have come since the welcome. They are held until the gateway's `synced` says that those are all. */
  #heldOrders: { tasks: PoolTask[]; stops: AttemptKey[] } | undefined;
  #sentAvailability: FromWorker | undefined;
  #isStopping = false;
  #wasRefused = false;

  constructor(
    private readonly setup: WorkerSetup,
    desktopRules: DesktopRules,
  ) {
    this.#policy = new DesktopPolicy(desktopRules);
  }

  /** The file server is undefined until the gateway's first `welcome`. */
  get files(): FileServer | undefined {
    return this.#execution?.files;
  }

  /** Obeys the gateway until the channel fails, and then rejects. A `UserError` means that it refused this worker for good. */
  async serve(channel: MessageChannel, onWelcome: () => void): Promise<never> {
    const { hardware, sandboxed } = this.setup;
    channel.send(codecs.fromWorker, { kind: 'hello', node: hardware, sandboxed });
    const answer = await channel.read(codecs.toWorker, HANDSHAKE_TIMEOUT_MS);
    if (answer.kind === 'refused') throw this.#onRefused(answer.reason);
    if (answer.kind === 'suspended') throw new WorkerSuspendedError(answer.reason);
    if (answer.kind !== 'welcome') throw new Error('the gateway did not begin with a welcome');
    const execution = await this.#executionUnder(answer);
    this.#channel = channel;
    this.#heldOrders = { tasks: [], stops: [] };
    this.#sentAvailability = undefined;
    onWelcome();
    for (;;) {
      const message = await channel.read(codecs.toWorker).catch(ifUnknownKind);
      if (message?.kind === 'refused') throw this.#onRefused(message.reason);
      if (message) this.#obey(execution, message);
    }
  }

  /** The worker hands its tasks back first, so that the gateway need not wait for their lease to end. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    this.#updateAvailability();
    const isHandingBack = (): unknown =>
      (this.#wasRefused || this.#channel?.isOpen) && this.#execution?.tasks.size;
    for (let poll = 0; poll < HAND_BACK.polls && isHandingBack(); poll++) await sleep(HAND_BACK.everyMs);
    clearInterval(this.#timer);
    this.#system.close();
    this.#execution?.close();
    this.#channel?.abort('stopping');
  }

  /** Nobody will collect the results of a refused worker, so its tasks are ended and removed. */
  #onRefused(reason: string): UserError {
    this.#wasRefused = true;
    this.#execution?.tasks.sync([]);
    return new UserError(`The gateway refused this worker: ${reason}.`);
  }

  /** If the gateway has restarted with other rules, the tasks that run under the old ones are evicted. */
  async #executionUnder(rules: PoolRules): Promise<WorkerExecution> {
    if (this.#execution && isDeepStrictEqual(this.#execution.rules, rules)) return this.#execution;
    this.#execution?.close();
    this.#execution = await openWorkerExecution(this.setup, rules, (report) => this.#send(report));
    return this.#execution;
  }

  #obey({ tasks }: WorkerExecution, message: ToWorker): void {
    const held = this.#heldOrders;
    if (message.kind === 'run' && held) held.tasks.push(message);
    else if (message.kind === 'run') tasks.run(message);
    else if (message.kind === 'stop' && held) held.stops.push(message.key);
    else if (message.kind === 'stop') tasks.stop(message.key);
    else if (message.kind === 'release') tasks.release(message.key);
    else if (message.kind === 'synced' && held) {
      this.#heldOrders = undefined;
      this.#updateAvailability();
      tasks.sync(held.tasks);
      for (const key of held.stops) tasks.stop(key);
    }
  }

  #updateAvailability(): void {
    const ownersReason = this.#policy.reasonToPause(this.#sampleLoad());
    const reasonToEvict = this.#isStopping ? 'it is being stopped' : ownersReason;
    if (!this.#execution) return;
    const { rules, storage, tasks } = this.#execution;
    // A full disk keeps new tasks away, but is no reason to evict those that run.
    const paused = reasonToEvict ?? (storage.isFull ? 'its disk is full' : undefined);
    const tags = rules.tags.filter(({ paths }) => paths.every(existsSync)).map(({ name }) => name);
    const features = advertisedFeatures({
      isSandboxed: this.setup.sandboxed,
      traces: this.#execution.traces,
    });
    const availability = { kind: 'availability' as const, paused, tags, features, ...this.#system.identity };
    if (!this.#heldOrders && !isDeepStrictEqual(availability, this.#sentAvailability)) {
      this.#sentAvailability = availability;
      this.setup.log.info({ tags }, paused ? `paused, since ${paused}` : 'taking tasks');
      // The availability is sent before the evictions, or the gateway would fill the CPUs that they free.
      this.#send(availability);
    }
    tasks.pause(reasonToEvict);
  }

  #send(message: FromWorker): void {
    if (message.kind === 'ended') this.#system.onEnded(message.outcome);
    if (this.#channel?.isOpen) this.#channel.send(codecs.fromWorker, message);
  }
}
