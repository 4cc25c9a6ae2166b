import { readdirSync, readlinkSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { allProcesses, type ProcessInfo, processInfo, readProc } from '@intertie/common';

const KILL_POLL_MS = 10;
const MAX_PAUSE_ROUNDS = 5;

function isAlive({ pid, startTicks }: ProcessInfo): boolean {
  return processInfo(pid)?.startTicks === startTicks;
}

function kibibytes(text: string, field: string): number | undefined {
  const amount = new RegExp(`^${field}:\\s+(\\d+) kB`, 'm').exec(text)?.[1];
  return amount === undefined ? undefined : Number(amount) * 1024;
}

/** Memory that cannot simply be dropped. Mapped files can, so a large input does not count. */
function residentBytes({ pid }: ProcessInfo): number {
  const status = readProc(pid, 'status');
  return (kibibytes(status, 'RssAnon') ?? 0) + (kibibytes(status, 'RssShmem') ?? 0);
}

/** The same, with pages that processes share counted once among them. Much slower to read. */
function proportionalBytes(process: ProcessInfo): number {
  const rollup = readProc(process.pid, 'smaps_rollup');
  const anonymous = kibibytes(rollup, 'Pss_Anon');
  return anonymous === undefined ? residentBytes(process) : anonymous + (kibibytes(rollup, 'Pss_Shmem') ?? 0);
}

/** What these processes hold in files that have no name, and that `du` therefore cannot see. */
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
      // It has just ended.
    }
  }
  return bytes;
}

function sumOver(processes: readonly ProcessInfo[], measure: (process: ProcessInfo) => number): number {
  return processes.reduce((total, process) => total + measure(process), 0);
}

/** The memory that these processes hold, files made by memfd_create included. */
export function memoryInUse(processes: readonly ProcessInfo[]): number {
  const { inMemory } = deletedFileBytes(processes);
  // A file that is mapped as well counts among the shared pages already.
  const sharedBytes = ({ pid }: ProcessInfo): number =>
    kibibytes(readProc(pid, 'smaps_rollup'), 'Pss_Shmem') ?? 0;
  const unmappedBytes = inMemory > 0 ? Math.max(0, inMemory - sumOver(processes, sharedBytes)) : 0;
  return sumOver(processes, proportionalBytes) + unmappedBytes;
}

/** At least `memoryInUse`, and much quicker to read. */
export function memoryUpperBound(processes: readonly ProcessInfo[]): number {
  return sumOver(processes, residentBytes) + deletedFileBytes(processes).inMemory;
}

export function exceedsMemory(processes: readonly ProcessInfo[], limitBytes: number): boolean {
  return memoryUpperBound(processes) > limitBytes && memoryInUse(processes) > limitBytes;
}

/** The machine's processes at one moment. */
export class ProcessTable {
  readonly #children = new Map<number, ProcessInfo[]>();
  readonly #sessions = new Map<number, ProcessInfo[]>();

  constructor() {
    for (const process of allProcesses()) {
      addTo(this.#children, process.parent, process);
      addTo(this.#sessions, process.session, process);
    }
  }

  /** All of a session, and all that they started, even in sessions of their own. */
  processTree(session: number): ProcessInfo[] {
    return this.#withDescendants(this.#sessions.get(session) ?? []);
  }

  /** Those of the family whose line of parents no longer leads to its leader. */
  orphans(leader: number): ProcessInfo[] {
    const attached = new Set(this.#withDescendants(this.#children.get(leader) ?? []));
    return this.processTree(leader).filter((process) => process.pid !== leader && !attached.has(process));
  }

  #withDescendants(processes: ProcessInfo[]): ProcessInfo[] {
    const found = new Set(processes);
    for (const { pid } of found) for (const child of this.#children.get(pid) ?? []) found.add(child);
    return [...found];
  }
}

function addTo(groups: Map<number, ProcessInfo[]>, key: number, process: ProcessInfo): void {
  const group = groups.get(key);
  if (group) group.push(process);
  else groups.set(key, [process]);
}

export function kill(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended by itself.
  }
}

/**
 * Sends SIGTERM to those of a family that `isTarget`, once each. They are paused meanwhile, so that
 * no new child is missed, and so that what a handler starts is not signalled.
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

/** Resolves once they are all gone, so that nothing can change a file while it is being collected. */
export async function killProcessTree(session: number): Promise<void> {
  // Killed processes lose their parents, so those seen once are remembered.
  for (let doomed = new ProcessTable().processTree(session); doomed.length > 0; ) {
    // The wrapper's group first and at once, or it would record our signal as the command's own end.
    for (const pid of [-session, ...doomed.map((process) => process.pid)]) kill(pid);
    await sleep(KILL_POLL_MS);
    const left = [...doomed.filter(isAlive), ...new ProcessTable().processTree(session)];
    doomed = [...new Map(left.map((process) => [process.pid, process])).values()];
  }
}
