import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { HEARTBEAT_MS } from '@intertie/api';
import type { JobId } from '@intertie/core';
import type { Services } from '../http/services.ts';
import { describeAnyJob } from '../jobs/job-status.ts';
import { describePeers } from '../peers/peer-directory.ts';
import { type Caller, maySee } from '../users/caller.ts';
import { EventStream, frameOf } from './event-stream.ts';

const ROUND_MS = 250;
const ROUNDS_PER = { peers: 4, heartbeat: HEARTBEAT_MS / ROUND_MS };

interface Reader {
  caller: Caller;
  out: Writable;
  stream: EventStream;
  /** The last `peers` event that it was sent. */
  lastPeersFrame?: string;
}

/** Reads each change once, however many listen, and does nothing while nobody does. */
export class EventHub {
  readonly #readers = new Set<Reader>();
  #changed = new Set<JobId>();
  #isRunning = false;

  constructor(
    private readonly services: Services,
    private readonly onFailure: (error: unknown) => void,
  ) {
    services.engine.notices.on('notice', (notice) => {
      if (notice.kind === 'job-changed' && this.#readers.size > 0) this.#changed.add(notice.job);
    });
  }

  streamsOf(user: string): number {
    return [...this.#readers].filter(({ caller }) => caller.user === user).length;
  }

  add(caller: Caller, out: Writable): void {
    const reader = { caller, out, stream: new EventStream(out) };
    this.#readers.add(reader);
    out.once('close', () => this.#readers.delete(reader));
    if (!this.#isRunning) void this.#run();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    try {
      for (let round = 0; this.#readers.size > 0; round++) {
        if (round % ROUNDS_PER.peers === 0) await this.#tellOfPeers();
        if (round % ROUNDS_PER.heartbeat === 0) for (const { stream } of this.#readers) stream.beat();
        await this.#tellOfJobs();
        await sleep(ROUND_MS, undefined, { ref: false });
      }
    } catch (error) {
      if (this.#readers.size > 0) this.onFailure(error);
      // They may have missed something, and a new stream starts with `resync`.
      for (const { out } of this.#readers) out.destroy();
      this.#readers.clear();
    }
    this.#isRunning = false;
  }

  async #tellOfJobs(): Promise<void> {
    const { reader, engine } = this.services;
    const changed = this.#changed;
    this.#changed = new Set();
    for (const id of changed) {
      const part = await reader.job(id);
      const job = part?.record.partOf === undefined ? part : await reader.modularJob(part.record.partOf);
      if (!job) continue;
      if ('modules' in job) for (const module of job.modules) changed.delete(module.record.id);
      const frame = frameOf({ event: 'job', data: describeAnyJob(job, engine.gateway.members) });
      for (const { caller, stream } of this.#readers)
        if (maySee(caller, job)) stream.send(`job ${job.record.id}`, frame);
    }
  }

  /** Peers change with every advert and every transfer, so they are compared rather than followed. */
  async #tellOfPeers(): Promise<void> {
    const frame = frameOf({ event: 'peers', data: await describePeers(this.services) });
    for (const reader of this.#readers) {
      if (reader.lastPeersFrame !== frame) reader.stream.send('peers', frame);
      reader.lastPeersFrame = frame;
    }
  }
}
