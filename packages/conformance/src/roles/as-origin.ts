import type { AttemptId, DeclineReason, OfferedTask, Outcome, PeerMessage, Work } from '@intertie/protocol';
import { given, must, needs, Unchecked } from '../verdict.ts';
import { seconds, type Waiter } from '../waiter.ts';
import type { Link, State } from '../wire/link.ts';
import type { Numbering } from '../wire/numbering.ts';
import { nonce } from '../wire/tampering.ts';
import { describeState, type Order, type Transcript } from '../wire/transcript.ts';

/** No task of the suite's outlives this, even if the suite is killed. */
const TIME_LIMIT_MS = 120_000;
const LEASE_MS = 600_000;
const RETRY_MS = 100;
const PASSING_REASONS: DeclineReason[] = ['busy', 'deferred', 'over-cap', 'handed-back'];

export const SLEEP = `exec sleep ${TIME_LIMIT_MS / 1000}`;

export interface Plan {
  work?: Partial<Work>;
  task?: Partial<OfferedTask>;
  leaseMs?: number;
  /** The job and the task that the attempt is of. */
  of?: Partial<AttemptId>;
}

export interface Guest {
  attempt: AttemptId;
  offer: PeerMessage & { kind: 'offer' };
}

/** The suite's part as an origin, whose tasks the gateway hosts. They are lines of sh, on one CPU. */
export class AsOrigin {
  /** The owner of every task, and a word in every command. It must never turn up in an advert. */
  readonly marker = `conformance-${nonce()}`;
  #drafted: AttemptId[] = [];
  /** Once known, it spares the other cases the wait. */
  #whyNoRoom: string | undefined;

  constructor(
    private readonly link: Link,
    private readonly transcript: Transcript,
    private readonly numbering: Numbering,
    private readonly wait: Waiter,
  ) {}

  /** An offer that has not been sent. It is committed, unless the plan says otherwise. */
  draft(script: string, { work, task, leaseMs = LEASE_MS, of }: Plan = {}): Guest {
    const attempt = task?.attempt ?? this.numbering.attempt(of);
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
  async place(script: string, plan?: Plan): Promise<Guest> {
    const endMs = performance.now() + this.wait.patienceMs;
    while (!this.#whyNoRoom) {
      const guest = this.draft(script, plan);
      const answer = await given(this.offer(guest));
      if (answer.kind !== 'declined') return guest;
      const declined = `it declined the suite's task (${answer.reason})`;
      needs(PASSING_REASONS.includes(answer.reason), declined);
      if (performance.now() > endMs) this.#whyNoRoom = `${declined} for ${seconds(this.wait.patienceMs)}`;
      await this.wait.pause(RETRY_MS);
    }
    throw new Unchecked(this.#whyNoRoom);
  }

  reserve(script: string, plan?: Plan): Promise<Guest> {
    return this.place(script, { ...plan, task: { committed: false } });
  }

  /** The first report of any of these kinds. */
  reaches({ attempt }: Guest, kinds: State['kind'][], ms?: number): Promise<State> {
    return this.wait.expect(
      `a report of "${kinds.join('" or "')}"`,
      () => this.transcript.statesOf(attempt).find(({ kind }) => kinds.includes(kind)),
      ms,
    );
  }

  async start(script: string, plan?: Plan): Promise<Guest> {
    const guest = await this.place(script, plan);
    const state = await given(this.reaches(guest, ['running', 'ended', 'declined']));
    needs(state.kind === 'running', `the suite's task was ${describeState(state)} before it was seen to run`);
    return guest;
  }

  /** A host may hand back what it has not started, and that leaves nothing to check. */
  async outcomeOf(guest: Guest, ms?: number): Promise<State & { kind: 'ended' }> {
    const state = await this.reaches(guest, ['ended', 'declined'], ms);
    needs(state.kind === 'ended', `the suite's task was ${describeState(state)}`);
    return state;
  }

  async expectEnd(guest: Guest, cause: Outcome['cause'], ms?: number): Promise<Outcome> {
    const outcome = await this.outcomeOf(guest, ms);
    must(outcome.cause === cause, `it reported ${describeState(outcome)}, where the cause was ${cause}`);
    return outcome;
  }

  async complete(script: string, plan?: Plan): Promise<Guest & { outcome: Outcome }> {
    const guest = await this.place(script, plan);
    return { ...guest, outcome: await this.expectEnd(guest, 'completed') };
  }

  /** The stop is for a gateway that fails at releasing. */
  tidyUp(): void {
    for (const attempt of this.#drafted.splice(0)) {
      if (this.transcript.statesOf(attempt).at(-1)?.kind === 'declined') continue;
      for (const kind of ['stop', 'release'] as const) this.link.send({ kind, attempts: [attempt] });
    }
  }
}
