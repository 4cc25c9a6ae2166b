import { seededRandom } from '../../util/random.ts';
import { BatchBackend } from '../batch-backend.ts';

const CPUS = 4;
const STEP_MS = 200;
const PURGED_AFTER_MS = 20_000;
const BUSY_REASON = { kind: 'busy-nodes', text: 'Resources' };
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
 * A batch back end in front of a modelled batch system and spool. `faultRate` is the chance that any one command or
 * read of the spool fails, loses its reply or is slow.
 */
export class ModelledSite {
  /** What the node has said of itself. */
  nodeReport = {};
  nowMs = 0;
  backend;
  /** Every job that the batch system has accepted. */
  jobs = [];
  /** The files in each attempt's directory. */
  spool = new Map();
  /** The attempts whose tasks began, and those that ran to their end. */
  began = [];
  finished = new Set();
  /** The messages of the errors that the back end has logged. */
  errors = new Set();
  #notified = new Set();
  #timers = [];
  #onNews;

  constructor(seed, faultRate, onChange) {
    this.random = seededRandom(seed);
    this.faultRate = faultRate;
    this.onChange = onChange;
  }

  chance = (rate) => this.random.below(10_000) < rate * 10_000;

  /** Starts the gateway. All that an earlier one had in memory is lost, but its commands may still take effect. */
  start(live) {
    const cluster = {
      listings: this.#listings(),
      list: (done) => {
        const listings = this.#isFaulty ? undefined : this.#listings();
        this.#answer(() => {
          Object.assign(cluster, {
            listings: listings ?? cluster.listings,
            problem: listings ? undefined : 'down',
          });
          done();
        });
      },
      cancel: (ids, _, done) => {
        const hit = this.jobs.filter(({ id, end }) => !end && ids.includes(id) && !this.#isFaulty);
        for (const job of hit) this.#end(job, 'cancelled');
        this.#answer(done);
      },
      setTimer: (delayMs, action) => {
        let isCleared = false;
        this.#answer(() => isCleared || action(), delayMs);
        return () => {
          isCleared = true;
        };
      },
    };
    const spool = {
      add: (launch) => this.#handleOf(launch),
      remove: (key) => this.spool.delete(key),
      removeStrays: (wanted) => {
        const unwanted = [...this.spool.keys()].filter((key) => !wanted.includes(key));
        for (const key of unwanted) if (this.#forbidStart(key)) this.spool.delete(key);
        return unwanted.filter((key) => this.spool.has(key));
      },
      watch: (_, onNews) => {
        this.#onNews = onNews;
      },
    };
    const clock = {
      now: () => ({ monotonicMs: this.nowMs, wallMs: this.nowMs }),
      defer: (action) => this.#answer(action, 0),
    };
    const log = { warn: () => undefined, error: ({ error }) => this.errors.add(error) };
    this.backend = new BatchBackend(SETTINGS, cluster, spool, clock, log, ({ changes }) => {
      for (const change of changes) this.onChange(change);
    });
    this.backend.recover(live, []);
  }

  step() {
    this.nowMs += STEP_MS;
    const due = this.#timers.filter(({ atMs }) => atMs <= this.nowMs);
    this.#timers = this.#timers.filter(({ atMs }) => atMs > this.nowMs);
    for (const { action } of due) action();
    for (const job of this.jobs) if (!job.end) this.#advance(job);
    this.#onNews([...this.#notified].filter(() => !this.#isFaulty));
    this.#notified.clear();
  }

  get #isFaulty() {
    return this.chance(this.faultRate);
  }

  #later(action, delayMs = this.random.below(this.#isFaulty ? 20_000 : 400)) {
    this.#timers.push({ atMs: this.nowMs + delayMs, action });
  }

  /** Only the gateway that asked gets the answer. */
  #answer(action, delayMs, asker = this.backend) {
    this.#later(() => asker === this.backend && action(), delayMs);
  }

  #handleOf(launch) {
    const { key } = launch;
    const read = () => {
      if (this.#isFaulty) throw new Error('ESTALE');
      return this.spool.get(key) ?? {};
    };
    return {
      dir: {
        has: (record) => Boolean(read()[record]),
        hasStarted: () => read().claim === 'wrapper',
        isReady: () => read().claim === 'wrapper',
        exit: () => read().over,
        stopped: () => read().stopped,
      },
      readEnding: () => {
        const { stopped, over } = read();
        const cause = stopped ? 'cancelled' : over ? 'completed' : 'vanished';
        const recorded = { cause, detail: '', runtimeMs: 0 };
        return { recorded, wasStopped: stopped, hasExited: over, heldMs: 0, nodeList: 'n1' };
      },
      forbidStart: () => read() && this.#forbidStart(key),
      markStopped: () => Object.assign(this.#dirOf(key), { stopped: true }),
      unbuiltTrees: () => [],
      createDir: (done) => this.#answer(() => this.#dirOf(key) && done()),
      prepare: (_, done) => this.#answer(() => Object.assign(this.#dirOf(key), { go: true }) && done()),
      submit: ({ holdMs }, done) => this.#submit(launch, holdMs, done),
      collect: (ending, done) => this.#answer(() => done(ending)),
      faultOutcome: (cause) => ({ cause, detail: '', runtimeMs: 0 }),
      watch: () => undefined,
      end: () => undefined,
    };
  }

  #submit({ key, guest, expectedMs }, holdMs, done) {
    const asker = this.backend;
    this.#dirOf(key).submitted = true;
    this.#later(() => {
      const reply = (answer) => this.#answer(() => done(answer), undefined, asker);
      if (this.#isFaulty) return reply({ kind: 'not-now', reason: { kind: 'other', text: 'full' } });
      if (this.#isFaulty) return reply({ kind: 'sent' });
      const id = `${this.jobs.length + 1}`;
      this.jobs.push({ id, key, state: 'waiting', guest, holdMs, runMs: expectedMs });
      return reply({ kind: 'sent', id: this.#isFaulty ? undefined : id });
    });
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
        reason: BUSY_REASON,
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
      nodes: [{ name: 'n1', ...size, ...partition, free, allocatedCpus: this.#busyCpus, ...this.nodeReport }],
    };
  }
}
