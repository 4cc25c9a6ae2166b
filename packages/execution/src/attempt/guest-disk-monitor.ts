import { existsSync } from 'node:fs';
import { readdir, rm, statfs, truncate } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatSize, ifMissing, removeTrees, sizeOf } from '@intertie/common';
import {
  diskLevelOf,
  guestDiskBytes,
  guestRoomBytes,
  guestsToStop,
  outgrowsDisk,
  SHORTAGES,
  totalBytes,
} from '@intertie/core';
import { type MeasuredSpace, spaceOf } from '@intertie/files';
import type { Cause } from '@intertie/protocol';
import { sum } from 'es-toolkit';
import { sharedTreeOf } from '../inputs/large-inputs.ts';
import type { AttemptDir, StopReason } from '../spool/attempt-dir.ts';
import { diskUsageOf } from '../spool/disk-usage.ts';

const LOGS = ['stdout', 'stderr'] as const;
/** What is kept of each log of a guest that was stopped for lack of room. */
const KEPT_LOG_BYTES = 2 ** 16;
/** A task can write this much between two checks. */
const WRITTEN_BETWEEN_CHECKS_BYTES = 2 ** 30;
/** On a full disk, a stop can be recorded only once another guest's files have been removed. */
const RECORD_STOP_RETRY = { tries: 50, everyMs: 100 };

const EVICTED: StopReason = { cause: 'evicted', detail: SHORTAGES.disk };

interface MonitoredTask {
  dir: AttemptDir;
  /** This is absent for one of the site's own tasks, which are never stopped. */
  guest?: { inputBytes: number };
  /** The task may have been started, and have ended, before the last restart. */
  mayBeRecovered: boolean;
  /** Ends the task's processes at once, if any are left. */
  stop(cause: Cause, detail: string): void;
  /** The size of the deleted files that the task still has open, which du cannot see. */
  deletedFileBytes?(): number;
}

interface TrackedTask extends MonitoredTask {
  /** The disk that the task used when it was last measured. */
  bytes: number;
  roomAtStartBytes: Promise<number>;
  ranBesideGuests: boolean;
  /** The disk became full while the task ran, or the task was stopped to make room. */
  isAffected: boolean;
}

/** Stops guests before they fill the disk that tasks run on. It measures them only while room is short. */
export class GuestDiskMonitor {
  readonly #tasks = new Map<string, TrackedTask>();
  #measuring: Promise<void> | undefined;
  #lastFreeBytes = Number.POSITIVE_INFINITY;

  /** `spoolDir` holds the tasks' directories and the blob stores. */
  constructor(private readonly spoolDir: string) {}

  get hasGuests(): boolean {
    return [...this.#tasks.values()].some(({ guest }) => guest);
  }

  add(added: MonitoredTask): void {
    const { dir, guest, mayBeRecovered } = added;
    // The disk's present state says nothing about a task that ended before the restart.
    if (mayBeRecovered && existsSync(dir.path('exit'))) return;
    const roomAtStartBytes = guest ? this.#space().then(guestRoomBytes, () => 0) : Promise.resolve(0);
    const task = { ...added, bytes: 0, roomAtStartBytes, ranBesideGuests: this.hasGuests, isAffected: false };
    if (guest) for (const other of this.#tasks.values()) other.ranBesideGuests = true;
    this.#tasks.set(dir.root, task);
  }

  /** Stops guests if the disk is short of room. Call this often. The promise never rejects. */
  async check(space: MeasuredSpace): Promise<void> {
    const level = diskLevelOf(space);
    if (level === 'ok' || !this.hasGuests) this.#lastFreeBytes = Number.POSITIVE_INFINITY;
    // There is no time to measure, and any task may have lost a write without an error.
    else if (level === 'full') for (const task of this.#tasks.values()) this.#markAffected(task);
    else if (!this.#measuring) {
      const hasShrunk = space.freeBytes < this.#lastFreeBytes;
      this.#lastFreeBytes = space.freeBytes;
      if (!hasShrunk) return;
      this.#measuring = this.#stopExcessGuests(space).catch(() => undefined);
      await this.#measuring;
      this.#measuring = undefined;
    }
  }

  /** Call when a task has no process left. If lack of room ended it, this records and returns the reason. It never rejects. */
  async finish(dir: AttemptDir): Promise<StopReason | undefined> {
    const task = this.#tasks.get(dir.root);
    try {
      if (task?.guest) return await this.#finishGuest(task, task.guest.inputBytes);
      // A task of the site's own must not fail because a guest filled the disk.
      if (task?.isAffected && dir.exit()?.code !== 0)
        return await recordStop(dir, EVICTED, dir.exit()?.uptimeMs);
    } catch {
      // The spool cannot be read, which collecting its results will report.
    } finally {
      this.forget(dir);
    }
    return undefined;
  }

  forget(dir: AttemptDir): void {
    this.#tasks.delete(dir.root);
  }

  async #finishGuest(task: TrackedTask, inputBytes: number): Promise<StopReason | undefined> {
    const { dir } = task;
    // A measurement under way may have missed the task's last writes, so the disk is checked again after it.
    await this.#measuring;
    const space = await this.#space();
    await Promise.all([this.check(space), this.#measuring]);
    // The wrapper removes a log that it could not write in full, and so hides that it filled the disk.
    const lostLog =
      space.freeBytes < WRITTEN_BETWEEN_CHECKS_BYTES &&
      dir.exit() !== undefined &&
      LOGS.some((log) => !dir.has(log));
    if (!task.isAffected && !lostLog) return undefined;
    const endedMs = (dir.stopped() ?? dir.exit())?.uptimeMs;
    const [leftBytes = 0] = await diskUsageOf([dir.root], space);
    await discardFiles(dir);
    // du misses a lost log, and directories that it may not read. With no other guest, the freed space shows their size.
    const freedBytes = task.ranBesideGuests
      ? 0
      : (await this.#space()).freeBytes - (lostLog ? 0 : space.freeBytes);
    const roomBytes = Math.max(await this.#roomIfAlone(task, inputBytes), await task.roomAtStartBytes);
    const isToBlame = outgrowsDisk(Math.max(task.bytes, leftBytes, freedBytes), roomBytes, space);
    const limit = `the site's disk has room for ${formatSize(Math.max(0, roomBytes))}, logs included`;
    return recordStop(dir, isToBlame ? { cause: 'disk-limit', detail: limit } : EVICTED, endedMs);
  }

  async #stopExcessGuests(space: MeasuredSpace): Promise<void> {
    const guests = [...this.#tasks.values()].filter(({ guest }) => guest);
    const roots = guests.map(({ dir }) => dir.root);
    const usage = await diskUsageOf(roots, space);
    for (const [at, guest] of guests.entries()) {
      const bytes = (usage[at] ?? 0) + (guest.deletedFileBytes?.() ?? 0);
      // A stopped guest's deleted files vanish with its processes, so its earlier figure is kept.
      guest.bytes = guest.isAffected ? Math.max(guest.bytes, bytes) : bytes;
    }
    const allowedBytes = guestDiskBytes(await this.#space(), totalBytes(guests));
    const running = guests.filter(({ isAffected }) => !isAffected);
    for (const guest of guestsToStop(running, allowedBytes)) this.#markAffected(guest);
  }

  #markAffected(task: TrackedTask): void {
    if (task.isAffected) return;
    task.isAffected = true;
    if (!task.guest) return;
    task.bytes = Math.max(task.bytes, task.deletedFileBytes?.() ?? 0);
    task.stop(EVICTED.cause, EVICTED.detail);
  }

  /** What a guest could write if the other guests, their results and all cached inputs but its own were gone. */
  async #roomIfAlone(task: TrackedTask, inputBytes: number): Promise<number> {
    const within = async (dir: string, names: RegExp): Promise<string[]> =>
      (await readdir(dir)).filter((name) => names.test(name)).map((name) => join(dir, name));
    const others = [
      ...[...this.#tasks.values()].flatMap((other) => (other.guest && other !== task ? other.dir.root : [])),
      ...(await within(dirname(task.dir.root), /^(removed|shared)-/)).filter(
        (path) => path !== sharedTreeOf(task.dir),
      ),
      ...(await within(join(this.spoolDir, 'files'), /^(spool$|cache-)/)),
      ...((await within(join(this.spoolDir, 'files', 'trees'), /^cache-/).catch(ifMissing)) ?? []),
    ];
    const othersBytes = sum(await diskUsageOf(others, await this.#space()));
    return guestRoomBytes(await this.#space()) + Math.max(0, othersBytes - inputBytes);
  }

  async #space(): Promise<MeasuredSpace> {
    return spaceOf(await statfs(this.spoolDir));
  }
}

/** Frees a guest's room without waiting for its origin to release it. The start of each log stays, for its user to read. */
async function discardFiles(dir: AttemptDir): Promise<void> {
  // The exit code goes first, so that no crash can leave a success without its files.
  await rm(dir.path('exit'), { force: true });
  for (const log of LOGS)
    if (((await sizeOf(dir.path(log))) ?? 0) > KEPT_LOG_BYTES) await truncate(dir.path(log), KEPT_LOG_BYTES);
  const entries = await readdir(dir.root, { withFileTypes: true });
  const trees = entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(dir.root, name));
  await removeTrees([...trees, dir.path('stdin')]);
}

/** Replaces the first record of a stop for lack of room, which a full disk may have cut short. Other stops are kept. */
async function recordStop(dir: AttemptDir, reason: StopReason, atMs?: number): Promise<StopReason> {
  const first = dir.stopped();
  if (first && first.detail !== SHORTAGES.disk) return first;
  for (let tries = 0; tries < RECORD_STOP_RETRY.tries; tries++) {
    await rm(dir.path('stopped'), { force: true });
    dir.markStopped(reason.cause, reason.detail, atMs);
    if (dir.stopped()) break;
    await sleep(RECORD_STOP_RETRY.everyMs);
  }
  return reason;
}
