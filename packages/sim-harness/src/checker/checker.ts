/** A task, as "origin/job/index". */
export type TaskName = string;

/** What can be seen of a federation from outside its gateways, in the order that it happened. */
export type Observation =
  | { kind: 'acknowledged'; tasks: TaskName[]; atMostOnce: boolean; leastSites?: number }
  | { kind: 'cancel-asked'; tasks: TaskName[] }
  /** The task's origin has stored an attempt. Once that is `committed`, the origin knows that it may start. */
  | { kind: 'placed'; task: TaskName; attempt: string; committed?: boolean }
  /** The task's command failed, or its files were damaged on their way. */
  | { kind: 'spoiled'; task: TaskName }
  | { kind: 'started'; site: string; task: TaskName; attempt: string; cpus: number }
  /** `result` is set for a success, and is different for every run. */
  | { kind: 'ended'; attempt: string; result?: string }
  /** An origin has stored the task's end. */
  | { kind: 'closed'; task: TaskName; state: string; attempt?: string; result?: string }
  /** The site's directory is copied. It holds the jobs up to `lastJob`. */
  | { kind: 'snapshot'; site: string; lastJob: number }
  /** `rolled-back`: the site's directory is replaced by its latest snapshot. */
  | { kind: 'rolled-back' | 'noticed-roll-back' | 'gateway-started'; site: string }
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

/** What a task's origin knows of it, and so what a roll-back takes away. */
interface OriginState {
  cancelled?: boolean;
  placed: Set<string>;
  /** The attempts that the origin has committed, or that have started. */
  begun: Set<string>;
  ending?: string;
}

interface Task {
  known: OriginState;
  promised?: { atMostOnce: boolean; leastSites?: number };
  spoiled?: boolean;
  runs: Map<string, Run>;
  /** The task's origin was rolled back and has restarted, so it cannot tell if the task is older than the roll-back. */
  mayPredateRollback?: boolean;
}

function emptyState(): OriginState {
  return { placed: new Set(), begun: new Set() };
}

/** Checks a history of observations against the federation's guarantees. It shares no code with the gateways. */
export class Checker {
  readonly violations: string[] = [];
  readonly #tasks = new Map<TaskName, Task>();
  readonly #runs = new Map<string, Run>();
  readonly #freeCpus: Map<string, number>;
  readonly #snapshots = new Map<string, { lastJob: number; known: Map<TaskName, OriginState> }>();
  readonly #rolledBack = new Set<string>();
  /** Attempts that their origin made after a snapshot, and lost in a roll-back. */
  readonly #lostAttempts = new Set<string>();
  /** The lost attempts, and those that the snapshot shows as not begun. The origin cannot know if they ran. */
  readonly #unknowable = new Set<string>();

  constructor(cpusBySite: Record<string, number>) {
    this.#freeCpus = new Map(Object.entries(cpusBySite));
  }

  record(observation: Observation): void {
    switch (observation.kind) {
      case 'acknowledged':
        for (const name of observation.tasks) {
          const task = this.#task(name);
          if (task.promised) this.#fail(`${name} was acknowledged twice, so the first is lost`);
          task.promised = observation;
        }
        break;
      case 'cancel-asked':
        for (const name of observation.tasks) this.#task(name).known.cancelled = true;
        break;
      case 'placed':
        this.#onPlaced(observation);
        break;
      case 'spoiled':
        this.#task(observation.task).spoiled = true;
        break;
      case 'started':
        this.#onStarted(observation);
        break;
      case 'ended':
        this.#onEnded(observation);
        break;
      case 'closed':
        this.#onClosed(observation);
        break;
      case 'snapshot':
        this.#onSnapshot(observation);
        break;
      case 'rolled-back':
        this.#onRolledBack(observation.site);
        break;
      case 'noticed-roll-back':
        if (!this.#rolledBack.has(observation.site)) this.#fail(`${observation.site} imagined a roll-back`);
        break;
      case 'gateway-started':
        if (this.#rolledBack.has(observation.site))
          for (const [, task] of this.#tasksOf(observation.site)) task.mayPredateRollback = true;
        break;
      case 'settled':
        this.#onSettled(observation);
    }
  }

  #onPlaced({ task, attempt, committed }: Observation & { kind: 'placed' }): void {
    const { placed, begun } = this.#task(task).known;
    if (!placed.has(attempt) && this.#lostAttempts.has(attempt))
      this.#fail(`the attempt ${attempt} was issued twice`);
    placed.add(attempt);
    if (committed) begun.add(attempt);
  }

  #onStarted({ site, task, attempt, cpus }: Observation & { kind: 'started' }): void {
    const run = { site, task, cpus };
    if (this.#runs.has(attempt)) this.#fail(`the attempt ${attempt} was started twice`);
    this.#runs.set(attempt, run);
    if (this.#takeCpus(site, cpus) < 0) this.#fail(`${site} ran more than its CPUs hold`);
    if (this.#lostAttempts.has(attempt)) return;
    const { runs, known } = this.#task(task);
    runs.set(attempt, run);
    known.begun.add(attempt);
  }

  #onEnded({ attempt, result }: Observation & { kind: 'ended' }): void {
    const run = this.#runs.get(attempt);
    if (!run) return;
    run.result = result;
    this.#takeCpus(run.site, -run.cpus);
  }

  #onClosed({ task, state, attempt = '', result }: Observation & { kind: 'closed' }): void {
    const { known, runs } = this.#task(task);
    const ending = `${state} ${attempt}`;
    if (known.ending && known.ending !== ending)
      this.#fail(`${task} ended twice: as ${known.ending}, then as ${ending}`);
    known.ending = ending;
    if (state === 'cancelled' && !known.cancelled)
      this.#fail(`${task} ended as cancelled, which nobody asked for`);
    if (state !== 'succeeded') return;
    const isGenuine = result !== undefined && runs.get(attempt)?.result === result;
    if (!isGenuine) this.#fail(`${task} succeeded with a result that its attempt ${attempt} did not make`);
  }

  #onSnapshot({ site, lastJob }: Observation & { kind: 'snapshot' }): void {
    const known = new Map(this.#tasksOf(site).map(([name, task]) => [name, structuredClone(task.known)]));
    this.#snapshots.set(site, { lastJob, known });
  }

  /** A roll-back frees the site from the promises that it made after its snapshot, and from no others. */
  #onRolledBack(site: string): void {
    const snapshot = this.#snapshots.get(site);
    if (!snapshot) throw new Error(`${site} has no snapshot`);
    this.#rolledBack.add(site);
    for (const [name, task] of this.#tasksOf(site)) {
      this.#checkAtMostOnce(name, task);
      const kept = structuredClone(snapshot.known.get(name)) ?? emptyState();
      for (const attempt of task.known.placed) {
        if (!kept.begun.has(attempt)) this.#unknowable.add(attempt);
        if (kept.placed.has(attempt)) continue;
        this.#lostAttempts.add(attempt);
        task.runs.delete(attempt);
      }
      task.known = kept;
      if (Number(name.split('/')[1]) > snapshot.lastJob) this.#tasks.delete(name);
    }
  }

  #onSettled({ leftovers, stored }: Observation & { kind: 'settled' }): void {
    for (const [name, task] of this.#tasks) {
      if (!task.promised) continue;
      const { atMostOnce, leastSites = 0 } = task.promised;
      const [state, tries] = [task.known.ending?.split(' ')[0], task.known.placed.size];
      const minAttempts = atMostOnce ? Number(!task.mayPredateRollback) : ATTEMPTS_BEFORE_LOST;
      const successes = [...task.runs.values()].filter(({ result }) => result !== undefined);
      const sites = new Set(successes.map(({ site }) => site)).size;
      const fail = (problem: string): void => this.#fail(`${name} ${problem}`);
      if (state === undefined) fail('was acknowledged, and never ended');
      if (stored.get(name) !== state) fail(`ended as ${state}, and the store now says ${stored.get(name)}`);
      if (state === 'lost' && tries < minAttempts) fail(`was given up as lost after ${tries} attempts`);
      if (state === 'failed' && !task.spoiled) fail('ended as failed, though nothing of it failed');
      if (state === 'succeeded' && sites < leastSites) fail(`was accepted on the word of ${sites} sites`);
      this.#checkAtMostOnce(name, task);
    }
    if (leftovers.length > 0) this.#fail(`it did not settle: ${leftovers.join(', ')}`);
  }

  #checkAtMostOnce(name: TaskName, { promised, runs }: Task): void {
    const starts = [...runs.keys()].filter((attempt) => !this.#unknowable.has(attempt)).length;
    if (promised?.atMostOnce && starts > 1)
      this.#fail(`${name} was to run at most once, and ran ${starts} times`);
  }

  #task(name: TaskName): Task {
    const task = this.#tasks.get(name) ?? { known: emptyState(), runs: new Map() };
    this.#tasks.set(name, task);
    return task;
  }

  #tasksOf(site: string): [TaskName, Task][] {
    return [...this.#tasks].filter(([name]) => name.startsWith(`${site}/`));
  }

  #takeCpus(site: string, cpus: number): number {
    const free = (this.#freeCpus.get(site) ?? 0) - cpus;
    this.#freeCpus.set(site, free);
    return free;
  }

  #fail(violation: string): void {
    this.violations.push(violation);
  }
}
