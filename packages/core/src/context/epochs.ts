// A gateway cannot tell at its start whether its directory has been rolled back to a snapshot. So it never goes on
// with the stored numbering: each start takes a new epoch from the date, and skips a random number of serials.
import type { AttemptId, Version } from '@intertie/protocol';
import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { Settings } from '../config/settings.ts';
import type { Instant } from '../util/clock.ts';
import type { Random } from '../util/random.ts';
import { type Counters, type EpochRecord, epochAt } from './numbering.ts';

const VERSIONS_PER_START = 2 ** 32;
/** Versions are reserved in the store so many at a time, so that an advert costs no write. */
const VERSIONS_PER_BLOCK = 256;
/** Keeps attempts apart where a wrong clock has given two copies of a store the same epoch. */
const MAX_SKIPPED_SERIALS = 2 ** 30;
const EPOCHS_REMEMBERED = 100;
/** A clock that is set forward so far was wrong when the epoch was taken, or has been resumed from a snapshot. */
const CLOCK_JUMP_MS = 10_000;
const PROOF_HEX_DIGITS = 12;

/**
 * Equal for two versions of one site unless its gateway has restarted between them. A gateway of the first release
 * keeps its epoch then, and counts its starts in the sequence.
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
  /** Oldest first. */
  readonly #past: EpochRecord[];
  #nextSequence = 0;
  #proof: number | undefined;
  #clockOffsetMs = 0;

  constructor(
    private readonly context: EpochContext,
    private readonly counters: Counters,
    stored: Iterable<EpochRecord>,
    /** Stores a past epoch, or deletes it if no record is given. */
    private readonly store: (key: string, record?: EpochRecord) => void,
  ) {
    this.#past = [...stored].sort((one, other) => one.epoch - other.epoch);
  }

  get current(): number {
    return this.counters.epoch;
  }

  /** Call once, before any other. */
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

  /** Once a loss of records has been dealt with, so that no more evidence of it counts. */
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

  /** For each batch that writes anything, so that a store which lacks the batch has not issued the later versions. */
  reserveVersions(): void {
    this.#nextSequence = this.counters.sequenceLimit ?? 0;
    this.counters.sequenceLimit = this.#nextSequence + VERSIONS_PER_BLOCK;
    this.#proof = undefined;
    this.context.saveCounters();
  }

  /** Whether the store is recent enough to know of this attempt, and does not. */
  lacksAttempt({ epoch, serial }: Pick<AttemptId, 'epoch' | 'serial'>): boolean {
    return this.#lacks(
      epoch,
      ({ firstSerial = 0, lastSerial }) => firstSerial <= serial && serial <= lastSerial,
    );
  }

  /** Whether this site's key has issued the version, and the store should know of that and does not. */
  lacksVersion(version: Version): boolean {
    const { epoch, sequence, proof } = version;
    const has = ({ firstSequence = 0, sequenceLimit = 0 }: EpochRecord): boolean =>
      firstSequence <= sequence && sequence < sequenceLimit;
    return proof !== undefined && this.#lacks(epoch, has) && proof === this.#proofOf(version);
  }

  /** The last job that a snapshot can have held, if the site went on from it into `lostEpoch`. */
  lastJobBefore(lostEpoch: number): number {
    const { starts } = this.counters;
    return this.#past.findLast((past) => past.epoch <= lostEpoch && past.starts < starts)?.lastJob ?? 0;
  }

  #lacks(epoch: number, has: (record: EpochRecord) => boolean): boolean {
    const [oldest = this.counters] = this.#past;
    if (epoch < oldest.epoch) return false;
    const record = epoch === this.current ? this.counters : this.#past.find((past) => past.epoch === epoch);
    return !record || !has(record);
  }

  #end(nextAtLeast: number): void {
    const { context, counters } = this;
    const { epoch, starts, lastJob, firstSerial, lastSerial, firstSequence, sequenceLimit } = counters;
    const record = { epoch, starts, lastJob, firstSerial, lastSerial, firstSequence, sequenceLimit };
    this.#past.push(record);
    if (this.#past.length > EPOCHS_REMEMBERED) this.#forgetOldest();
    this.store(String(epoch), record);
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
    if (oldest) this.store(String(oldest.epoch));
  }

  #followClock(): void {
    const offsetMs = this.context.now.wallMs - this.context.now.monotonicMs;
    if (offsetMs - this.#clockOffsetMs >= CLOCK_JUMP_MS) this.advance();
    else this.#clockOffsetMs = Math.min(this.#clockOffsetMs, offsetMs);
  }

  /** One serves a whole block, which is issued or lost as a whole. */
  #proofOf({ epoch, sequence }: Version): number | undefined {
    const { proofKey } = this.context.settings;
    if (!proofKey) return undefined;
    const block = utf8ToBytes(`${epoch}-${Math.floor(sequence / VERSIONS_PER_BLOCK)}`);
    return Number.parseInt(bytesToHex(hmac(sha256, proofKey, block)).slice(0, PROOF_HEX_DIGITS), 16);
  }
}
