// An attempt's directory is the whole record of its run. The task itself sees only `work` and `tmp`.
import { closeSync, fsyncSync, openSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from '@intertie/common';
import type { Cause } from '@intertie/protocol';

/** The folder in the spool that has a directory for each attempt. */
export const TASKS_DIR = 'tasks';

/** The folder in the spool in which a cluster's nodes keep the fingerprints of their systems. */
export const SYSTEMS_DIR = 'systems';

export type AttemptFile =
  | 'work'
  | 'tmp'
  | 'stdout'
  | 'stderr'
  /** What has arrived of an interactive task's stdin, and the mark that no more will come. */
  | 'stdin'
  | 'stdin-closed'
  /** The scripts. `rank` starts one rank of a task that spans nodes. */
  | 'wrapper'
  | 'rank'
  | 'command'
  /** The claim is created once, by whoever comes first: the wrapper, or a gateway that forbids the start. */
  | 'claim'
  /** This file is not empty once the runtime and the tags are set up. */
  | 'ready'
  /** The command's exit code, and why the site stopped it. Each has the time since boot. */
  | 'exit'
  | 'stopped'
  /** The names of the cached trees that the task mounts, one on each line. */
  | 'trees'
  /** A link to the layout of the task's mounts, which is kept while any attempt has such a link. */
  | 'layout'
  /** For a traced task: what it was not sent, the script that reads strace's log, and that log, compressed. */
  | 'withheld'
  | 'trace-reader'
  | 'trace-log'
  /** Also for a traced task: its writable trees, each at its absolute path, and how they stood before and after it. */
  | 'work/files'
  | 'files-before'
  | 'files-after'
  /** The script that checks the node's system before a copy starts, and what it found. */
  | 'check-system'
  | 'system'
  | 'gpus'
  | 'cpus'
  /** The files below belong to a batch job. `submitted` is written first, so that no job is submitted twice. */
  | 'submitted'
  /** A guest's job is running as a placeholder, and waits for `go`. */
  | 'holding'
  | 'go'
  /** The name of the node that the job ran on, or a list of several. */
  | 'node'
  /** The boot id of the node that ran the wrapper, which may be the gateway's own machine. */
  | 'boot'
  /** What that node said of its CPU and its C library. */
  | 'abi'
  /** The exit code of the first rank to fail. */
  | 'failed-rank'
  /** The wrapper has finished writing the logs. */
  | 'over'
  /** The batch system's own messages about the job. */
  | 'batch-log';

const FORBIDDEN = 'forbidden';

export interface StopReason {
  cause: Cause;
  detail: string;
}

interface Stop extends StopReason {
  uptimeMs: number;
}

/** Time since boot, which every process can read and which a change of the clock does not move. */
export function uptimeMs(): number {
  return Math.round(Number.parseFloat(readFileSync('/proc/uptime', 'utf8')) * 1000);
}

export class AttemptDir {
  constructor(readonly root: string) {}

  path(name: AttemptFile): string {
    return `${this.root}/${name}`;
  }

  /** Returns empty text for a missing file. */
  read(name: AttemptFile): string {
    try {
      return readFileSync(this.path(name), 'utf8');
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return '';
      throw error;
    }
  }

  /** Throws if the file system fails, so that a failure is not taken for a missing file. */
  has(name: AttemptFile): boolean {
    return statSync(this.path(name), { throwIfNoEntry: false }) !== undefined;
  }

  /** Whether the wrapper has won the claim, even if it has not yet written its process id there. */
  hasStarted(): boolean {
    return this.has('claim') && this.read('claim') !== FORBIDDEN;
  }

  /** Whether the command itself has begun. */
  isReady(): boolean {
    return (statSync(this.path('ready'), { throwIfNoEntry: false })?.size ?? 0) > 0;
  }

  claim(): { pid: number; uptimeMs: number } | undefined {
    const record = this.#numberAndTime('claim');
    return record && { pid: record[0], uptimeMs: record[1] };
  }

  exit(): { code: number; uptimeMs: number } | undefined {
    const record = this.#numberAndTime('exit');
    return record && { code: record[0], uptimeMs: record[1] };
  }

  /** How long a guest's job was a placeholder. */
  heldMs(): number {
    if (!this.has('holding')) return 0;
    const writtenMs = (name: AttemptFile): number => statSync(this.path(name)).mtimeMs;
    return Math.max(0, Math.round(writtenMs('claim') - writtenMs('holding')));
  }

  stopped(): Stop | undefined {
    // Most tasks are not stopped, and a failed read costs more than a stat.
    const text = this.has('stopped') ? this.read('stopped') : '';
    return text.endsWith('}') ? JSON.parse(text) : undefined;
  }

  /** Only the first reason is kept. It never throws, because a task must be stopped on a full disk too. */
  markStopped(cause: Cause, detail: string, atUptimeMs = uptimeMs()): void {
    const stop: Stop = { cause, detail, uptimeMs: atUptimeMs };
    try {
      writeFileSync(this.path('stopped'), JSON.stringify(stop), { flag: 'wx' });
    } catch {}
  }

  /** Takes the claim. True if the task had not started, and so never will. Throws if the spool cannot say just now. */
  forbidStart(): boolean {
    let claim: number;
    try {
      claim = openSync(this.path('claim'), 'wx');
    } catch (error) {
      const code = errorCode(error);
      if (code === 'EEXIST') return this.read('claim') === FORBIDDEN;
      // A missing directory proves something only while the spool itself is mounted.
      if (code === 'ENOENT' && statSync(dirname(this.root)).isDirectory()) return true;
      throw error;
    }
    try {
      writeFileSync(claim, FORBIDDEN);
    } catch {
      // On a full disk the claim stays empty, and still keeps the wrapper out.
    } finally {
      closeSync(claim);
    }
    return true;
  }

  /** Makes the claim survive a power cut, since a job in a batch system's queue survives one too. */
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

  #numberAndTime(name: AttemptFile): [number, number] | undefined {
    const match = /^(\d+) ([\d.]+)\n$/.exec(this.read(name));
    return match ? [Number(match[1]), Math.round(Number(match[2]) * 1000)] : undefined;
  }
}
