import type { AttemptKey, Supplier } from '../backend/backend.ts';
import type { Queue } from './queue.ts';
import type { SchedulerRequest } from './request.ts';

export const FIRST_QUANTUM_MS = 1_000;
export const QUANTUM_MEMORY_TASKS = 32;
/** How long a gap is kept for a partner whose turn it is: enough for an advert and an offer. */
const CLAIM_MS = 3_000;

/** A user or a partner. */
interface Client {
  tickets: number;
  isPartner: boolean;
  /** CPU-milliseconds for each ticket, of the tasks that have ended. */
  settled: number;
  /** Its interactive tasks, which go before its others. */
  attended: Set<SchedulerRequest>;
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
   * each until its time.
   */
  readonly #claims = new Map<Client, number | undefined>();
  /** The pass of whoever went last. Nobody saves up by staying away. */
  #floor = 0;
  /** What a task is charged at least while it runs, or one client would take every slot that frees at once. */
  #quantumMs = FIRST_QUANTUM_MS;

  constructor(private readonly ticketsOf: (supplier: Supplier) => number) {}

  get size(): number {
    return this.#requests.size;
  }

  add(request: SchedulerRequest, nowMs: number): void {
    this.#requests.set(request.key, request);
    const client = this.#client(request);
    if (!this.#waiting.has(client) && !this.#claims.has(client)) this.#catchUp(client, nowMs);
    this.#waiting.add(client);
    (request.interactive ? client.attended : client.waiting).add(request);
  }

  delete(key: AttemptKey): SchedulerRequest | undefined {
    const request = this.#requests.get(key);
    if (!request) return undefined;
    this.#requests.delete(key);
    const client = this.#client(request);
    client.attended.delete(request);
    client.waiting.delete(request);
    if (client.attended.size + client.waiting.size === 0) this.#waiting.delete(client);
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
      // Of equals, the one that has fewer running: that is a newcomer.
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
    // One that only filled a gap out of turn says nothing of where the others stand.
    const passes = [client, ...this.#waiting].map((each) => this.#pass(each, sinceMs, 0));
    this.#floor = Math.max(this.#floor, Math.min(...passes));
    client.running.set(request.key, { cpus: request.needs.cpus, sinceMs });
    this.#clientOf.set(request.key, client);
  }

  ended(key: AttemptKey, nowMs: number, ranMs?: number): void {
    const client = this.#clientOf.get(key);
    const task = client?.running.get(key);
    if (!client || !task) return;
    const elapsedMs = ranMs ?? nowMs - task.sinceMs;
    client.settled += (task.cpus * elapsedMs) / client.tickets;
    client.running.delete(key);
    this.#clientOf.delete(key);
    if (client.isPartner && !this.#claims.has(client)) this.#claims.set(client, undefined);
    this.#quantumMs += (elapsedMs - this.#quantumMs) / QUANTUM_MEMORY_TASKS;
  }

  admits(guest: SchedulerRequest, hasRoom: boolean, nowMs: number): boolean {
    const client = this.#client(guest);
    if (!this.#claims.has(client)) this.#catchUp(client, nowMs);
    this.#claims.set(client, undefined);
    return hasRoom && !this.#isOwedToOther(client, nowMs);
  }

  #isOwedToOther(asking: Client, nowMs: number): boolean {
    const pass = this.#pass(asking, nowMs);
    let owed = false;
    for (const [client, untilMs = nowMs + CLAIM_MS] of this.#claims) {
      if (untilMs <= nowMs) this.#claims.delete(client);
      else if (this.#pass(client, nowMs) < pass) {
        this.#claims.set(client, untilMs);
        owed = true;
      }
    }
    return owed;
  }

  #catchUp(client: Client, nowMs: number): void {
    const passes = [...this.#waiting].map((other) => this.#pass(other, nowMs, 0));
    const floor = Math.max(this.#floor, passes.length > 0 ? Math.min(...passes) : 0);
    client.settled += Math.max(0, floor - this.#pass(client, nowMs, 0));
  }

  #pass({ settled, running, tickets }: Client, nowMs: number, leastMs = this.#quantumMs): number {
    let cpuMs = 0;
    for (const { cpus, sinceMs } of running.values()) cpuMs += cpus * Math.max(nowMs - sinceMs, leastMs);
    return settled + cpuMs / tickets;
  }

  #client({ supplier = { kind: 'user', name: '' } }: SchedulerRequest): Client {
    const name = supplier.kind === 'user' ? `user ${supplier.name}` : `site ${supplier.site}`;
    const client = this.#clients.get(name) ?? {
      tickets: this.ticketsOf(supplier),
      isPartner: supplier.kind === 'site',
      settled: 0,
      attended: new Set(),
      waiting: new Set(),
      running: new Map(),
    };
    this.#clients.set(name, client);
    return client;
  }
}

function* requestsOf({ attended, waiting }: Client): Generator<SchedulerRequest, undefined> {
  yield* attended;
  yield* waiting;
}
