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
import { partition } from 'es-toolkit';
import { GuestDiskMonitor } from '../../attempt/guest-disk-monitor.ts';
import type { AttemptDir } from '../../spool/attempt-dir.ts';
import { ProcessTable } from './process-table.ts';
import { deletedFileBytes, memoryInUse, memoryUpperBound } from './process-usage.ts';
import type { TaskSupervisor } from './task-supervisor.ts';

/** The next poll comes before tasks that allocate at `fastestBytesPerMs` could use up the room that is left. */
const POLL = { soonestMs: 10, latestMs: 100, fastestBytesPerMs: 4 * 2 ** 20 };
/** Extra listings of the machine's processes take at most about this share of the time. */
const LISTING_SHARE = 0.25;

interface MemoryUse {
  /** The guests that have not been stopped. */
  guests: (GuestUse & { task: TaskSupervisor })[];
  memory: MachineMemory;
  usedBytes: number;
  allowedBytes: number;
}

/** Holds all guests together to the memory and the disk that the machine lends. It does nothing while there are none. */
export class GuestMonitor {
  /** The tasks are kept in the order in which they started. */
  readonly #tasks = new Set<TaskSupervisor>();
  readonly #stoppedForMemory = new WeakSet<TaskSupervisor>();
  #disk: GuestDiskMonitor | undefined;
  #isPolling = false;
  /** If the machine's available memory falls below this, guests may have more than they are lent. */
  #alarmBytes = 0;
  #nextListingMs = 0;

  add(task: TaskSupervisor): void {
    const { dir, spec } = task;
    const spoolDir = dirname(dirname(dir.root));
    this.#tasks.add(task);
    this.#disk ??= new GuestDiskMonitor(spoolDir);
    this.#disk.add({
      dir,
      stop: (cause, detail) => task.stop(cause, detail),
      guest: spec.guest && { inputBytes: spec.inputBytes + (spec.guest.treeBytes ?? 0) },
      mayBeRecovered: true,
      deletedFileBytes: () => deletedFileBytes(processesOf(dir, new ProcessTable())).onDisk,
    });
    if (!spec.guest || this.#isPolling) return;
    this.#isPolling = true;
    this.#alarmBytes = freemem() - spec.guest.lentMemoryBytes;
    this.#poll(this.#disk, spoolDir);
  }

  /** Call when a task has no process left. */
  async finish(task: TaskSupervisor): Promise<void> {
    this.#tasks.delete(task);
    await this.#disk?.finish(task.dir);
  }

  /** Stops the guests that do not fit beside the others and the site's own tasks. */
  checkMemory(table: ProcessTable): void {
    const lentBytes = [...this.#tasks].findLast(({ spec }) => spec.guest)?.spec.guest?.lentMemoryBytes;
    if (lentBytes === undefined) return;
    const freeBytes = freemem();
    const measureWith = (measure: (processes: ProcessInfo[]) => number): MemoryUse =>
      this.#memoryUse(lentBytes, freeBytes, ({ dir }) => measure(processesOf(dir, table)));
    const upperBound = measureWith(memoryUpperBound);
    const { guests, memory, usedBytes, allowedBytes } =
      upperBound.usedBytes > upperBound.allowedBytes ? measureWith(memoryInUse) : upperBound;
    this.#alarmBytes = freeBytes - Math.max(0, allowedBytes - usedBytes);
    for (const { task, bytes, hasClaim } of guestsToStop(guests, allowedBytes)) {
      this.#stoppedForMemory.add(task);
      if (bytes > lentBytes) task.stop('memory-limit', `the limit is ${formatSize(lentBytes)}`);
      else if (!hasClaim && outgrowsMemory(bytes, memory, usedBytes))
        task.stop('memory-limit', `its machine has less than ${formatSize(bytes)} to spare`);
      else task.stop('evicted', SHORTAGES.memory);
    }
  }

  #memoryUse(lentBytes: number, freeBytes: number, measure: (task: TaskSupervisor) => number): MemoryUse {
    const uses = [...this.#tasks].map((task) => ({
      task,
      bytes: measure(task),
      hasClaim: task.spec.guest?.claimsMemory,
    }));
    const [stopped, running] = partition(uses, ({ task }) => this.#stoppedForMemory.has(task));
    const [guests, own] = partition(running, ({ task }) => task.spec.guest !== undefined);
    // The memory of stopped guests is about to be free.
    const memory = { lentBytes, ownBytes: totalBytes(own), availableBytes: freeBytes + totalBytes(stopped) };
    const usedBytes = totalBytes(guests);
    return { guests, memory, usedBytes, allowedBytes: guestMemoryBytes(memory, usedBytes) };
  }

  /** The machine's free memory and disk cost little to read, and say when it is worth measuring each task. */
  #poll(disk: GuestDiskMonitor, spoolDir: string): void {
    this.#isPolling = disk.hasGuests;
    if (!this.#isPolling) return;
    let roomBytes = Number.POSITIVE_INFINITY;
    try {
      const space = spaceOf(statfsSync(spoolDir));
      roomBytes = guestRoomBytes(space);
      void disk.check(space);
    } catch {
      // The spool cannot be read just now, and the next poll comes soon.
    }
    const beganMs = performance.now();
    if (freemem() < this.#alarmBytes && beganMs >= this.#nextListingMs) {
      this.checkMemory(new ProcessTable());
      this.#nextListingMs = beganMs + (performance.now() - beganMs) / LISTING_SHARE;
    }
    const safeMs = Math.min(roomBytes, freemem() - this.#alarmBytes) / POLL.fastestBytesPerMs;
    setTimeout(() => this.#poll(disk, spoolDir), Math.min(Math.max(safeMs, POLL.soonestMs), POLL.latestMs));
  }
}

/** Returns no processes for a task that has not started, or whose directory cannot be read just now. */
function processesOf(dir: AttemptDir, table: ProcessTable): ProcessInfo[] {
  try {
    const leader = dir.claim()?.pid;
    return leader === undefined ? [] : table.processTree(leader);
  } catch {
    return [];
  }
}
