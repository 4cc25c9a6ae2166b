import { spawn } from 'node:child_process';
import { quoted, TASK_SHELL_NAME, taskShellDirectoryOf, workingDirectoryOf } from '@intertie/common';
import type { AttemptDir } from '../../spool/attempt-dir.ts';

const IDLE_MS = 1_000;

/** Process ids are reused, so the id in a claim counts only while that process is the attempt's own shell. */
export function isShellOf(dir: AttemptDir, pid: number): boolean {
  return taskShellDirectoryOf(pid) === dir.root;
}

/** The task shell, the wrapper's pipes and bubblewrap stay in the attempt's directory. The task starts elsewhere. */
export function belongsToWrapper(dir: AttemptDir, pid: number): boolean {
  return workingDirectoryOf(pid) === dir.root;
}

/**
 * A shell in a session of its own, which runs one wrapper after another: forking Node.js for each would
 * cost a short task a tenth of its time. If the runner dies, the shell finishes its task and then exits.
 */
export class TaskShell {
  readonly #shell = spawn('/bin/sh', ['-s', TASK_SHELL_NAME], {
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  /** The pid is undefined if the shell could not be started. */
  readonly pid = this.#shell.pid;
  #onEnd: (() => void) | undefined;
  #isUsable = true;

  constructor() {
    const die = (): void => {
      this.#isUsable = false;
      this.#end();
    };
    this.#shell.on('error', die).on('exit', die);
    // A failed write means that the shell has died, which the handlers above report.
    this.#shell.stdin?.on('error', () => undefined);
    this.#shell.stdout?.on('data', () => this.#end());
  }

  get isUsable(): boolean {
    return this.#isUsable;
  }

  /** Calls `onEnd` once, when the wrapper has ended or the shell has. */
  run(dir: AttemptDir, onEnd: () => void): void {
    this.#onEnd = onEnd;
    this.#shell.stdin?.write(`cd ${quoted(dir.root)} && . ./wrapper </dev/null >/dev/null; cd /; echo\n`);
  }

  close(): void {
    this.#isUsable = false;
    this.#shell.stdin?.end();
  }

  #end(): void {
    const onEnd = this.#onEnd;
    this.#onEnd = undefined;
    onEnd?.();
  }
}

export class TaskShells {
  readonly #idle = new Map<TaskShell, NodeJS.Timeout>();

  take(): TaskShell {
    for (const shell of this.#idle.keys()) {
      this.#remove(shell);
      if (shell.isUsable) return shell;
    }
    return new TaskShell();
  }

  /** Takes back a shell whose task has ended by itself. Returns false if the shell cannot be used again. */
  keep(shell: TaskShell): boolean {
    if (!shell.isUsable) return false;
    const close = (): void => {
      this.#remove(shell);
      shell.close();
    };
    this.#idle.set(shell, setTimeout(close, IDLE_MS));
    return true;
  }

  #remove(shell: TaskShell): void {
    clearTimeout(this.#idle.get(shell));
    this.#idle.delete(shell);
  }
}
