import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '@intertie/common';
import { DesktopPolicy, type DesktopRules } from '@intertie/core';
import {
  codecs,
  FEATURES,
  type FromWorker,
  ifUnknownKind,
  type PoolRules,
  type PoolTask,
  PROTOCOLS,
  type ToWorker,
} from '@intertie/protocol';
import { Backoff } from '../network/backoff.ts';
import { Channel } from '../network/channel.ts';
import { connect, DIAL_TIMEOUT_MS, describeFailure } from '../network/dialling.ts';
import { serveFiles } from '../network/file-server.ts';
import type { Enrolment } from './enrolment.ts';
import { machineReader } from './readings.ts';
import { openWorkshop, type Premises, type Workshop } from './workshop.ts';

const LONGEST_REDIAL_MS = 5_000;
const WATCH_MS = 1_000;
/** How long a stopping worker waits for the gateway to take back its tasks and their logs. */
const FAREWELL = { polls: 100, everyMs: 50 };

/** Unlike a refusal it passes, so the worker goes on dialling. */
class SuspendedError extends Error {}

/** One machine of a pool: it keeps a stream to its gateway, and gives way to its owner. */
export class Worker {
  readonly #ownerFirst: DesktopPolicy;
  readonly #readMachine = machineReader();
  #channel: Channel | undefined;
  #workshop: (Workshop & { rules: string }) | undefined;
  /** The orders that have come since the welcome. They are held until the gateway says that those are all. */
  #sync: { tasks: PoolTask[]; stops: PoolTask['key'][] } | undefined;
  #toldAvailability = '';
  #stopping = false;
  #refused = false;

  constructor(
    private readonly premises: Omit<Premises, 'gateway' | 'tell'>,
    private readonly enrolment: Enrolment,
    rules: DesktopRules,
  ) {
    this.#ownerFirst = new DesktopPolicy(rules);
  }

  /** Redials without end. It rejects only if the gateway refuses this worker for a reason that time will not mend. */
  async run(): Promise<void> {
    const { node, log } = this.premises;
    await serveFiles(node, () => this.#workshop?.files);
    const watcher = setInterval(() => this.#reviewAvailability(), WATCH_MS);
    const backoff = new Backoff(LONGEST_REDIAL_MS);
    let lastFailure = '';
    try {
      while (!this.#stopping) {
        await this.#attend(() => {
          backoff.reset();
          lastFailure = '';
        }).catch((error) => {
          if (error instanceof UserError) throw error;
          const failure = describeFailure(error);
          const what = error instanceof SuspendedError ? 'this worker is suspended' : 'the gateway is away';
          if (failure !== lastFailure && !this.#stopping) log.warn({ error: failure }, what);
          lastFailure = failure;
        });
        await backoff.pause();
      }
    } finally {
      clearInterval(watcher);
    }
  }

  /** Hands its tasks back, so that they need not wait for the lease. */
  async stop(): Promise<void> {
    this.#stopping = true;
    this.#reviewAvailability();
    const isEmptying = (): unknown => (this.#refused || this.#channel?.isOpen) && this.#workshop?.tasks.size;
    for (let poll = 0; poll < FAREWELL.polls && isEmptying(); poll++) await sleep(FAREWELL.everyMs);
    this.#workshop?.close();
    this.#channel?.abort('stopping');
  }

  async #attend(onWelcome: () => void): Promise<void> {
    const { node, hardware, sandboxed, log } = this.premises;
    const { gateway, addresses, siteName } = this.enrolment;
    const connection = await connect(node, gateway, addresses);
    try {
      const channel = new Channel(
        await connection.newStream(PROTOCOLS.pool, { signal: AbortSignal.timeout(DIAL_TIMEOUT_MS) }),
      );
      channel.send(codecs.fromWorker, { kind: 'hello', node: hardware, sandboxed });
      const answer = await channel.read(codecs.toWorker, DIAL_TIMEOUT_MS);
      if (answer.kind === 'refused') throw this.#refusal(answer.reason);
      if (answer.kind === 'suspended') throw new SuspendedError(answer.reason);
      if (answer.kind !== 'welcome') throw new Error('the gateway did not begin with a welcome');
      const workshop = await this.#workshopFor(answer);
      this.#channel = channel;
      this.#sync = { tasks: [], stops: [] };
      this.#toldAvailability = '';
      log.info({ site: siteName }, 'worker ready');
      onWelcome();
      for (;;) {
        const message = await channel.read(codecs.toWorker).catch(ifUnknownKind);
        if (message?.kind === 'refused') throw this.#refusal(message.reason);
        if (message) this.#obey(workshop, message);
      }
    } finally {
      connection.abort(new Error('over'));
    }
  }

  /** Nobody will collect its tasks, so they are ended and removed. */
  #refusal(reason: string): UserError {
    this.#refused = true;
    this.#workshop?.tasks.sync([]);
    return new UserError(`The gateway refused this worker: ${reason}.`);
  }

  /** A gateway that restarts with other rules gets a new workshop, and the old one's tasks are evicted. */
  async #workshopFor(rules: PoolRules): Promise<Workshop> {
    if (this.#workshop?.rules === JSON.stringify(rules)) return this.#workshop;
    this.#workshop?.close();
    const premises = {
      ...this.premises,
      gateway: this.enrolment.gateway,
      tell: (message: FromWorker) => this.#tell(message),
    };
    this.#workshop = { ...(await openWorkshop(premises, rules)), rules: JSON.stringify(rules) };
    return this.#workshop;
  }

  #obey({ tasks }: Workshop, message: ToWorker): void {
    const sync = this.#sync;
    if (message.kind === 'run') {
      if (sync) sync.tasks.push(message);
      else tasks.run(message);
    } else if (message.kind === 'stop') {
      if (sync) sync.stops.push(message.key);
      else tasks.stop(message.key);
    } else if (message.kind === 'release') tasks.release(message.key);
    else if (message.kind === 'synced' && sync) {
      this.#sync = undefined;
      this.#reviewAvailability();
      tasks.sync(sync.tasks);
      for (const key of sync.stops) tasks.stop(key);
    }
  }

  #reviewAvailability(): void {
    const reason = this.#ownerFirst.reasonToPause(this.#readMachine());
    const paused = this.#stopping ? 'it is being stopped' : reason;
    const workshop = this.#workshop;
    if (!workshop) return;
    // A full disk keeps new tasks away, but is no reason to evict those that run.
    const closed = paused ?? (workshop.hasFullDisk() ? 'its disk is full' : undefined);
    const availability = {
      kind: 'availability' as const,
      paused: closed,
      tags: workshop.tags(),
      features: [...FEATURES],
    };
    if (!this.#sync && JSON.stringify(availability) !== this.#toldAvailability) {
      this.#toldAvailability = JSON.stringify(availability);
      this.premises.log.info(
        { tags: availability.tags },
        closed ? `paused, since ${closed}` : 'taking tasks',
      );
      // Before the evictions, or the gateway would fill the slots that they free.
      this.#tell(availability);
    }
    workshop.tasks.pause(paused);
  }

  #tell(message: FromWorker): void {
    if (this.#channel?.isOpen) this.#channel.send(codecs.fromWorker, message);
  }
}
