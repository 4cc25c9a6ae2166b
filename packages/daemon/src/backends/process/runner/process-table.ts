import { readdirSync, readlinkSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { allProcesses, type ProcessInfo, processInfo, readProc } from '@intertie/api';

const KILL_POLL_MS = 10;

function isAlive({ pid, startTicks }: ProcessInfo): boolean {
  return processInfo(pid)?.startTicks === startTicks;
}

function kibibytes(text: string, field: string): number | undefined {
  const amount = new RegExp(`^${field}:\\s+(\\d+) kB`, 'm').exec(text)?.[1];
  return amount === undefined ? undefined : Number(amount) * 1024;
}

/** Memory that cannot simply be dropped. Mapped files can, so a large input does not count. */
export function residentBytes({ pid }: ProcessInfo): number {
  const status = readProc(pid, 'status');
  return (kibibytes(status, 'RssAnon') ?? 0) + (kibibytes(status, 'RssShmem') ?? 0);
}

/** The same, with pages that processes share counted once among them. Much slower to read. */
export function proportionalBytes(process: ProcessInfo): number {
  const rollup = readProc(process.pid, 'smaps_rollup');
  const anonymous = kibibytes(rollup, 'Pss_Anon');
  return anonymous === undefined ? residentBytes(process) : anonymous + (kibibytes(rollup, 'Pss_Shmem') ?? 0);
}

/** What these processes hold in files that have no name, and that `du` therefore cannot see. */
export function namelessBytes(processes: readonly ProcessInfo[]): { onDisk: number; inMemory: number } {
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
  family(session: number): ProcessInfo[] {
    return this.#withDescendants(this.#sessions.get(session) ?? []);
  }

  /** Those of the family whose line of parents no longer leads to its leader. */
  orphans(leader: number): ProcessInfo[] {
    const attached = new Set(this.#withDescendants(this.#children.get(leader) ?? []));
    return this.family(leader).filter((process) => process.pid !== leader && !attached.has(process));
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

export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

/** Resolves once they are all gone, so that nothing can change a file while it is being collected. */
export async function killFamily(session: number): Promise<void> {
  // Killed processes lose their parents, so those seen once are remembered.
  for (let doomed = new ProcessTable().family(session); doomed.length > 0; ) {
    // The wrapper's group first and at once, or it would record our signal as the command's own end.
    for (const pid of [-session, ...doomed.map((process) => process.pid)]) kill(pid);
    await sleep(KILL_POLL_MS);
    const left = [...doomed.filter(isAlive), ...new ProcessTable().family(session)];
    doomed = [...new Map(left.map((process) => [process.pid, process])).values()];
  }
}
