// The parsers run in a process of their own, so that a hang or a full heap is a result like any other.

import { type ChildProcess, fork } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { processorMs } from '../support/processor-time.ts';
import type { NamedTarget, Outcome } from './target.ts';

const HEAP_MIB = 768;
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A parser that waits for something uses no processor, and is given this many times as long by the clock. */
const IDLE_FACTOR = 10;

/** Kills a child that has used too much processor time. A limit by the clock would fail on a busy machine. */
function killIfStuck(child: ChildProcess, timeoutMs: number): NodeJS.Timeout {
  const startMs = performance.now();
  let firstMs: number | undefined;
  return setInterval(() => {
    if (child.exitCode !== null || child.signalCode !== null) return;
    firstMs ??= processorMs(child.pid as number);
    const [workedMs, waitedMs] = [processorMs(child.pid as number) - firstMs, performance.now() - startMs];
    if (workedMs > timeoutMs || waitedMs > IDLE_FACTOR * timeoutMs) child.kill('SIGKILL');
  }, 250);
}

export class ParserProcess {
  targets: NamedTarget[] = [];
  #dir = mkdtempSync(join(tmpdir(), 'intertie-fuzz-'));
  #child: ChildProcess | undefined;

  /** An input that takes more than `timeoutMs` of processor time counts as a hang. */
  constructor(private readonly timeoutMs: number) {}

  /** `entry` is a module that calls `serve`. */
  async open(entry = join(ROOT, 'scripts/fuzz/targets/index.ts')): Promise<this> {
    mkdirSync(join(this.#dir, 'work'));
    symlinkSync(join(ROOT, 'node_modules'), join(this.#dir, 'node_modules'));
    await build({
      entryPoints: [entry],
      outfile: join(this.#dir, 'targets.mjs'),
      bundle: true,
      platform: 'node',
      format: 'esm',
      target: 'node20',
      external: ['level'],
      define: { REPOSITORY_ROOT: JSON.stringify(ROOT) },
      banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
    });
    await this.#start();
    return this;
  }

  async attempt(name: string, input: Uint8Array): Promise<Outcome> {
    const child = this.#child?.connected ? this.#child : await this.#start();
    child.send({ name, input });
    const timer = killIfStuck(child, this.timeoutMs);
    return this.#reply<Outcome>(child).finally(() => clearInterval(timer));
  }

  close(): void {
    this.#child?.kill('SIGKILL');
    rmSync(this.#dir, { recursive: true, force: true, maxRetries: 5 });
  }

  async #start(): Promise<ChildProcess> {
    this.#child = fork(join(this.#dir, 'targets.mjs'), {
      cwd: join(this.#dir, 'work'),
      execArgv: [`--max-old-space-size=${HEAP_MIB}`],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    const reply = await this.#reply<{ targets: NamedTarget[] }>(this.#child);
    if ('problem' in reply) throw new Error(`The parsers did not load: ${reply.problem}`);
    this.targets = reply.targets;
    return this.#child;
  }

  #reply<Reply>(child: ChildProcess): Promise<Reply | { kind: 'failed'; problem: string }> {
    return new Promise((resolve) => {
      let stderr = '';
      const settle: typeof resolve = (outcome) => {
        child.removeAllListeners('message').removeAllListeners('close').stderr?.removeAllListeners('data');
        resolve(outcome);
      };
      child.stderr?.on('data', (text) => {
        stderr += text;
      });
      child.on('message', settle).on('close', () => {
        const death = /out of memory|invalid (array|table) (length|size)/i.test(stderr)
          ? `it needs more than ${HEAP_MIB} MiB`
          : `its process ended: ${stderr.trim().slice(-1_000)}`;
        const problem = child.killed ? `it gave no answer in ${this.timeoutMs / 1000} s` : death;
        settle({ kind: 'failed', problem });
      });
    });
  }
}
