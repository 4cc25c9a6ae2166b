/** A task, as "origin/job/index". */
export type TaskName = string;

/** What can be seen of a federation from outside its gateways, in the order that it happened. */
export type Happening =
  | { kind: 'acknowledged'; tasks: TaskName[]; atMostOnce: boolean; leastSites?: number }
  | { kind: 'cancel-asked'; tasks: TaskName[] }
  /** Its origin has stored a new attempt. */
  | { kind: 'placed'; task: TaskName; attempt: string }
  /** Its command failed, or its files were damaged on their way. */
  | { kind: 'spoiled'; task: TaskName }
  | { kind: 'started'; site: string; task: TaskName; attempt: string; cpus: number }
  /** `result` is set for a success, and is different for every run. */
  | { kind: 'ended'; attempt: string; result?: string }
  /** An origin has stored the task's end. */
  | { kind: 'closed'; task: TaskName; state: string; attempt?: string; result?: string }
  /** The faults have stopped, and enough time has passed. `stored` is each task's state as listings now show it. */
  | { kind: 'settled'; leftovers: string[]; stored: ReadonlyMap<TaskName, string> };

/** A task that may be run again is given up as lost only after this many attempts. */
const ATTEMPTS_BEFORE_LOST = 5;

interface Run {
  site: string;
  task: TaskName;
  cpus: number;
  result?: string;
}

/** Holds a history to the federation's promises. It shares no code with the gateways. */
export class Checker {
  readonly violations: string[] = [];
  readonly #acknowledged = new Map<TaskName, { atMostOnce: boolean; leastSites?: number }>();
  readonly #cancelled = new Set<TaskName>();
  readonly #spoiled = new Set<TaskName>();
  readonly #placed = new Map<TaskName, Set<string>>();
  readonly #runs = new Map<string, Run>();
  readonly #starts = new Map<TaskName, number>();
  readonly #succeededAt = new Map<TaskName, Set<string>>();
  readonly #closed = new Map<TaskName, string>();
  readonly #free: Map<string, number>;

  constructor(cpusBySite: Record<string, number>) {
    this.#free = new Map(Object.entries(cpusBySite));
  }

  see(happening: Happening): void {
    switch (happening.kind) {
      case 'acknowledged':
        for (const task of happening.tasks) {
          this.#require(
            !this.#acknowledged.has(task),
            `${task} was acknowledged twice, so the first is lost`,
          );
          this.#acknowledged.set(task, happening);
        }
        break;
      case 'cancel-asked':
        for (const task of happening.tasks) this.#cancelled.add(task);
        break;
      case 'placed':
        this.#placed.set(
          happening.task,
          (this.#placed.get(happening.task) ?? new Set<string>()).add(happening.attempt),
        );
        break;
      case 'spoiled':
        this.#spoiled.add(happening.task);
        break;
      case 'started':
        this.#onStarted(happening);
        break;
      case 'ended':
        this.#onEnded(happening);
        break;
      case 'closed':
        this.#onClosed(happening);
        break;
      case 'settled':
        this.#onSettled(happening);
    }
  }

  #onStarted({ site, task, attempt, cpus }: Happening & { kind: 'started' }): void {
    this.#require(!this.#runs.has(attempt), `the attempt ${attempt} was started twice`);
    this.#runs.set(attempt, { site, task, cpus });
    this.#starts.set(task, (this.#starts.get(task) ?? 0) + 1);
    this.#require(this.#take(site, cpus) >= 0, `${site} ran more than its CPUs hold`);
  }

  #onEnded({ attempt, result }: Happening & { kind: 'ended' }): void {
    const run = this.#runs.get(attempt);
    if (!run) return;
    run.result = result;
    if (result !== undefined)
      this.#succeededAt.set(run.task, (this.#succeededAt.get(run.task) ?? new Set<string>()).add(run.site));
    this.#take(run.site, -run.cpus);
  }

  #onClosed({ task, state, attempt = '', result }: Happening & { kind: 'closed' }): void {
    const ending = `${state} ${attempt}`;
    this.#require(
      (this.#closed.get(task) ?? ending) === ending,
      `${task} ended twice: as ${this.#closed.get(task)}, then as ${ending}`,
    );
    this.#closed.set(task, ending);
    this.#require(
      state !== 'cancelled' || this.#cancelled.has(task),
      `${task} ended as cancelled, which nobody asked for`,
    );
    if (state !== 'succeeded') return;
    const run = this.#runs.get(attempt);
    const isGenuine = run?.task === task && run.result !== undefined && run.result === result;
    this.#require(isGenuine, `${task} succeeded with a result that its attempt ${attempt} did not make`);
  }

  #onSettled({ leftovers, stored }: Happening & { kind: 'settled' }): void {
    for (const [task, { atMostOnce, leastSites = 0 }] of this.#acknowledged) {
      const starts = this.#starts.get(task) ?? 0;
      const [state, tries] = [this.#closed.get(task)?.split(' ')[0], this.#placed.get(task)?.size ?? 0];
      this.#require(state !== undefined, `${task} was acknowledged, and never ended`);
      this.#require(
        stored.get(task) === state,
        `${task} ended as ${state}, and the store now says ${stored.get(task)}`,
      );
      this.#require(
        state !== 'lost' || tries >= (atMostOnce ? 1 : ATTEMPTS_BEFORE_LOST),
        `${task} was given up as lost after ${tries} attempts`,
      );
      this.#require(
        state !== 'failed' || this.#spoiled.has(task),
        `${task} ended as failed, though nothing of it failed`,
      );
      const sites = this.#succeededAt.get(task)?.size ?? 0;
      this.#require(
        state !== 'succeeded' || sites >= leastSites,
        `${task} was accepted on the word of ${sites} sites`,
      );
      this.#require(!atMostOnce || starts <= 1, `${task} was to run at most once, and ran ${starts} times`);
    }
    this.#require(leftovers.length === 0, `it did not settle: ${leftovers.join(', ')}`);
  }

  #take(site: string, cpus: number): number {
    const free = (this.#free.get(site) ?? 0) - cpus;
    this.#free.set(site, free);
    return free;
  }

  #require(holds: boolean, violation: string): void {
    if (!holds) this.violations.push(violation);
  }
}
