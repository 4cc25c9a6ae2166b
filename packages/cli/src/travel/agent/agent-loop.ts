// Feeds events to the agent's state machine in core/travel/agent, for as long as this process holds the lease.

import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentEvent, HOUR_MS, TravelAgent } from '@intertie/core';
import { clamp } from 'es-toolkit';
import { readClaims } from '../delivery/claims.ts';
import type { TravelState } from '../state/travel-state.ts';
import { ActionRunner } from './action-runner.ts';
import { type AgentLease, LEASE_SILENCE_MS } from './agent-lease.ts';
import type { Log } from './agent-log.ts';
import { AgentStore } from './agent-store.ts';
import { WAKE_SIGNAL } from './ensure-agent.ts';
import { GatewayLink } from './gateway-link.ts';

/** Hundreds of agents may share a file system, so each looks at it more seldom the longer nothing has changed. */
const SCAN = { leastMs: 500, mostMs: 10_000, shareOfQuiet: 0.05 };
const RENEWAL_MS = LEASE_SILENCE_MS / 3;
/** An agent with no jobs stays this long, since a workflow engine soon submits its next. */
const LINGER_MS = 10_000;

export class AgentLoop {
  readonly #store: AgentStore;
  readonly #agent: TravelAgent;
  readonly #gateway: GatewayLink;
  readonly #runner: ActionRunner;
  readonly #events: AgentEvent[] = [];
  #wake = new AbortController();
  #scannedAtMs = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly state: TravelState,
    private readonly lease: AgentLease,
    log: Log,
  ) {
    const emit = (event: AgentEvent): void => {
      this.#events.push(event);
      this.#wake.abort();
    };
    this.#store = new AgentStore(state);
    this.#agent = new TravelAgent(this.#store.readTrackRecords());
    this.#gateway = new GatewayLink(emit, log);
    this.#runner = new ActionRunner(state, this.#store, this.#gateway, emit, log);
  }

  /** Runs until there are no jobs or another agent has taken over, and says which. */
  async run(): Promise<string> {
    void this.#gateway.stayConnected();
    process.on(WAKE_SIGNAL, () => {
      this.#scannedAtMs = Number.NEGATIVE_INFINITY;
      this.#wake.abort();
    });
    const isDue = { renewal: every(RENEWAL_MS), sweep: every(HOUR_MS) };
    for (let busyAtMs = performance.now(); ; await this.#pause()) {
      if (isDue.renewal() && !this.lease.renew()) return 'Another agent has taken over.';
      if (performance.now() >= this.#scannedAtMs + this.#scanGapMs) this.#scan();
      if (isDue.sweep()) this.#runner.sweep();
      const now = { monotonicMs: performance.now(), wallMs: Date.now() };
      for (const action of this.#agent.step(this.#events.splice(0), now)) this.#runner.carryOut(action);
      if (!this.#agent.isFinished || this.#runner.isBusy) busyAtMs = now.monotonicMs;
      if (now.monotonicMs - busyAtMs > LINGER_MS && this.#tryToLeave()) break;
    }
    for (const id of this.#agent.startedSubmissions) this.#store.removeInputs(id);
    return 'No job is left to watch.';
  }

  get #scanGapMs(): number {
    return clamp(SCAN.shareOfQuiet * this.#agent.quietMs, SCAN.leastMs, SCAN.mostMs);
  }

  /** A command records its submission and then looks at the lease, so this does the two in the other order. */
  #tryToLeave(): boolean {
    this.lease.release();
    this.#scan();
    return !this.#events.some(({ kind }) => kind === 'submission') || !this.lease.tryTake(performance.now());
  }

  async #pause(): Promise<void> {
    this.#wake = new AbortController();
    const pauseMs = this.#events.length > 0 ? 0 : this.#scanGapMs / 2;
    await sleep(pauseMs, undefined, { signal: this.#wake.signal }).catch(() => undefined);
  }

  #scan(): void {
    this.#scannedAtMs = performance.now();
    for (const event of this.#store.newSubmissions()) this.#events.push(event);
    this.#gateway.checkRules();
    for (const [submissionId, taskIds] of this.#agent.copiedTasks) {
      for (const { taskId, restartCount, holder } of readClaims(this.state, submissionId, taskIds))
        if (holder === 'job')
          this.#events.push({ kind: 'started-at-home', task: { submissionId, taskId }, restartCount });
    }
  }
}

/** The function returns true at its first call, and then at most once in each period. */
function every(periodMs: number): () => boolean {
  let dueAtMs = 0;
  return () => {
    const isDue = performance.now() >= dueAtMs;
    if (isDue) dueAtMs = performance.now() + periodMs;
    return isDue;
  };
}
