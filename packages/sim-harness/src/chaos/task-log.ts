import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { constants, openSync, rmSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import type { Observation } from '../checker/checker.ts';
import { rightOutputOf } from './workload.ts';

/**
 * The tasks report their own starts and ends here, without any gateway. The log is a named pipe, which can be
 * written through a sandbox's read-only mount and on a full disk, and keeps all lines in one order.
 */
export class TaskLog {
  readonly #lines: string[] = [];
  readonly #pipe: Socket;

  private constructor(readonly path: string) {
    // The pipe is opened for writing too, or it would end whenever no task has it open.
    this.#pipe = new Socket({ fd: openSync(path, constants.O_RDWR), writable: false });
    createInterface(this.#pipe).on('line', (line) => this.#lines.push(line));
  }

  static async open(dir: string): Promise<TaskLog> {
    const path = join(dir, randomUUID());
    await mkdir(dir, { recursive: true });
    await promisify(execFile)('mkfifo', [path]);
    return new TaskLog(path);
  }

  observations(): Observation[] {
    const entries = this.#lines.map((line) => line.split(' '));
    const ended = new Set(entries.filter(([verb]) => verb !== 'started').map(([, attempt]) => attempt));
    return entries.flatMap(([verb, attempt = '', task = '', detail = '']): Observation[] => {
      // A run that was killed could not say when, so it is not counted against its site's CPUs.
      if (verb === 'started')
        return [{ kind: 'started', site: detail, task, attempt, cpus: ended.has(attempt) ? 1 : 0 }];
      if (verb === 'succeeded') return [{ kind: 'ended', attempt, result: rightOutputOf(task, detail) }];
      return [
        { kind: 'ended', attempt },
        { kind: 'spoiled', task },
      ];
    });
  }

  close(): void {
    this.#pipe.destroy();
    rmSync(this.path, { force: true });
  }
}
