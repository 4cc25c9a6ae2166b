// A starting gateway cannot tell whether its directory has been rolled back to a snapshot. So it never continues the
// stored numbering: each start takes a new epoch from the date, and skips a random number of serials.

import type { AttemptId, Version } from '@intertie/protocol';
import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { Instant } from '../util/clock.ts';
import type { Random } from '../util/random.ts';
import { type Counters, type EpochRecord, epochAt } from './numbering.ts';
import type { Settings } from './settings.ts';
import type { StoredMap } from './stored-map.ts';

const VERSIONS_PER_START = 2 ** 32;
/** Versions are reserved in the store in blocks of this size, so that an advert costs no write. */
const VERSIONS_PER_BLOCK = 256;
/** The random skip keeps attempts distinct if a wrong clock gave two copies of a store the same epoch. */
const MAX_SKIPPED_SERIALS = 2 ** 30;
const EPOCHS_REMEMBERED = 100;
/** A forward jump this large means that the clock was wrong, or that the machine was resumed from a snapshot. */
const CLOCK_JUMP_MS = 10_000;
const PROOF_HEX_DIGITS = 12;

/**
 * Identifies one run of a site's gateway, from start to stop. The sequence is included because a gateway of the first
 * release keeps its epoch across restarts, and counts its starts in the sequence.
 */
export function incarnationOf({ epoch, sequence }: Version): string {
  return `${epoch}-${Math.floor(sequence / VERSIONS_PER_START)}`;
}

interface EpochContext {
  readonly settings: Settings;
  readonly random: Random;
  readonly now: Instant;
  saveCounters(): void;
}

/** Issues the site's attempt serials and versions, and remembers which it has issued. */
export class Epochs {
  /** The earlier epochs, oldest first. */
  readonly #past: EpochRecord[];
  #nextSequence = 0;
  #proof: number | undefined;
  #clockOffsetMs = 0;

  constructor(
    private readonly context: EpochContext,
    private readonly counters: Counters,
    private readonly table: StoredMap<EpochRecord>,
  ) {
    this.#past = table.values().sort((one, other) => one.epoch - other.epoch);
  }

  get current(): number {
    return this.counters.epoch;
  }

  /** Must be called once, before any other method. */
  start(atLeast: number): void {
    if (this.counters.starts > 0) this.#end(atLeast);
    this.counters.starts++;
    this.#begin();
  }

  /** Takes a new epoch, of at least this number. */
  advance(atLeast = 0): void {
    this.#end(atLeast);
    this.#begin();
  }

  /** Called once a loss of records has been handled, so that further evidence of that loss is ignored. */
  forgetPast(): void {
    while (this.#past.length > 0) this.#forgetOldest();
  }

  nextAttempt(job: number, task: number): AttemptId {
    this.#followClock();
    this.context.saveCounters();
    return { job, task, epoch: this.current, serial: ++this.counters.lastSerial };
  }

  nextVersion(): Version {
    this.#followClock();
    if (this.#nextSequence === this.counters.sequenceLimit) this.reserveVersions();
    const version = { epoch: this.current, sequence: this.#nextSequence++ };
    this.#proof ??= this.#proofOf(version);
    return this.#proof === undefined ? version : { ...version, proof: this.#proof };
  }

  /** Called for each batch that writes. A store that lacks the batch then also lacks all later versions. */
  reserveVersions(): void {
    this.#nextSequence = this.counters.sequenceLimit ?? 0;
    this.counters.sequenceLimit = this.#nextSequence + VERSIONS_PER_BLOCK;
    this.#proof = undefined;
    this.context.saveCounters();
  }

  /** Whether the attempt falls within the epochs that the store remembers, and yet is unknown to it. */
  lacksAttempt({ epoch, serial }: Pick<AttemptId, 'epoch' | 'serial'>): boolean {
    return this.#lacks(
      epoch,
      ({ firstSerial = 0, lastSerial }) => firstSerial <= serial && serial <= lastSerial,
    );
  }

  /** Whether the version provably came from this site's key, and yet the store has no record of issuing it. */
  lacksVersion(version: Version): boolean {
    const { epoch, sequence, proof } = version;
    const wasIssued = ({ firstSequence = 0, sequenceLimit = 0 }: EpochRecord): boolean =>
      firstSequence <= sequence && sequence < sequenceLimit;
    return proof !== undefined && this.#lacks(epoch, wasIssued) && proof === this.#proofOf(version);
  }

  /** The highest job id that a snapshot can hold, if the site continued from that snapshot into `lostEpoch`. */
  lastJobBefore(lostEpoch: number): number {
    const { starts } = this.counters;
    return this.#past.findLast((past) => past.epoch <= lostEpoch && past.starts < starts)?.lastJob ?? 0;
  }

  #lacks(epoch: number, wasIssued: (record: EpochRecord) => boolean): boolean {
    const [oldest = this.counters] = this.#past;
    if (epoch < oldest.epoch) return false;
    const record = epoch === this.current ? this.counters : this.#past.find((past) => past.epoch === epoch);
    return !record || !wasIssued(record);
  }

  #end(nextAtLeast: number): void {
    const { context, counters } = this;
    const { epoch, starts, lastJob, firstSerial, lastSerial, firstSequence, sequenceLimit } = counters;
    const record = { epoch, starts, lastJob, firstSerial, lastSerial, firstSequence, sequenceLimit };
    this.#past.push(record);
    if (this.#past.length > EPOCHS_REMEMBERED) this.#forgetOldest();
    this.table.set(String(epoch), record);
    counters.epoch = Math.max(epoch + 1, epochAt(context.now.wallMs), nextAtLeast);
    counters.lastSerial += context.random.below(MAX_SKIPPED_SERIALS);
  }

  #begin(): void {
    const { context, counters } = this;
    counters.firstSerial = counters.lastSerial + 1;
    counters.firstSequence = Math.max(counters.sequenceLimit ?? 0, counters.starts * VERSIONS_PER_START);
    counters.sequenceLimit = counters.firstSequence;
    this.#clockOffsetMs = context.now.wallMs - context.now.monotonicMs;
    this.reserveVersions();
  }

  #forgetOldest(): void {
    const oldest = this.#past.shift();
    if (oldest) this.table.delete(String(oldest.epoch));
  }

  #followClock(): void {
    const offsetMs = this.context.now.wallMs - this.context.now.monotonicMs;
    if (offsetMs - this.#clockOffsetMs >= CLOCK_JUMP_MS) this.advance();
    else this.#clockOffsetMs = Math.min(this.#clockOffsetMs, offsetMs);
  }

  /** The versions of a block share one proof, since a block is stored or lost as a whole. */
  #proofOf({ epoch, sequence }: Version): number | undefined {
    const { proofKey } = this.context.settings;
    if (!proofKey) return undefined;
    const block = utf8ToBytes(`${epoch}-${Math.floor(sequence / VERSIONS_PER_BLOCK)}`);
    return Number.parseInt(bytesToHex(hmac(sha256, proofKey, block)).slice(0, PROOF_HEX_DIGITS), 16);
  }
}
