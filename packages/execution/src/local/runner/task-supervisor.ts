import { formatDuration, formatSize, type ProcessInfo } from '@intertie/common';
import type { Cause } from '@intertie/protocol';
import { sum, sumBy } from 'es-toolkit';
import { GRACE_SECONDS } from '../../scripts/background.ts';
import { type AttemptDir, uptimeMs } from '../../spool/attempt-dir.ts';
import { diskUsageOf } from '../../spool/disk-usage.ts';
import type { RunSpec } from './messages.ts';
import { kill, killProcessTree, type ProcessTable, terminateProcessTree } from './process-table.ts';
import { deletedFileBytes, exceedsMemory } from './process-usage.ts';
import { belongsToWrapper, isShellOf, type TaskShell, type TaskShells } from './task-shells.ts';

/** A task's process limit leaves out its task shell, two subshells, two `cat`s, bubblewrap and the shell inside. */
const HELPER_PROCESSES = 7;
const MIN_DISK_CHECK_MS = 2_000;
/** Measuring takes at most about this share of the time. */
export const MEASURING_SHARE = 0.05;
/** How long the logs of a command that has exited may stay open. */
const DRAIN_MS = 10_000;
/** Only these causes get a grace period. With any other, the machine needs its resources back at once. */
const CAUSES_WITH_GRACE: readonly Cause[] = ['cancelled', 'time-limit'];

/** Starts or adopts one attempt's processes, holds them to their limits, and reports when none is left. */
export class TaskSupervisor {
  #leader: number | undefined;
  /** The task shell is this runner's child, so its end comes as an event. An adopted one must be polled. */
  #isChild = false;
  #ending = false;
  /** When to send SIGKILL. This is set once the task has been sent SIGTERM. */
  #killAtUptimeMs: number | undefined;
  readonly #failedSteps: (() => void)[] = [];
  readonly #sinceMs = performance.now();
  #nextDiskCheckMs = this.#sinceMs + MIN_DISK_CHECK_MS;

  constructor(
    readonly dir: AttemptDir,
    readonly spec: RunSpec,
    private readonly shells: TaskShells,
    private readonly onOver: () => void,
  ) {}

  get ageMs(): number {
    return performance.now() - this.#sinceMs;
  }

  start(): void {
    this.#withRetry(() => this.#start());
  }

  stop(cause: Cause, detail: string): void {
    this.#withRetry(() => {
      if (this.#ending || this.dir.exit()) return;
      this.dir.markStopped(cause, detail);
      if (CAUSES_WITH_GRACE.includes(cause)) this.#terminate();
      else this.#end(true);
    });
  }

  /** Enforces the task's limits. `table` is given only when the machine's processes have just been listed. */
  check(nowMs: number, table: ProcessTable | undefined): void {
    for (const step of this.#failedSteps.splice(0)) this.#withRetry(step);
    try {
      if (this.#failedSteps.length === 0) this.#check(nowMs, table);
    } catch {
      // The spool cannot be read just now, and the next check comes soon.
    }
  }

  /** A step that cannot read the spool is tried again at each check, and must not end the runner. */
  #withRetry(step: () => void): void {
    try {
      step();
    } catch {
      this.#failedSteps.push(step);
    }
  }

  #start(): void {
    if (this.dir.claim()) {
      this.#adopt();
      return;
    }
    const shell = this.shells.take();
    this.#leader = shell.pid;
    this.#isChild = true;
    shell.run(this.dir, () => this.#withRetry(() => this.#shellEnded(shell)));
  }

  #terminate(): void {
    if (this.#killAtUptimeMs !== undefined) return;
    // With no record of the stop, a handler that exits with 0 would pass for a success.
    if (this.#leader === undefined || !this.dir.isReady() || !this.dir.stopped()) {
      this.#end(true);
      return;
    }
    this.#killAtUptimeMs = uptimeMs() + GRACE_SECONDS * 1000;
    terminateProcessTree(this.#leader, (pid) => !belongsToWrapper(this.dir, pid));
  }

  #shellEnded(shell: TaskShell): void {
    if (this.#ending) return;
    const claim = this.dir.claim();
    if (claim && claim.pid !== shell.pid) {
      shell.close();
      this.#isChild = false;
      this.#adopt();
    } else if (this.spec.isIsolated && this.dir.exit() && this.shells.keep(shell)) this.#end(false);
    else this.#wrapperEnded();
  }

  #check(nowMs: number, table: ProcessTable | undefined): void {
    const leader = this.#leader;
    if (this.#ending || leader === undefined) return;
    if (!this.#isChild && !isShellOf(this.dir, leader)) {
      this.#wrapperEnded();
      return;
    }
    if (this.#killAtUptimeMs !== undefined && nowMs >= this.#killAtUptimeMs) {
      this.#end(true);
      return;
    }
    const { timeLimitMs } = this.spec;
    const sinceMs = timeLimitMs === undefined ? undefined : this.dir.claim()?.uptimeMs;
    if (timeLimitMs !== undefined && sinceMs !== undefined && nowMs - sinceMs >= timeLimitMs) {
      this.stop('time-limit', `the limit is ${formatDuration(timeLimitMs)}`);
    }
    if (!table) return;
    const exit = this.dir.exit();
    if (!exit) this.#checkUsage(table.processTree(leader));
    else if (nowMs - exit.uptimeMs > DRAIN_MS) this.#end(true);
    // With no sandbox, what the command left running would hold its logs open.
    else for (const { pid } of table.orphans(leader)) kill(pid);
  }

  /** Takes over a task that another runner started, perhaps before a reboot. */
  #adopt(): void {
    const pid = this.dir.claim()?.pid;
    this.#leader = pid !== undefined && isShellOf(this.dir, pid) ? pid : undefined;
    const stop = this.dir.stopped();
    if (this.#leader === undefined || (stop && !CAUSES_WITH_GRACE.includes(stop.cause))) this.#end(true);
    else if (stop) this.#killAtUptimeMs = stop.uptimeMs + GRACE_SECONDS * 1000;
  }

  #wrapperEnded(): void {
    const clean = this.dir.exit() !== undefined;
    if (clean && this.#leader !== undefined) kill(-this.#leader);
    this.#end(!clean);
  }

  #checkUsage(processTree: ProcessInfo[]): void {
    const { memoryBytes, processes } = this.spec;
    if (sumBy(processTree, ({ threads }) => threads) - HELPER_PROCESSES > processes) {
      this.stop('process-limit', `the limit is ${processes}, threads included`);
    } else if (exceedsMemory(processTree, memoryBytes)) {
      this.stop('memory-limit', `the limit is ${formatSize(memoryBytes)}`);
    } else if (performance.now() >= this.#nextDiskCheckMs)
      this.#checkDisk(processTree).catch(() => undefined);
  }

  async #checkDisk(processTree: ProcessInfo[]): Promise<void> {
    const { diskBytes, inputBytes } = this.spec;
    const beganMs = performance.now();
    const { onDisk } = deletedFileBytes(processTree);
    this.#nextDiskCheckMs = Number.POSITIVE_INFINITY;
    // A task's own files can run while `ready` is still open, as through a mounted /etc/ld.so.preload.
    const written = (['work', 'tmp', 'stdout', 'stderr', 'ready', 'trace-log'] as const).map((name) =>
      this.dir.path(name),
    );
    const usedBytes = sum(await diskUsageOf(written));
    const nowMs = performance.now();
    this.#nextDiskCheckMs = nowMs + Math.max(MIN_DISK_CHECK_MS, (nowMs - beganMs) / MEASURING_SHARE);
    if (usedBytes + onDisk > diskBytes + inputBytes)
      this.stop('disk-limit', `the limit is ${formatSize(diskBytes)}`);
  }

  #end(killAll: boolean): void {
    if (this.#ending) return;
    this.#ending = true;
    if (killAll && this.#leader !== undefined) void killProcessTree(this.#leader).then(this.onOver);
    else queueMicrotask(this.onOver);
  }
}
