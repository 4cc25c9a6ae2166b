import type { AttemptKey, Supplier } from '../backend/backend.ts';
import type { Queue } from './queue.ts';
import type { SchedulerRequest } from './request.ts';

export const FIRST_QUANTUM_MS = 1_000;
export const QUANTUM_MEMORY_TASKS = 32;
/** How long a gap is kept for a partner whose turn it is: enough for an advert and an offer. */
const GAP_KEPT_MS = 3_000;

/** A user or a partner. */
interface Client {
  tickets: number;
  isPartner: boolean;
  /** CPU-milliseconds for each ticket, of the tasks that have ended. */
  endedPass: number;
  /** The client's waiting interactive tasks, which go before the others in `waiting`. */
  interactive: Set<SchedulerRequest>;
  waiting: Set<SchedulerRequest>;
  running: Map<AttemptKey, { cpus: number; sinceMs: number }>;
}

/**
 * Proportional share, by Waldspurger and Weihl's stride scheduling. A client's pass is the CPU time
 * that it has had for each of its tickets, and the least pass goes next. Tasks are not preempted, so
 * the pass follows the time that they really take.
 */
export class StrideQueue implements Queue {
  readonly #clients = new Map<string, Client>();
  readonly #waiting = new Set<Client>();
  readonly #requests = new Map<AttemptKey, SchedulerRequest>();
  readonly #clientOf = new Map<AttemptKey, Client>();
  /**
   * Partners' tasks wait at their origins, not here. These partners probably have more, and a gap is kept for
   * each until the time given here, which is set when another partner is first refused for its sake.
   */
  readonly #expectedPartners = new Map<Client, number | undefined>();
  /** A returning client's pass is raised to this floor, so that no client saves up CPU time by staying away. */
  #passFloor = 0;
  /** The least that a running task is charged. Without it, one client would take all the slots that become free together. */
  #quantumMs = FIRST_QUANTUM_MS;

  constructor(private readonly ticketsOf: (supplier: Supplier) => number) {}

  get size(): number {
    return this.#requests.size;
  }

  add(request: SchedulerRequest, nowMs: number): void {
    this.#requests.set(request.key, request);
    const client = this.#client(request);
    if (!this.#waiting.has(client) && !this.#expectedPartners.has(client)) this.#catchUp(client, nowMs);
    this.#waiting.add(client);
    (request.interactive ? client.interactive : client.waiting).add(request);
  }

  delete(key: AttemptKey): SchedulerRequest | undefined {
    const request = this.#requests.get(key);
    if (!request) return undefined;
    this.#requests.delete(key);
    const client = this.#client(request);
    client.interactive.delete(request);
    client.waiting.delete(request);
    if (client.interactive.size + client.waiting.size === 0) this.#waiting.delete(client);
    return request;
  }

  *inOrder(nowMs: number): Generator<SchedulerRequest> {
    const turns = new Set(
      [...this.#waiting].map((client) => ({
        client,
        pass: this.#pass(client, nowMs),
        requests: requestsOf(client),
      })),
    );
    while (turns.size > 0) {
      // Among equal passes, the client with fewer running tasks goes first, since it is probably a newcomer.
      const turn = [...turns].reduce((best, other) =>
        (other.pass - best.pass || other.client.running.size - best.client.running.size) < 0 ? other : best,
      );
      const { value: request } = turn.requests.next();
      if (!request) turns.delete(turn);
      else {
        yield request;
        if (this.#clientOf.has(request.key)) turn.pass = this.#pass(turn.client, nowMs);
      }
    }
  }

  started(request: SchedulerRequest, sinceMs: number): void {
    const client = this.#client(request);
    // A client that only filled a gap out of turn must not raise the floor above those that still wait.
    const passes = [client, ...this.#waiting].map((each) => this.#pass(each, sinceMs, 0));
    this.#passFloor = Math.max(this.#passFloor, Math.min(...passes));
    client.running.set(request.key, { cpus: request.needs.cpus, sinceMs });
    this.#clientOf.set(request.key, client);
  }

  ended(key: AttemptKey, nowMs: number, ranMs?: number): void {
    const client = this.#clientOf.get(key);
    const task = client?.running.get(key);
    if (!client || !task) return;
    const elapsedMs = ranMs ?? nowMs - task.sinceMs;
    client.endedPass += (task.cpus * elapsedMs) / client.tickets;
    client.running.delete(key);
    this.#clientOf.delete(key);
    if (client.isPartner && !this.#expectedPartners.has(client))
      this.#expectedPartners.set(client, undefined);
    this.#quantumMs += (elapsedMs - this.#quantumMs) / QUANTUM_MEMORY_TASKS;
  }

  admits(guest: SchedulerRequest, hasRoom: boolean, nowMs: number): boolean {
    const client = this.#client(guest);
    if (!this.#expectedPartners.has(client)) this.#catchUp(client, nowMs);
    this.#expectedPartners.set(client, undefined);
    return hasRoom && !this.#isOtherPartnersTurn(client, nowMs);
  }

  #isOtherPartnersTurn(asking: Client, nowMs: number): boolean {
    const pass = this.#pass(asking, nowMs);
    let isOthersTurn = false;
    for (const [client, untilMs = nowMs + GAP_KEPT_MS] of this.#expectedPartners) {
      if (untilMs <= nowMs) this.#expectedPartners.delete(client);
      else if (this.#pass(client, nowMs) < pass) {
        this.#expectedPartners.set(client, untilMs);
        isOthersTurn = true;
      }
    }
    return isOthersTurn;
  }

  #catchUp(client: Client, nowMs: number): void {
    const passes = [...this.#waiting].map((other) => this.#pass(other, nowMs, 0));
    const floor = Math.max(this.#passFloor, passes.length > 0 ? Math.min(...passes) : 0);
    client.endedPass += Math.max(0, floor - this.#pass(client, nowMs, 0));
  }

  #pass({ endedPass, running, tickets }: Client, nowMs: number, leastMs = this.#quantumMs): number {
    let cpuMs = 0;
    for (const { cpus, sinceMs } of running.values()) cpuMs += cpus * Math.max(nowMs - sinceMs, leastMs);
    return endedPass + cpuMs / tickets;
  }

  #client({ supplier = { kind: 'user', name: '' } }: SchedulerRequest): Client {
    const name = supplier.kind === 'user' ? `user ${supplier.name}` : `site ${supplier.site}`;
    const client = this.#clients.get(name) ?? {
      tickets: this.ticketsOf(supplier),
      isPartner: supplier.kind === 'site',
      endedPass: 0,
      interactive: new Set(),
      waiting: new Set(),
      running: new Map(),
    };
    this.#clients.set(name, client);
    return client;
  }
}

function* requestsOf({ interactive, waiting }: Client): Generator<SchedulerRequest, undefined> {
  yield* interactive;
  yield* waiting;
}
