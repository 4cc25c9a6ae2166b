import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { nonce } from '../wire/tampering.ts';

export const INPUT = 'input.txt';
export const OUTPUT = 'output.txt';
const STDERR_TAIL_CHARS = 300;

/** Runs the --submit command once. docs/implementers/testnets.md says what that command must do. */
export class Submission {
  /** Only the suite advertises this tag, so the task can go nowhere else. */
  readonly tag = `conformance-${nonce()}`;
  readonly input = `${nonce()}\n`;
  hasEnded = false;
  stderrTail = '';
  readonly #dir = mkdtempSync(join(tmpdir(), 'intertie-conformance-'));
  #child: ChildProcess | undefined;

  start(command: string): void {
    writeFileSync(join(this.#dir, INPUT), this.input);
    // The command gets its own process group, so that a signal reaches all its processes, as Ctrl-C would.
    const child = spawn('/bin/sh', ['-c', command], {
      cwd: this.#dir,
      env: { ...process.env, CONFORMANCE_TAG: this.tag },
      stdio: ['ignore', 'ignore', 'pipe'],
      detached: true,
    });
    child.stderr.setEncoding('utf8').on('data', (text) => {
      this.stderrTail = (this.stderrTail + text).slice(-STDERR_TAIL_CHARS);
    });
    for (const event of ['close', 'error'])
      child.on(event, () => {
        this.hasEnded = true;
      });
    this.#child = child;
  }

  /** The output file that the gateway delivered, if any. */
  output(): string | undefined {
    try {
      return readFileSync(join(this.#dir, OUTPUT), 'utf8');
    } catch {
      return undefined;
    }
  }

  cancel(): void {
    this.#signal('SIGINT');
  }

  discard(): void {
    this.#signal('SIGKILL');
    this.#child?.stderr?.destroy();
    rmSync(this.#dir, { recursive: true, force: true, maxRetries: 3 });
  }

  #signal(signal: NodeJS.Signals): void {
    try {
      if (this.#child?.pid && !this.hasEnded) process.kill(-this.#child.pid, signal);
    } catch {
      // The command has just ended.
    }
  }
}
