import type { AttemptId, DeclineReason, OfferedTask, Outcome, PeerMessage, Work } from '@intertie/protocol';
import { assume, given, must, NotChecked } from '../verdict.ts';
import { seconds, type Waiter } from '../waiter.ts';
import type { IdGenerator } from '../wire/ids.ts';
import type { Link, State } from '../wire/link.ts';
import { nonce } from '../wire/tampering.ts';
import { describeState, type Order, type Transcript } from '../wire/transcript.ts';

/** No task of the suite's outlives this, even if the suite is killed. */
const TIME_LIMIT_MS = 120_000;
const LEASE_MS = 600_000;
const RETRY_MS = 100;
const TEMPORARY_REASONS: DeclineReason[] = ['busy', 'deferred', 'over-cap', 'handed-back'];

export const SLEEP = `exec sleep ${TIME_LIMIT_MS / 1000}`;

export interface OfferOptions {
  work?: Partial<Work>;
  task?: Partial<OfferedTask>;
  leaseMs?: number;
  /** The job and the task that the attempt belongs to. */
  of?: Partial<AttemptId>;
}

export interface Guest {
  attempt: AttemptId;
  offer: PeerMessage & { kind: 'offer' };
}

/** Plays an origin that offers tasks to the gateway. Each task is a line of sh, on one CPU. */
export class OriginRole {
  /** The marker is every task's owner and a word in every command, so that a leak into an advert can be detected. */
  readonly marker = `conformance-${nonce()}`;
  #drafted: AttemptId[] = [];
  /** This is set once the gateway has had no room for a whole timeout, so that later cases need not wait too. */
  #whyNoGap: string | undefined;

  constructor(
    private readonly link: Link,
    private readonly transcript: Transcript,
    private readonly ids: IdGenerator,
    private readonly wait: Waiter,
  ) {}

  /** Makes an offer without sending it. It is committed, unless the options say otherwise. */
  draft(script: string, { work, task, leaseMs = LEASE_MS, of }: OfferOptions = {}): Guest {
    const attempt = task?.attempt ?? this.ids.attempt(of);
    const capMs = this.transcript.ofKind('terms').at(-1)?.maxTimeMs ?? TIME_LIMIT_MS;
    this.#drafted.push(attempt);
    return {
      attempt,
      offer: {
        kind: 'offer',
        leaseMs,
        tasks: [{ attempt, expectedMs: 1_000, startWithinMs: 0, committed: true, ...task }],
        work: {
          owner: this.marker,
          command: ['sh', '-c', script, this.marker],
          env: [],
          needs: { cpus: 1, memoryBytes: 0, gpus: 0, tags: [] },
          timeLimitMs: Math.min(capMs, TIME_LIMIT_MS),
          outputs: [],
          ...work,
        },
      },
    };
  }

  offer({ offer, attempt }: Guest): Promise<State> {
    return this.link.ask(offer, attempt);
  }

  order(kind: Order, { attempt }: Guest): void {
    this.link.send({ kind, attempts: [attempt] });
  }

  ask(kind: 'commit' | 'stop', { attempt }: Guest): Promise<State> {
    return this.link.ask({ kind, attempts: [attempt] }, attempt);
  }

  /** Offers the task until the gateway has room for it. */
  async place(script: string, options?: OfferOptions): Promise<Guest> {
    const endMs = performance.now() + this.wait.timeoutMs;
    while (!this.#whyNoGap) {
      const guest = this.draft(script, options);
      const answer = await given(this.offer(guest));
      if (answer.kind !== 'declined') return guest;
      const declined = `it declined the suite's task (${answer.reason})`;
      assume(TEMPORARY_REASONS.includes(answer.reason), declined);
      if (performance.now() > endMs) this.#whyNoGap = `${declined} for ${seconds(this.wait.timeoutMs)}`;
      await this.wait.pause(RETRY_MS);
    }
    throw new NotChecked(this.#whyNoGap);
  }

  reserve(script: string, options?: OfferOptions): Promise<Guest> {
    return this.place(script, { ...options, task: { committed: false } });
  }

  waitForState({ attempt }: Guest, kinds: State['kind'][], ms?: number): Promise<State> {
    return this.wait.expect(
      `a report of "${kinds.join('" or "')}"`,
      () => this.transcript.statesOf(attempt).find(({ kind }) => kinds.includes(kind)),
      ms,
    );
  }

  async start(script: string, options?: OfferOptions): Promise<Guest> {
    const guest = await this.place(script, options);
    const state = await given(this.waitForState(guest, ['running', 'ended', 'declined']));
    assume(
      state.kind === 'running',
      `the suite's task was ${describeState(state)} before it was seen to run`,
    );
    return guest;
  }

  /** Skips the case if the task is declined, since a host may hand back what it has not started. */
  async expectEnd(guest: Guest, cause: Outcome['cause'], ms?: number): Promise<Outcome> {
    const outcome = await this.waitForState(guest, ['ended', 'declined'], ms);
    assume(outcome.kind === 'ended', `the suite's task was ${describeState(outcome)}`);
    must(outcome.cause === cause, `it reported ${describeState(outcome)}, where the cause was ${cause}`);
    return outcome;
  }

  async complete(script: string, options?: OfferOptions): Promise<Guest & { outcome: Outcome }> {
    const guest = await this.place(script, options);
    return { ...guest, outcome: await this.expectEnd(guest, 'completed') };
  }

  /** Sends a stop as well as a release, in case the gateway's handling of releases is broken. */
  cleanUp(): void {
    for (const attempt of this.#drafted.splice(0)) {
      if (this.transcript.statesOf(attempt).at(-1)?.kind === 'declined') continue;
      for (const kind of ['stop', 'release'] as const) this.link.send({ kind, attempts: [attempt] });
    }
  }
}
