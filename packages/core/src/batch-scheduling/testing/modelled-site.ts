import { seededRandom } from '../../util/random.ts';
import { BatchDispatcher } from '../batch-dispatcher.ts';

const CPUS = 4;
const STEP_MS = 200;
const PURGED_AFTER_MS = 20_000;
const WAITS = { kind: 'busy-nodes', text: 'Resources' };
const SETTINGS = {
  name: 'Model',
  pollMs: 5_000,
  patienceMs: 30_000,
  window: 100,
  platform: 'linux-x64',
  guestsSpanNodes: false,
  graceMs: 1_000,
  queues: { own: [{}], guests: [{}] },
  queueOf: () => ({}),
  formatDuration: (ms) => `${ms} ms`,
};

/**
 * A dispatcher in front of a modelled batch system and spool. `faultRate` is the chance that any one command or spool
 * request fails, loses its reply or is slow. Effects are carried out in order, but often late.
 */
export class ModelledSite {
  nowMs = 0;
  /** Every job that the batch system has accepted. */
  jobs = [];
  /** The files in each attempt's directory. */
  spool = new Map();
  /** The attempts whose tasks began, and those that ran to their end. */
  began = [];
  finished = new Set();
  #notified = new Set();
  #timers = [];
  #effects = [];
  #dispatcher;

  constructor(seed, faultRate, onChange) {
    this.random = seededRandom(seed);
    this.faultRate = faultRate;
    this.onChange = onChange;
  }

  chance = (rate) => this.random.below(10_000) < rate * 10_000;
  capacity = () => this.#dispatcher.capacity(this.#now);

  /** Starts the gateway. All that an earlier one had in memory is lost, but its commands may still take effect. */
  start(live) {
    const unwanted = [...this.spool.keys()].filter((key) => !live.some((launch) => launch.key === key));
    for (const key of unwanted) if (this.#forbidStart(key)) this.spool.delete(key);
    this.#effects = [];
    this.#dispatcher = new BatchDispatcher(SETTINGS, this.#listings());
    this.send({ kind: 'recover', live, strays: unwanted.filter((key) => this.spool.has(key)) });
    this.send({ kind: 'listed', listings: this.#listings() });
  }

  send(event) {
    this.#effects.push(...this.#dispatcher.handle(event, this.#now));
  }

  step() {
    this.nowMs += STEP_MS;
    const due = this.#timers.filter(({ atMs }) => atMs <= this.nowMs);
    this.#timers = this.#timers.filter(({ atMs }) => atMs > this.nowMs);
    for (const { action } of due) action();
    for (const job of this.jobs) if (!job.end) this.#advance(job);
    this.send({ kind: 'notified', keys: [...this.#notified].filter(() => !this.#isFaulty) });
    this.#notified.clear();
    if (this.#dispatcher.wakeAtMs <= this.nowMs) this.send({ kind: 'wake' });
    while (this.#effects.length > 0 && !this.#isFaulty) this.#carryOut(this.#effects.shift());
  }

  get #now() {
    return { monotonicMs: this.nowMs, wallMs: this.nowMs };
  }

  get #isFaulty() {
    return this.chance(this.faultRate);
  }

  #later(action) {
    this.#timers.push({ atMs: this.nowMs + this.random.below(this.#isFaulty ? 20_000 : 400), action });
  }

  /** Only the gateway that asked gets the answer. */
  #answer(event, asker = this.#dispatcher) {
    this.#later(() => asker === this.#dispatcher && this.send(event));
  }

  #carryOut(effect) {
    const { kind, key } = effect;
    if (kind === 'report' && effect.change) this.onChange(effect.change);
    if (kind === 'remove') this.spool.delete(key);
    if (kind === 'list')
      this.#answer({ kind: 'listed', listings: this.#isFaulty ? undefined : this.#listings() });
    if (kind === 'collect') this.#answer({ kind: 'collected', key, outcome: effect.ending });
    if (kind === 'submit') this.#submit(key, effect.submission);
    if (kind === 'prepare') {
      this.#dirOf(key).go = true;
      this.#answer({ kind: 'prepared', key });
    }
    if (kind === 'cancel') {
      const hit = this.jobs.filter(({ id, end }) => !end && effect.ids.includes(id) && !this.#isFaulty);
      for (const job of hit) this.#end(job, 'cancelled');
      this.#answer({ kind: 'cancelled' });
    }
    if (kind === 'ask-spool') {
      const { request } = effect;
      if (this.#isFaulty) this.send({ kind: 'spool-failed', key, request, error: new Error('ESTALE') });
      else this.send({ kind: 'spool-answered', key, answer: { request, ...this.#askSpool(key, request) } });
    }
  }

  #submit(key, { launch, holdMs }) {
    const asker = this.#dispatcher;
    this.#dirOf(key).submitted = true;
    this.#later(() => {
      const reply = (answer) => this.#answer({ kind: 'submitted', key, answer }, asker);
      if (this.#isFaulty) return reply({ kind: 'not-now', reason: { kind: 'other', text: 'full' } });
      if (this.#isFaulty) return reply({ kind: 'sent' });
      const id = `${this.jobs.length + 1}`;
      this.jobs.push({ id, key, state: 'waiting', guest: launch.guest, holdMs, runMs: launch.expectedMs });
      return reply({ kind: 'sent', id: this.#isFaulty ? undefined : id });
    });
  }

  #askSpool(key, request) {
    const dir = this.spool.get(key) ?? {};
    if (request === 'forbid-start') return { won: this.#forbidStart(key) };
    if (request === 'mark-cancelled' && !dir.over) dir.stopped = true;
    const cause = dir.stopped ? 'cancelled' : dir.over ? 'completed' : 'vanished';
    return {
      isQueued: dir.submitted && !dir.claim,
      isHolding: dir.holding,
      hasStarted: dir.claim === 'wrapper',
      isReady: dir.claim === 'wrapper',
      wasStopped: dir.stopped,
      hasExited: dir.over,
      isOver: dir.over,
      recorded: { cause, detail: '', runtimeMs: 0 },
      heldMs: 0,
      nodeList: 'n1',
    };
  }

  #dirOf(key) {
    if (!this.spool.has(key)) this.spool.set(key, {});
    return this.spool.get(key);
  }

  #forbidStart(key) {
    const dir = this.spool.get(key) ?? {};
    dir.claim ??= 'gateway';
    return dir.claim === 'gateway';
  }

  /** What the batch system and the job's scripts do in one step. */
  #advance(job) {
    const dir = this.spool.get(job.key);
    const write = (files) => {
      Object.assign(dir, files);
      this.#notified.add(job.key);
    };
    if (job.state === 'waiting') {
      if (this.#busyCpus < CPUS && this.chance(0.2))
        Object.assign(job, { state: 'running', sinceMs: this.nowMs });
    } else if (this.chance(this.faultRate / 100)) this.#end(job, 'node-failed');
    else if (job.beganMs !== undefined) {
      if (this.nowMs < job.beganMs + job.runMs) return;
      if (dir) write({ over: true });
      this.finished.add(job.key);
      this.#end(job, 'exited');
    } else if (!dir || dir.claim || (!dir.go && this.nowMs > job.sinceMs + job.holdMs))
      this.#end(job, 'exited');
    else if (job.guest && !dir.holding) write({ holding: true });
    else if (dir.go) {
      write({ claim: 'wrapper' });
      job.beganMs = this.nowMs;
      this.began.push(job.key);
    }
  }

  #end(job, kind) {
    Object.assign(job, {
      state: 'ended',
      endedMs: this.nowMs,
      end: { kind, state: kind, cause: 'vanished', detail: kind },
    });
  }

  get #busyCpus() {
    return this.jobs.filter(({ state }) => state === 'running').length;
  }

  #listings() {
    const own = this.jobs
      .filter(({ end, endedMs }) => !end || this.nowMs < endedMs + PURGED_AFTER_MS)
      .map(({ id, key, state, end }) => ({
        id,
        key,
        state,
        end,
        reason: WAITS,
        elapsedMs: 0,
        nodeList: 'n1',
      }));
    const queue = own.filter(({ end }) => !end).map((job) => ({ ...job, cpus: 1, partitions: ['main'] }));
    const size = { cpus: CPUS, memoryBytes: 2 ** 30, gpus: 0 };
    const free = { ...size, cpus: CPUS - this.#busyCpus };
    const partition = { partition: 'main', inDefaultPartition: true, partitionIsUp: true };
    return {
      own,
      queue,
      nodes: [{ name: 'n1', ...size, ...partition, free, allocatedCpus: this.#busyCpus }],
    };
  }
}
