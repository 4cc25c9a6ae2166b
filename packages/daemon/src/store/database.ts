import { EventEmitter } from 'node:events';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { daemonPid, errorCode, SITE_FILES, UserError } from '@intertie/common';
import { isDiskFull, NoRoomError } from '@intertie/files';
import type { Level } from 'level';
import pLimit from 'p-limit';
import { openDatabase } from './opening.ts';
import { Reserve } from './reserve.ts';

const RETRY_MS = 500;

/** A daemon gives these options to wait until a full disk has space again. Without them, a full disk is an error. */
export interface WaitOptions {
  signal: AbortSignal;
  onWaiting(): void;
}

/**
 * A site's LevelDB, on a disk that may fill. A failed write can leave half a record in LevelDB's log, which would
 * hide all later ones, and a failed flush or compaction makes it refuse every write. So writes go one at a time, and
 * after a failure the database is opened again before any other.
 */
export class Database {
  /** `waiting` is emitted when a write begins to wait for room. */
  readonly events = new EventEmitter<{ waiting: [] }>();
  readonly #oneAtATime = pLimit(1);
  #reopening: Promise<unknown> | undefined;
  /** The last write failure, until a later write succeeds. */
  #failure: unknown;
  #isWaiting = false;

  private constructor(
    readonly level: Level<string, string>,
    private readonly reserve: Reserve,
    /** Commands find the daemon as the process that has this file open, so it stays open while LevelDB reopens. */
    private readonly lockFile: FileHandle,
    private readonly waitOptions: WaitOptions | undefined,
  ) {}

  static async open(siteDir: string, waitOptions?: WaitOptions): Promise<Database> {
    const reserve = new Reserve(siteDir);
    for (let tries = 0; ; tries++) {
      // If a daemon is running, the open fails anyway, and must not take space from that daemon's reserve.
      const mayOpen = daemonPid(siteDir) !== undefined || (await reserve.makeRoomToStart());
      const level = mayOpen && (await openDatabase(siteDir).catch(ifNoRoom));
      if (level)
        return new Database(level, reserve, await open(join(siteDir, SITE_FILES.store, 'LOCK')), waitOptions);
      if (!waitOptions)
        throw new UserError(`The disk that holds ${siteDir} is full. Free some space, and try again.`);
      if (tries === 0) waitOptions.onWaiting();
      await sleep(RETRY_MS, undefined, { signal: waitOptions.signal });
    }
  }

  /** This is true while a write waits for disk space that shrinking the reserve file could not free. */
  get isWaitingForRoom(): boolean {
    return this.#isWaiting;
  }

  /** Grows the reserve back to its full size. Returns whether the store has all the room that it needs. */
  async refillReserve(): Promise<boolean> {
    return !this.#isWaiting && this.reserve.refill();
  }

  /** Runs `change`, which writes about `bytes`. It is retried after a full disk, so it must be safe to repeat. */
  write(bytes: number, change: () => Promise<void>): Promise<void> {
    return this.#oneAtATime(async () => {
      while (!(await this.#tryToWrite(bytes, change))) {
        if (!this.waitOptions) throw this.#failure;
        if (!this.#isWaiting) {
          this.#isWaiting = true;
          this.waitOptions.onWaiting();
          this.events.emit('waiting');
        }
        await sleep(RETRY_MS, undefined, { signal: this.waitOptions.signal });
      }
      this.#isWaiting = false;
    });
  }

  /** Repeats a read that was interrupted because the database was being reopened. */
  async read<Value>(read: () => Promise<Value>): Promise<Value> {
    try {
      return await read();
    } catch (error) {
      if (!this.#reopening || !errorCode(error)?.endsWith('_NOT_OPEN')) throw error;
      await this.#reopening;
      if (this.level.status !== 'open' && this.#failure)
        throw new NoRoomError('the store has no room to open');
      return read();
    }
  }

  close(): Promise<void> {
    return this.#oneAtATime(() => this.level.close().finally(() => this.lockFile.close()));
  }

  /** Returns false if the disk is full. The first failure is retried at once, with space from the reserve. */
  async #tryToWrite(bytes: number, change: () => Promise<void>): Promise<boolean> {
    const isRetry = this.#failure !== undefined;
    try {
      if (isRetry) {
        if (!(await this.reserve.makeRoomToWrite(bytes))) return false;
        await this.#reopen();
      }
      await change();
      this.#failure = undefined;
      return true;
    } catch (error) {
      ifNoRoom(error);
      this.#failure = error;
      return !isRetry && this.#tryToWrite(bytes, change);
    }
  }

  #reopen(): Promise<void> {
    const opened = this.level.close().then(() => this.level.open({ createIfMissing: false }));
    this.#reopening = opened.catch(() => undefined);
    return opened;
  }
}

/** Swallows a full-disk error and rethrows any other. LevelDB reports the system's error only as text. */
function ifNoRoom(error: unknown): undefined {
  const { message, cause } = error as Error;
  const messages = `${message} ${(cause as Error | undefined)?.message}`;
  if (isDiskFull(error) || /No space left on device|quota exceeded/i.test(messages)) return undefined;
  throw error;
}
