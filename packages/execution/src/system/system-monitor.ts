import { execFile } from 'node:child_process';
import { isDeepStrictEqual } from 'node:util';
import type { Outcome, SystemIdentity } from '@intertie/protocol';
import { identityIn, identityProbe, LOCAL_CACHE_DIR } from './identity-probe.ts';

/** A copy checks the system again before it starts, so an old answer costs only one attempt. */
const RECHECK_MS = 10 * 60_000;

/** Never rejects: what cannot be found out is left undefined. */
function thisMachinesIdentity(signal: AbortSignal): Promise<SystemIdentity> {
  return new Promise((resolve) => {
    execFile('nice', ['/bin/sh', '-c', identityProbe(LOCAL_CACHE_DIR)], { cwd: '/', signal }, (_, stdout) =>
      resolve(identityIn(stdout)),
    );
  });
}

/** Keeps track of this machine's system. The first answer can take seconds, and nothing waits for it. */
export class SystemMonitor {
  identity: SystemIdentity = {};
  #isProbing = false;
  readonly #closing = new AbortController();
  readonly #timer = setInterval(() => this.#probe(), RECHECK_MS).unref();

  constructor(private readonly onChange: (identity: SystemIdentity) => void) {
    void this.#probe();
  }

  /** A task that could not be set up may have found another system than was advertised. */
  onEnded({ cause }: Outcome): void {
    if (cause === 'setup-failed') void this.#probe();
  }

  close(): void {
    this.#closing.abort();
    clearInterval(this.#timer);
  }

  async #probe(): Promise<void> {
    if (this.#isProbing) return;
    this.#isProbing = true;
    const identity = await thisMachinesIdentity(this.#closing.signal);
    this.#isProbing = false;
    if (this.#closing.signal.aborted || isDeepStrictEqual(identity, this.identity)) return;
    this.identity = identity;
    this.onChange(identity);
  }
}
