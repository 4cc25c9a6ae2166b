// An attempt's directory is the whole record of its run. The task itself sees only `work` and `tmp`.
import { closeSync, fsyncSync, openSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Cause } from '@intertie/protocol';

/** In the spool. It has a directory for each attempt. */
export const TASKS_DIR = 'tasks';

export type AttemptFile =
  | 'work'
  | 'tmp'
  | 'stdout'
  | 'stderr'
  /** What has come of an interactive task's stdin, and the mark that this is all. */
  | 'stdin'
  | 'stdin-closed'
  /** The scripts. `rank` starts one rank of a task that spans nodes. */
  | 'wrapper'
  | 'rank'
  | 'command'
  /** Marks inputs as copies, where the launch alone cannot tell that the first release did not mount them. */
  | 'inputs-copied'
  /** Created once, by whoever comes first: the wrapper, or a recovery that forbids it to start. */
  | 'claim'
  /** Not empty once the sandbox and the tags are set up. */
  | 'ready'
  | 'exit'
  | 'stopped'
  | 'gpus'
  | 'cpus'
  /** The rest are a batch job's. This one is written before the job is submitted, so that it never is again. */
  | 'submitted'
  /** A guest's job is running, and waits for `go`. */
  | 'holding'
  | 'go'
  /** The name of the node that it ran on, or a list of several. */
  | 'node'
  /** The boot id of the node that ran the wrapper, which may be the gateway's own machine. */
  | 'boot'
  /** The exit code of the first rank to fail. */
  | 'failed-rank'
  /** The logs are whole. */
  | 'over'
  /** What the batch system itself has to say, of the job and of its ranks. */
  | 'batch-log'
  | 'srun-log';

const FORBIDDEN = 'forbidden';

export interface StopReason {
  cause: Cause;
  detail: string;
}

export interface Stop extends StopReason {
  uptimeMs: number;
}

/** Time since boot, which every process can read and no clock step moves. */
export function uptimeMs(): number {
  return Math.round(Number.parseFloat(readFileSync('/proc/uptime', 'utf8')) * 1000);
}

export class AttemptDir {
  constructor(readonly root: string) {}

  path(part: AttemptFile): string {
    return `${this.root}/${part}`;
  }

  /** Empty for a file that is not there. */
  read(part: AttemptFile): string {
    try {
      return readFileSync(this.path(part), 'utf8');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return '';
      throw error;
    }
  }

  /** Throws where the file system cannot say. */
  has(part: AttemptFile): boolean {
    return statSync(this.path(part), { throwIfNoEntry: false }) !== undefined;
  }

  /** Whether the wrapper has won the claim, even if it has yet to fill it in. */
  hasStarted(): boolean {
    return this.has('claim') && this.read('claim') !== FORBIDDEN;
  }

  /** Whether the command itself has begun. */
  isReady(): boolean {
    return (statSync(this.path('ready'), { throwIfNoEntry: false })?.size ?? 0) > 0;
  }

  claim(): { pid: number; uptimeMs: number } | undefined {
    const [pid, uptimeMs] = this.#numberAndTime('claim') ?? [];
    return pid === undefined || uptimeMs === undefined ? undefined : { pid, uptimeMs };
  }

  exit(): { code: number; uptimeMs: number } | undefined {
    const [code, uptimeMs] = this.#numberAndTime('exit') ?? [];
    return code === undefined || uptimeMs === undefined ? undefined : { code, uptimeMs };
  }

  /** How long a guest's job was a placeholder. */
  heldMs(): number {
    if (!this.has('holding')) return 0;
    return Math.max(
      0,
      Math.round(statSync(this.path('claim')).mtimeMs - statSync(this.path('holding')).mtimeMs),
    );
  }

  stopped(): Stop | undefined {
    // Usually there is none, and an error costs more than a look.
    const text = this.has('stopped') ? this.read('stopped') : '';
    return text.endsWith('}') ? JSON.parse(text) : undefined;
  }

  /** The first reason stands. On a full disk none does, and the task must still be stopped. */
  markStopped(cause: Cause, detail: string, atUptimeMs = uptimeMs()): void {
    try {
      writeFileSync(this.path('stopped'), JSON.stringify({ cause, detail, uptimeMs: atUptimeMs }), {
        flag: 'wx',
      });
    } catch {}
  }

  /** True if the task has not started. Then it never will. Throws where that cannot be known: ask again later. */
  forbidStart(): boolean {
    let claim: number;
    try {
      claim = openSync(this.path('claim'), 'wx');
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EEXIST') return this.read('claim') === FORBIDDEN;
      // A missing directory proves something only while the spool itself is mounted.
      if (code === 'ENOENT' && statSync(dirname(this.root)).isDirectory()) return true;
      throw error;
    }
    try {
      writeFileSync(claim, FORBIDDEN);
    } catch {
      // On a full disk it stays empty, and still keeps the wrapper out.
    } finally {
      closeSync(claim);
    }
    return true;
  }

  /** Makes a forbidden start stay so after a power cut, which a job in a batch system's queue outlives. */
  syncClaim(): void {
    if (!this.has('claim')) return;
    for (const path of [this.path('claim'), this.root]) {
      const file = openSync(path, 'r');
      try {
        fsyncSync(file);
      } finally {
        closeSync(file);
      }
    }
  }

  #numberAndTime(part: AttemptFile): [number, number] | undefined {
    const match = /^(\d+) ([\d.]+)\n$/.exec(this.read(part));
    return match ? [Number(match[1]), Math.round(Number(match[2]) * 1000)] : undefined;
  }
}
