// Feeds events to the agent's state machine in core/travel/agent, for as long as this process holds the lease.

import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentEvent, HOUR_MS, TravelAgent } from '@intertie/core';
import { readClaims } from '../delivery/claims.ts';
import type { TravelState } from '../state/travel-state.ts';
import { ActionRunner } from './action-runner.ts';
import type { AgentLease } from './agent-lease.ts';
import type { Log } from './agent-log.ts';
import { AgentStore } from './agent-store.ts';
import { GatewayLink } from './gateway-link.ts';

const TICK_MS = 250;
const SCAN_MS = 500;
const RENEWAL_MS = 2_000;
/** An agent with no jobs stays this long, since a workflow engine soon submits its next. */
const LINGER_MS = 10_000;

export class AgentLoop {
  readonly #store: AgentStore;
  readonly #agent: TravelAgent;
  readonly #gateway: GatewayLink;
  readonly #runner: ActionRunner;
  readonly #events: AgentEvent[] = [];
  #wake = new AbortController();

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
    const isDue = { renewal: every(RENEWAL_MS), scan: every(SCAN_MS), sweep: every(HOUR_MS) };
    for (let busyAtMs = performance.now(); ; await this.#pause()) {
      if (isDue.renewal() && !this.lease.renew()) return 'Another agent has taken over.';
      if (isDue.scan()) this.#scan();
      if (isDue.sweep()) this.#runner.sweep();
      const now = { monotonicMs: performance.now(), wallMs: Date.now() };
      for (const action of this.#agent.step(this.#events.splice(0), now)) this.#runner.carryOut(action);
      if (!this.#agent.isFinished || this.#runner.isBusy) busyAtMs = now.monotonicMs;
      if (now.monotonicMs - busyAtMs > LINGER_MS && this.#tryToLeave()) return 'No job is left.';
    }
  }

  /** A command records its submission and then looks at the lease, so this does the two in the other order. */
  #tryToLeave(): boolean {
    this.lease.release();
    this.#scan();
    return !this.#events.some(({ kind }) => kind === 'submission') || !this.lease.tryTake(performance.now());
  }

  async #pause(): Promise<void> {
    this.#wake = new AbortController();
    const pauseMs = this.#events.length > 0 ? 0 : TICK_MS;
    await sleep(pauseMs, undefined, { signal: this.#wake.signal }).catch(() => undefined);
  }

  #scan(): void {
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
