import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { HEARTBEAT_MS } from '@intertie/api';
import type { JobId } from '@intertie/core';
import type { Logger } from 'pino';
import type { Notices } from '../engine/engine.ts';
import type { JobStatus } from '../jobs/job-status.ts';
import { maySee } from '../jobs/lookup.ts';
import type { PeerDirectory } from '../peers/peer-directory.ts';
import type { JobReader } from '../store/job-reader.ts';
import type { Caller } from '../users/caller.ts';
import { RequestError } from '../util/request-error.ts';
import { EventStream, frameOf } from './event-stream.ts';

const MAX_STREAMS_PER_USER = 32;
const ROUND_MS = 250;
const ROUNDS_BETWEEN = { peers: 4, heartbeat: HEARTBEAT_MS / ROUND_MS };

interface Subscriber {
  caller: Caller;
  stream: EventStream;
  lastPeersFrame?: string;
}

/** Publishes changes of jobs and peers. It reads each change once for all subscribers, and is idle while it has none. */
export class EventHub {
  readonly #subscribers = new Set<Subscriber>();
  #changedJobs = new Set<JobId>();
  #isRunning = false;

  constructor(
    notices: Notices,
    private readonly reader: JobReader,
    private readonly jobs: JobStatus,
    private readonly peers: PeerDirectory,
    private readonly log: Logger,
  ) {
    notices.on('notice', (notice) => {
      if (notice.kind === 'job-changed' && this.#subscribers.size > 0) this.#changedJobs.add(notice.job);
    });
  }

  /** Calls `open` only if the user may have another stream. */
  subscribe({ user, isAdmin }: Caller, open: () => Writable): void {
    if ([...this.#subscribers].filter(({ caller }) => caller.user === user).length >= MAX_STREAMS_PER_USER)
      throw new RequestError(
        'too-many-streams',
        `You have ${MAX_STREAMS_PER_USER} event streams open, which is the limit. Close some.`,
      );
    const subscriber = { caller: { user, isAdmin }, stream: new EventStream(open()) };
    this.#subscribers.add(subscriber);
    subscriber.stream.out.once('close', () => this.#subscribers.delete(subscriber));
    if (!this.#isRunning) void this.#run();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    try {
      for (let round = 0; this.#subscribers.size > 0; round++) {
        if (round % ROUNDS_BETWEEN.peers === 0) await this.#publishPeers();
        if (round % ROUNDS_BETWEEN.heartbeat === 0)
          for (const { stream } of this.#subscribers) stream.sendHeartbeat();
        await this.#publishJobs();
        await sleep(ROUND_MS, undefined, { ref: false });
      }
    } catch (err) {
      if (this.#subscribers.size > 0) this.log.error({ err }, 'the event streams failed');
      // The subscribers may have missed an event. When they connect again, their streams start with `resync`.
      for (const { stream } of this.#subscribers) stream.out.destroy();
      this.#subscribers.clear();
    }
    this.#isRunning = false;
  }

  async #publishJobs(): Promise<void> {
    const changed = this.#changedJobs;
    this.#changedJobs = new Set();
    for (const id of changed) {
      const part = await this.reader.job(id);
      const job = part?.record.partOf === undefined ? part : await this.reader.modularJob(part.record.partOf);
      if (!job) continue;
      if ('modules' in job) for (const module of job.modules) changed.delete(module.record.id);
      const frame = frameOf({ event: 'job', data: this.jobs.summarise(job) });
      for (const { caller, stream } of this.#subscribers)
        if (maySee(caller, job)) stream.send(`job ${job.record.id}`, frame);
    }
  }

  /** Peers change with every advert and every transfer, so the hub polls them and sends the list when it differs. */
  async #publishPeers(): Promise<void> {
    const frame = frameOf({ event: 'peers', data: await this.peers.members() });
    for (const subscriber of this.#subscribers) {
      if (subscriber.lastPeersFrame !== frame) subscriber.stream.send('peers', frame);
      subscriber.lastPeersFrame = frame;
    }
  }
}
