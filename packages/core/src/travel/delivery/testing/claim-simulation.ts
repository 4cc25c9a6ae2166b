// One Slurm job with an accepted copy, among crashes and its user's whims. The agent runs the real procedures of
// claim.ts. The job follows the shell scripts step by step, and Slurm keeps the rules that were seen on a real cluster.

import { seededRandom } from '../../../util/random.ts';
import { DAY_MS } from '../../../util/time.ts';
import { claimAndShrink, MAX_DELIVERY_RESTARTS, settle } from '../claim.ts';

const FILES = ['a', 'b'];
const TROUBLED_STEPS = 120;
const MAX_STEPS = 2_000;
/** So few that the limit on restarts is not what ends a run. */
const MAX_JOB_DEATHS = 2;

/** Faults that a test plants, to show that the checker finds them. */
export const FAULTS = [
  'claim-before-staging',
  'job-ignores-earlier-claims',
  'job-ignores-its-memory',
  'shrink-before-claim',
  'no-last-check',
  'no-recovery',
  'staging-is-left',
  'ended-despite-signal',
];

class World {
  // Slurm.
  state = 'PENDING';
  isHeld = false;
  restartCount = 0;
  isMarked = false;
  isSmall = false;
  // The user's state.
  claims = new Map();
  outcome;
  marks = new Set();
  runs = new Set();
  isBegun = false;
  isInJournal = false;
  staged = new Set();
  // The user's files.
  placed = new Set();
  isInputChanged = false;
  log = '';
  // What only the checker knows.
  problems = [];
  scriptRuns = 0;
  jobDeaths = 0;
  ageMs = 0;

  constructor(seed, fault) {
    this.random = seededRandom(seed);
    this.has = (name) => name === fault;
    this.agent = this.offer();
  }

  chance = (oneIn) => this.random.below(oneIn) === 0;

  decide(outcome) {
    this.outcome ??= outcome;
  }

  *withdraw(reason) {
    yield this.decide(reason);
    if (this.outcome !== 'committed' && !this.has('staging-is-left'))
      for (const file of FILES) yield this.staged.delete(file);
  }

  *deliver() {
    if (!this.outcome && !this.isInJournal) {
      const passes = !this.isInputChanged || this.has('no-last-check');
      if (!passes) return yield* this.withdraw({ kind: 'changed-before-delivery' });
      if (this.isInputChanged) this.problems.push('a result was delivered although its input had changed');
      this.isInJournal = true;
      yield;
    }
    yield this.decide('committed');
    if (this.outcome !== 'committed') return;
    for (const file of FILES) yield this.staged.delete(file) && this.placed.add(file);
    yield this.marks.add('applied');
  }

  *print() {
    if (!this.marks.has('applied')) return;
    this.log = 'copy';
    yield;
    yield this.marks.add('printed');
  }

  update(part) {
    if (this.state !== 'PENDING') return false;
    this.isMarked = part !== 'restore';
    if (part !== 'mark') this.isSmall = part === 'shrink';
    return true;
  }

  requeue() {
    this.state = 'PENDING';
    this.restartCount++;
  }

  /** The steps that claim.ts may ask for. One that takes several steps of its own is a generator. */
  steps = {
    read: () => ({
      restartCount: 0,
      isClaimed: this.claims.get(0) === 'agent',
      outcome: this.outcome,
      marks: new Set(this.marks),
      runs: [...this.runs],
      ageMs: this.ageMs,
    }),
    mark: (mark) => void this.marks.add(mark),
    claim: () => this.claim(0, 'agent') === 'agent',
    withdraw: (reason) => this.withdraw(reason),
    finish: ({ printsLogs }) => this.finish(printsLogs),
    update: (part) => this.update(part),
    requeue: ({ state, restartCount }) => {
      if (this.state === 'FORGOTTEN') return false;
      if (this.state !== state || this.restartCount !== restartCount) return true;
      this.runs.add(restartCount);
      this.requeue();
      return true;
    },
  };

  claim(restartCount, holder) {
    if (!this.claims.has(restartCount)) this.claims.set(restartCount, holder);
    return this.claims.get(restartCount);
  }

  *finish(printsLogs) {
    if (this.has('no-recovery')) return;
    yield* this.deliver();
    if (printsLogs) yield* this.print();
  }

  *carryOut(procedure) {
    for (let next = procedure.next(); !next.done; ) {
      yield;
      const result = this.steps[next.value.name](...next.value.args);
      next = procedure.next(result?.next ? yield* result : result);
    }
  }

  *offer() {
    this.isBegun = true;
    if (this.has('claim-before-staging')) yield this.claim(0, 'agent');
    for (const file of FILES) yield this.staged.add(file);
    if (this.has('shrink-before-claim')) yield this.update('shrink');
    yield* this.carryOut(claimAndShrink());
  }

  /** The listing is as old as the steps that others take meanwhile. */
  poll() {
    const { state, restartCount, isHeld } = this;
    const phase = { PENDING: 'waiting', RUNNING: 'running' }[state] ?? 'ended';
    const job = { state, phase, restartCount, reason: isHeld ? 'JobHeldUser' : 'Resources' };
    return this.carryOut(settle(state === 'FORGOTTEN' ? undefined : job));
  }

  /** The allocation is fixed when the job starts. */
  *wrapper({ restartCount: run, isMarked, isSmall }) {
    const isCurrent = () => this.state === 'RUNNING' && this.restartCount === run;
    this.log = '';
    yield;
    yield this.claim(run, 'job');
    if (this.claims.get(this.has('job-ignores-earlier-claims') ? run : 0) === 'agent') {
      yield this.runs.add(run);
      if (!this.marks.has('ended')) {
        yield* this.deliver();
        yield* this.print();
        if (this.marks.has('applied')) {
          if (isCurrent() || this.has('ended-despite-signal')) this.marks.add('ended');
          if (isCurrent()) this.state = 'COMPLETED';
          return;
        }
        yield* this.withdraw({ kind: 'delivery-interrupted' });
      }
      const isKnownShrunk = isMarked && !this.has('job-ignores-its-memory');
      if (isKnownShrunk || (this.marks.has('lowered') && !this.marks.has('restored'))) {
        yield this.marks.delete('restored');
        if (isCurrent()) yield this.requeue();
        if (this.update('restore')) {
          yield;
          this.marks.add('restored');
        }
        return;
      }
      yield this.runs.delete(run);
    }
    if (!isCurrent()) return;
    if (isMarked || isSmall) this.problems.push('the script ran in a shrunk allocation');
    this.scriptRuns++;
    this.log = 'script';
    this.state = 'COMPLETED';
  }

  /** Each of these happens now and then, if it can. */
  trouble() {
    const isLive = ['PENDING', 'RUNNING'].includes(this.state);
    const dies = (state) => {
      if (this.state !== 'RUNNING' || this.jobDeaths >= MAX_JOB_DEATHS) return;
      this.jobDeaths++;
      this.job = undefined;
      if (state === 'PENDING') this.requeue();
      else this.state = state;
    };
    const events = [
      [
        25,
        () => {
          this.agent = undefined;
        },
      ],
      [25, () => dies('FAILED')],
      [25, () => dies('PENDING')],
      // `scontrol requeue` only signals the job, which goes on for a while.
      [40, () => this.state === 'RUNNING' && this.jobDeaths++ < MAX_JOB_DEATHS && this.requeue()],
      [
        60,
        () => {
          this.isInputChanged = true;
        },
      ],
      [
        20,
        () => {
          if (this.state === 'PENDING') this.isHeld = !this.isHeld;
        },
      ],
      [
        100,
        () => {
          this.ageMs += 2 * DAY_MS;
        },
      ],
      [
        200,
        () => {
          if (!isLive) return;
          this.wasCancelledInTime = this.state === 'PENDING' && !this.job && !this.isInJournal;
          this.state = 'CANCELLED';
          this.isStopped = true;
          if (this.chance(2)) this.job = undefined;
        },
      ],
      [
        20,
        () => {
          if (isLive || this.job) return;
          this.isStopped ||= this.state === 'FAILED';
          this.state = 'FORGOTTEN';
        },
      ],
    ];
    for (const [oneIn, event] of events) if (this.chance(oneIn)) event();
  }

  step(isTroubled) {
    if (isTroubled) this.trouble();
    else this.isHeld = false;
    if (this.state === 'PENDING' && !this.isHeld && !this.job && this.chance(this.isSmall ? 3 : 15)) {
      this.state = 'RUNNING';
      this.job = this.wrapper({ ...this });
    }
    if (!this.agent && this.isBegun && this.chance(4)) this.agent = this.poll();
    // An agent may stall for long, and then act on what is no longer true.
    if (this.chance(10)) this.isAgentStalled = isTroubled && this.chance(3);
    const actor = !this.isAgentStalled && this.chance(2) ? 'agent' : 'job';
    if (this[actor]?.next().done) this[actor] = undefined;
  }

  get isOver() {
    const isSettled = !this.isBegun || this.marks.has('settled');
    return isSettled && !this.job && !['PENDING', 'RUNNING'].includes(this.state);
  }

  check() {
    const effects = this.scriptRuns + Number(this.placed.size > 0);
    // A job that died before it could know of a delivery has failed as any job may.
    const diedUnaware =
      this.jobDeaths > 0 &&
      this.state !== 'COMPLETED' &&
      !this.runs.has(this.restartCount) &&
      !this.marks.has('lowered');
    const rules = {
      'it never came to an end': !this.isOver,
      'only some files were delivered': this.placed.size > 0 && this.placed.size < FILES.length,
      'a delivery was called done without its files':
        this.marks.has('applied') && this.placed.size < FILES.length,
      'the effects appeared twice': effects > 1,
      'the effects never appeared':
        effects === 0 && !this.isStopped && !diedUnaware && this.log !== 'script' && this.state !== 'FAILED',
      'a job that died in delivery was left failed':
        this.state === 'FAILED' && this.runs.has(this.restartCount) && !this.marks.has('restored'),
      'the log is not that of the files': this.placed.size > 0 && this.log !== 'copy',
      'staged files are left': this.staged.size > 0,
      'a job that was cancelled while pending left files': this.wasCancelledInTime && this.placed.size > 0,
      'it was requeued without end': this.restartCount > 2 * MAX_DELIVERY_RESTARTS,
    };
    return [...this.problems, ...Object.keys(rules).filter((rule) => rules[rule])];
  }
}

/** Returns what went wrong, and how the job ended. */
export function simulateClaim(seed, fault) {
  const world = new World(seed, fault);
  for (let at = 0; at < MAX_STEPS && (at < TROUBLED_STEPS || !world.isOver); at++)
    world.step(at < TROUBLED_STEPS);
  const ending = world.placed.size > 0 ? 'delivered' : world.scriptRuns > 0 ? 'ran at home' : 'stopped';
  return { problems: world.check(), ending: `${ending}${world.restartCount > 0 ? ' after a requeue' : ''}` };
}
