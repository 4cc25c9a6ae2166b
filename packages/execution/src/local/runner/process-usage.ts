// Measures the memory and the hidden disk space that a task's processes hold.
import { readdirSync, readlinkSync, statSync } from 'node:fs';
import { type ProcessInfo, readProc } from '@intertie/common';
import { sumBy } from 'es-toolkit';

function bytesOfField(text: string, field: string): number | undefined {
  const amount = new RegExp(`^${field}:\\s+(\\d+) kB`, 'm').exec(text)?.[1];
  return amount === undefined ? undefined : Number(amount) * 1024;
}

/** The memory that the kernel cannot reclaim. It can reclaim mapped files, so a large input does not count. */
function residentBytes({ pid }: ProcessInfo): number {
  const status = readProc(pid, 'status');
  return (bytesOfField(status, 'RssAnon') ?? 0) + (bytesOfField(status, 'RssShmem') ?? 0);
}

/** Like `residentBytes`, but a page that processes share is divided among them. It is much slower to read. */
function proportionalBytes(process: ProcessInfo): number {
  const rollup = readProc(process.pid, 'smaps_rollup');
  const anonymous = bytesOfField(rollup, 'Pss_Anon');
  return anonymous === undefined
    ? residentBytes(process)
    : anonymous + (bytesOfField(rollup, 'Pss_Shmem') ?? 0);
}

/** The size of the deleted or anonymous files that these processes have open, which `du` cannot see. */
export function deletedFileBytes(processes: readonly ProcessInfo[]): { onDisk: number; inMemory: number } {
  const bytes = { onDisk: 0, inMemory: 0 };
  const seen = new Set<string>();
  for (const { pid } of processes) {
    try {
      for (const path of readdirSync(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`)) {
        const stats = statSync(path, { throwIfNoEntry: false });
        if (!stats?.isFile() || stats.nlink > 0 || seen.has(`${stats.dev}/${stats.ino}`)) continue;
        seen.add(`${stats.dev}/${stats.ino}`);
        bytes[readlinkSync(path).startsWith('/memfd:') ? 'inMemory' : 'onDisk'] += 512 * stats.blocks;
      }
    } catch {
      // The process has just ended.
    }
  }
  return bytes;
}

/** The memory that these processes hold, files made by memfd_create included. */
export function memoryInUse(processes: readonly ProcessInfo[]): number {
  const { inMemory } = deletedFileBytes(processes);
  // A file that is mapped as well counts among the shared pages already.
  const sharedBytes = ({ pid }: ProcessInfo): number =>
    bytesOfField(readProc(pid, 'smaps_rollup'), 'Pss_Shmem') ?? 0;
  const unmappedBytes = inMemory > 0 ? Math.max(0, inMemory - sumBy(processes, sharedBytes)) : 0;
  return sumBy(processes, proportionalBytes) + unmappedBytes;
}

/** This figure is never below `memoryInUse`, and is much quicker to read. */
export function memoryUpperBound(processes: readonly ProcessInfo[]): number {
  return sumBy(processes, residentBytes) + deletedFileBytes(processes).inMemory;
}

export function exceedsMemory(processes: readonly ProcessInfo[], limitBytes: number): boolean {
  return memoryUpperBound(processes) > limitBytes && memoryInUse(processes) > limitBytes;
}
