import { setTimeout as sleep } from 'node:timers/promises';
import { allProcesses, type ProcessInfo, processInfo } from '@intertie/common';
import { groupBy, uniqBy } from 'es-toolkit';

const KILL_POLL_MS = 10;
const MAX_PAUSE_ROUNDS = 5;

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
