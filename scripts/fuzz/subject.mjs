// The parsers run in a process of their own, so that a hang or a full heap is a result like any other.
import { fork } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const HEAP_MIB = 768;
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A parser that waits for something uses no processor, and is given this many times as long by the clock. */
const IDLE_FACTOR = 10;
const TICK_MS = 10;

function processorMs(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return TICK_MS * (Number(user) + Number(system));
}

/** Kills a child that has worked for too long. Not by the clock, so that a busy machine fails nothing. */
function watch(child, patienceMs) {
  const startMs = performance.now();
  let firstMs;
  return setInterval(() => {
    if (child.exitCode !== null || child.signalCode !== null) return;
    firstMs ??= processorMs(child.pid);
    const spentMs = Math.max(processorMs(child.pid) - firstMs, (performance.now() - startMs) / IDLE_FACTOR);
    if (spentMs > patienceMs) child.kill('SIGKILL');
  }, 250);
}

export class Subject {
  /** Each has a name, samples and maxBytes. */
  targets = [];
  #dir = mkdtempSync(join(tmpdir(), 'intertie-fuzz-'));
  #child;

  /** An input that takes more than `patienceMs` of processor time counts as a hang. */
  constructor(patienceMs) {
    this.patienceMs = patienceMs;
  }

  /** `entry` is a module that calls `serve`. */
  async open(entry = join(ROOT, 'scripts/fuzz/targets/index.mjs')) {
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
      define: { 'import.meta.root': JSON.stringify(ROOT) },
      banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
    });
    await this.#start();
    return this;
  }

  /** The outcome's kind is "read", "refused" with a message, or "failed" with a problem. */
  async attempt(name, input) {
    if (!this.#child.connected) await this.#start();
    this.#child.send({ name, input });
    return this.#reply(this.patienceMs);
  }

  close() {
    this.#child?.kill('SIGKILL');
    rmSync(this.#dir, { recursive: true, force: true, maxRetries: 5 });
  }

  async #start() {
    this.#child = fork(join(this.#dir, 'targets.mjs'), {
      cwd: join(this.#dir, 'work'),
      execArgv: [`--max-old-space-size=${HEAP_MIB}`],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    const { targets, problem } = await this.#reply();
    if (!targets) throw new Error(`The parsers did not load: ${problem}`);
    this.targets = targets;
  }

  #reply(patienceMs) {
    const child = this.#child;
    return new Promise((resolve) => {
      let stderr = '';
      const timer = patienceMs && watch(child, patienceMs);
      const settle = (outcome) => {
        clearInterval(timer);
        child.removeAllListeners('message').removeAllListeners('close').stderr.removeAllListeners('data');
        resolve(outcome);
      };
      child.stderr.on('data', (text) => {
        stderr += text;
      });
      child.on('message', settle).on('close', () => {
        const death = /out of memory|invalid (array|table) (length|size)/i.test(stderr)
          ? `it needs more than ${HEAP_MIB} MiB`
          : `its process ended: ${stderr.trim().slice(-1_000)}`;
        settle({
          kind: 'failed',
          problem: child.killed ? `it gave no answer in ${patienceMs / 1000} s` : death,
        });
      });
    });
  }
}
