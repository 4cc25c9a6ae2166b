import { readdirSync, readlinkSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { allProcesses, type ProcessInfo, processInfo, readProc } from '@intertie/common';
import { groupBy, sumBy, uniqBy } from 'es-toolkit';

const KILL_POLL_MS = 10;
const MAX_PAUSE_ROUNDS = 5;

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

/** At least `memoryInUse`, and much quicker to read. */
export function memoryUpperBound(processes: readonly ProcessInfo[]): number {
  return sumBy(processes, residentBytes) + deletedFileBytes(processes).inMemory;
}

export function exceedsMemory(processes: readonly ProcessInfo[], limitBytes: number): boolean {
  return memoryUpperBound(processes) > limitBytes && memoryInUse(processes) > limitBytes;
}

/** The machine's processes at one moment. */
export class ProcessTable {
  readonly #all = allProcesses();
  readonly #children = groupBy(this.#all, ({ parent }) => parent);
  readonly #sessions = groupBy(this.#all, ({ session }) => session);

  /** A session's processes and all their descendants, even those in sessions of their own. */
  processTree(session: number): ProcessInfo[] {
    return this.#withDescendants(this.#sessions[session] ?? []);
  }

  /** The processes of the tree that are no longer descendants of its leader. */
  orphans(leader: number): ProcessInfo[] {
    const attached = new Set(this.#withDescendants(this.#children[leader] ?? []));
    return this.processTree(leader).filter((process) => process.pid !== leader && !attached.has(process));
  }

  #withDescendants(processes: ProcessInfo[]): ProcessInfo[] {
    const found = new Set(processes);
    for (const { pid } of found) for (const child of this.#children[pid] ?? []) found.add(child);
    return [...found];
  }
}

export function kill(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(pid, signal);
  } catch {
    // The process has ended by itself.
  }
}

/**
 * Sends SIGTERM once to each process of the session's tree for which `isTarget` is true.
 * They are paused meanwhile, so that no new child is missed, and so that what a handler starts is not signalled.
 */
export function terminateProcessTree(session: number, isTarget: (pid: number) => boolean): void {
  const paused = new Set<number>();
  for (let round = 0; round < MAX_PAUSE_ROUNDS; round++) {
    const found = new ProcessTable()
      .processTree(session)
      .filter(({ pid }) => !paused.has(pid) && isTarget(pid));
    if (found.length === 0) break;
    for (const { pid } of found) {
      kill(pid, 'SIGSTOP');
      paused.add(pid);
    }
  }
  for (const signal of ['SIGTERM', 'SIGCONT'] as const) for (const pid of paused) kill(pid, signal);
}

/** Resolves once all the processes are gone, so that nothing can change a file while it is being collected. */
export async function killProcessTree(session: number): Promise<void> {
  // Killed processes lose their parents, so those seen once are remembered.
  for (let left = new ProcessTable().processTree(session); left.length > 0; ) {
    // The wrapper's process group is killed first and as a whole, or it would record our signal as the command's own end.
    for (const pid of [-session, ...left.map((process) => process.pid)]) kill(pid);
    await sleep(KILL_POLL_MS);
    const alive = left.filter(({ pid, startTicks }) => processInfo(pid)?.startTicks === startTicks);
    left = uniqBy([...alive, ...new ProcessTable().processTree(session)], ({ pid }) => pid);
  }
}
