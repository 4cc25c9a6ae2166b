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

/** For a daemon, which waits out a full disk. Without it, what finds no room fails. */
export interface Patience {
  /** Ends the wait. */
  signal: AbortSignal;
  onWaiting(): void;
}

/**
 * A site's LevelDB, on a disk that may fill. A failed write can leave half a record in LevelDB's log, which would
 * hide all later ones, and a failed flush or compaction makes it refuse every write. So writes go one at a time, and
 * after a failure the database is opened again before any other.
 */
export class Database {
  /** `waiting` comes when a write begins to wait for room. */
  readonly events = new EventEmitter<{ waiting: [] }>();
  readonly #inTurn = pLimit(1);
  #reopening: Promise<unknown> | undefined;
  /** The failure that the database has not been opened again since. */
  #failure: unknown;
  #isWaiting = false;

  private constructor(
    readonly level: Level<string, string>,
    private readonly reserve: Reserve,
    /** Commands know the daemon by its having this file open, also while LevelDB has not. */
    private readonly lockFile: FileHandle,
    private readonly patience: Patience | undefined,
  ) {}

  static async open(siteDir: string, patience?: Patience): Promise<Database> {
    const reserve = new Reserve(siteDir);
    for (let tries = 0; ; tries++) {
      // Beside a running daemon the opening is refused, and needs no room.
      const mayOpen = daemonPid(siteDir) !== undefined || (await reserve.makeRoomToStart());
      const level = mayOpen && (await openDatabase(siteDir).catch(ifNoRoom));
      if (level)
        return new Database(level, reserve, await open(join(siteDir, SITE_FILES.store, 'LOCK')), patience);
      if (!patience)
        throw new UserError(`The disk that holds ${siteDir} is full. Free some space, and try again.`);
      if (tries === 0) patience.onWaiting();
      await sleep(RETRY_MS, undefined, { signal: patience.signal });
    }
  }

  /** Whether a write waits for room that the reserve cannot give. */
  get isWaitingForRoom(): boolean {
    return this.#isWaiting;
  }

  /** Makes up what was taken from the reserve. Returns whether the store has all the room that it needs. */
  async refillReserve(): Promise<boolean> {
    return !this.#isWaiting && this.reserve.refill();
  }

  /** `change` writes about `bytes`, and must be safe to repeat. */
  write(bytes: number, change: () => Promise<void>): Promise<void> {
    return this.#inTurn(async () => {
      while (!(await this.#tryToWrite(bytes, change))) {
        if (!this.patience) throw this.#failure;
        if (!this.#isWaiting) {
          this.#isWaiting = true;
          this.patience.onWaiting();
          this.events.emit('waiting');
        }
        await sleep(RETRY_MS, undefined, { signal: this.patience.signal });
      }
      this.#isWaiting = false;
    });
  }

  /** A read that an opening interrupts is made again. */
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
    return this.#inTurn(() => this.level.close().finally(() => this.lockFile.close()));
  }

  /** Returns false if there is no room for it. A first failure is tried again at once, with room from the reserve. */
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

/** For `.catch`: any other error stays one. LevelDB gives the system's error only in words. */
function ifNoRoom(error: unknown): undefined {
  const { message, cause } = error as Error;
  const words = `${message} ${(cause as Error | undefined)?.message}`;
  if (isDiskFull(error) || /No space left on device|quota exceeded/i.test(words)) return undefined;
  throw error;
}
