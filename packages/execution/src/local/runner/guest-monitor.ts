import { statfsSync } from 'node:fs';
import { freemem } from 'node:os';
import { dirname } from 'node:path';
import { formatSize, type ProcessInfo } from '@intertie/common';
import {
  type GuestUse,
  guestMemoryBytes,
  guestRoomBytes,
  guestsToStop,
  type MachineMemory,
  outgrowsMemory,
  SHORTAGES,
  totalBytes,
} from '@intertie/core';
import { spaceOf } from '@intertie/files';
import type { Cause } from '@intertie/protocol';
import { GuestDiskMonitor } from '../../attempt/guest-disk-monitor.ts';
import type { AttemptDir } from '../../spool/attempt-dir.ts';
import type { RunTerms } from './messages.ts';
import { deletedFileBytes, memoryInUse, memoryUpperBound, ProcessTable } from './process-table.ts';

/** It looks the more often, the less room is left for what tasks could take at this rate. */
const LOOK = { soonestMs: 10, latestMs: 100, fastestBytesPerMs: 4 * 2 ** 20 };
/** Extra listings of the machine's processes take at most about this share of the time. */
const LISTING_SHARE = 0.25;

export interface WatchedTask {
  dir: AttemptDir;
  terms: RunTerms;
  stop(cause: Cause, detail: string): void;
}

interface Tracked extends WatchedTask {
  isStopped?: boolean;
}

interface MemorySurvey {
  /** Those that have not been stopped. */
  guests: (GuestUse & { task: Tracked })[];
  memory: MachineMemory;
  usedBytes: number;
  allowedBytes: number;
}

/** Holds all guests together to the memory and the disk that the machine lends. It rests while there are none. */
export class GuestMonitor {
  /** In the order in which they started. */
  readonly #tasks = new Map<string, Tracked>();
  #disk: GuestDiskMonitor | undefined;
  #isLooking = false;
  /** If the machine's available memory falls below this, guests may have more than they are lent. */
  #alarmBytes = 0;
  #nextListingMs = 0;

  add(task: WatchedTask): void {
    const {
      dir,
      stop,
      terms: { guest, inputBytes },
    } = task;
    const spoolDir = dirname(dirname(dir.root));
    this.#tasks.set(dir.root, { ...task });
    this.#disk ??= new GuestDiskMonitor(spoolDir);
    this.#disk.add({
      dir,
      stop,
      guest: guest && { inputBytes },
      mayBeRecovered: true,
      deletedFileBytes: () => deletedFileBytes(processesOf(dir, new ProcessTable())).onDisk,
    });
    if (!guest || this.#isLooking) return;
    this.#isLooking = true;
    this.#alarmBytes = freemem() - guest.lentMemoryBytes;
    this.#look(this.#disk, spoolDir);
  }

  /** For a task that has no process left. */
  async settle(dir: AttemptDir): Promise<void> {
    this.#tasks.delete(dir.root);
    await this.#disk?.finish(dir);
  }

  /** Stops the guests that do not fit beside the others and the site's own tasks. */
  checkMemory(table: ProcessTable): void {
    const tasks = [...this.#tasks.values()];
    const lentBytes = tasks.findLast(({ terms }) => terms.guest)?.terms.guest?.lentMemoryBytes;
    if (lentBytes === undefined) return;
    const freeBytes = freemem();
    const rough = surveyMemory(tasks, { lentBytes, freeBytes }, ({ dir }) =>
      memoryUpperBound(processesOf(dir, table)),
    );
    const { guests, memory, usedBytes, allowedBytes } =
      rough.usedBytes > rough.allowedBytes
        ? surveyMemory(tasks, { lentBytes, freeBytes }, ({ dir }) => memoryInUse(processesOf(dir, table)))
        : rough;
    this.#alarmBytes = freeBytes - Math.max(0, allowedBytes - usedBytes);
    for (const { task, bytes, hasClaim } of guestsToStop(guests, allowedBytes)) {
      task.isStopped = true;
      if (bytes > lentBytes) task.stop('memory-limit', `the limit is ${formatSize(lentBytes)}`);
      else if (!hasClaim && outgrowsMemory(bytes, memory, usedBytes))
        task.stop('memory-limit', `its machine has less than ${formatSize(bytes)} to spare`);
      else task.stop('evicted', SHORTAGES.memory);
    }
  }

  /** Two figures of the whole machine, which cost little to read, say when it is worth measuring each task. */
  #look(disk: GuestDiskMonitor, spoolDir: string): void {
    this.#isLooking = disk.hasGuests;
    if (!this.#isLooking) return;
    let roomBytes = Number.POSITIVE_INFINITY;
    try {
      const space = spaceOf(statfsSync(spoolDir));
      roomBytes = guestRoomBytes(space);
      void disk.check(space);
    } catch {
      // The spool cannot be read just now, and the next look comes soon.
    }
    const beganMs = performance.now();
    if (freemem() < this.#alarmBytes && beganMs >= this.#nextListingMs) {
      this.checkMemory(new ProcessTable());
      this.#nextListingMs = beganMs + (performance.now() - beganMs) / LISTING_SHARE;
    }
    const safeMs = Math.min(roomBytes, freemem() - this.#alarmBytes) / LOOK.fastestBytesPerMs;
    setTimeout(() => this.#look(disk, spoolDir), Math.min(Math.max(safeMs, LOOK.soonestMs), LOOK.latestMs));
  }
}

function surveyMemory(
  tasks: Tracked[],
  { lentBytes, freeBytes }: { lentBytes: number; freeBytes: number },
  measure: (task: Tracked) => number,
): MemorySurvey {
  const uses = tasks.map((task) => ({
    task,
    bytes: measure(task),
    hasClaim: task.terms.guest?.claimsMemory,
  }));
  const guests = uses.filter(({ task }) => task.terms.guest && !task.isStopped);
  const ownBytes = totalBytes(uses.filter(({ task }) => !task.terms.guest));
  // What stopped guests hold is about to be free.
  const availableBytes = freeBytes + totalBytes(uses.filter(({ task }) => task.isStopped));
  const [memory, usedBytes] = [{ lentBytes, ownBytes, availableBytes }, totalBytes(guests)];
  return { guests, memory, usedBytes, allowedBytes: guestMemoryBytes(memory, usedBytes) };
}

/** None for one that has yet to start, or whose directory cannot be read just now. */
function processesOf(dir: AttemptDir, table: ProcessTable): ProcessInfo[] {
  try {
    const leader = dir.claim()?.pid;
    return leader === undefined ? [] : table.processTree(leader);
  } catch {
    return [];
  }
}
