import TinyQueue from 'tinyqueue';
import type { Context } from '../driver/context.ts';
import type { Lane, OpenJob } from '../jobs/open-job.ts';
import type { UserShares } from './user-shares.ts';

/** A lane that can no longer meet its deadline counts as this many times longer. */
const LATE_FACTOR = 30;

/** One user's lanes go in this order. */
const PRIORITY = {
  interactive: 0,
  /** These have no other way to start, or are being run again, which ratings wait for. Their jobs take turns. */
  inTurn: 1,
  /** These go shortest first: short tasks gain the most from a gap, and give it back soonest. */
  mayRunAtHome: 2,
} as const;

interface UserQueue {
  pass: number;
  lanes: TinyQueue<Ranked>;
}

interface Ranked {
  lane: Lane;
  /** Keeps equals in the order in which they were given. */
  position: number;
}

/** Whose task gets a partner's next slot: first which user's, and then which of that user's lanes. */
export class LaneOrder {
  /** For each user, the turn of the job that went last. A new job starts from there. */
  readonly #lastTurns = new Map<string, number>();
  /** Each job's place among its user's. It rises by the CPUs of each task that is sent. */
  readonly #turns = new WeakMap<OpenJob, number>();

  constructor(
    private readonly context: Context,
    readonly shares: UserShares,
  ) {}

  /** Negative if `a` goes before `b`. */
  compare(a: Lane, b: Lane): number {
    const byUser = a.owner === b.owner ? 0 : this.shares.passOf(a.owner) - this.shares.passOf(b.owner);
    return byUser || this.#compareNeed(a, b);
  }

  /** Whether `a` is owed a slot before `b`. Being shorter than another job of the same user is no such right. */
  isOwedBefore(a: Lane, b: Lane): boolean {
    return (a.owner !== b.owner || priorityOf(a) !== PRIORITY.mayRunAtHome) && this.compare(a, b) < 0;
  }

  /** One of the lane's tasks has been offered to a partner. */
  served(lane: Lane): void {
    this.shares.served(lane.owner);
    if (priorityOf(lane) !== PRIORITY.inTurn) return;
    const turn = Math.max(this.#turnOf(lane), this.#lastTurns.get(lane.owner) ?? 0);
    this.#lastTurns.set(lane.owner, turn);
    this.#turns.set(lane.job, turn + lane.job.record.work.needs.cpus);
  }

  /** Visits the lanes in order. `visit` returns true if it has sent a task off and the lane wants another turn. */
  visitInTurn(lanes: readonly Lane[], visit: (lane: Lane) => boolean): void {
    const byNeed = (a: Ranked, b: Ranked): number =>
      this.#compareNeed(a.lane, b.lane) || a.position - b.position;
    const byOwner = new Map<string, UserQueue>();
    for (const [position, lane] of lanes.entries()) {
      const user = byOwner.get(lane.owner) ?? {
        pass: this.shares.passOf(lane.owner),
        lanes: new TinyQueue([], byNeed),
      };
      byOwner.set(lane.owner, user);
      user.lanes.push({ lane, position });
    }
    const users = new TinyQueue([...byOwner.values()], (a, b) => {
      const [first, second] = [a.lanes.peek(), b.lanes.peek()];
      return a.pass - b.pass || (first && second ? byNeed(first, second) : 0);
    });
    for (let user = users.pop(); user; user = users.pop()) {
      const next = user.lanes.pop();
      if (!next) continue;
      if (visit(next.lane)) user.lanes.push(next);
      user.pass = this.shares.passOf(next.lane.owner);
      if (user.lanes.length > 0) users.push(user);
    }
  }

  sorted(lanes: readonly Lane[]): Lane[] {
    return lanes.toSorted((a, b) => this.compare(a, b));
  }

  #compareNeed(a: Lane, b: Lane): number {
    const priority = priorityOf(a);
    if (priority !== priorityOf(b)) return priority - priorityOf(b);
    if (priority === PRIORITY.mayRunAtHome) return this.#lengthMs(a) - this.#lengthMs(b);
    const byTurn =
      priority === PRIORITY.inTurn && a.owner === b.owner ? this.#turnOf(a) - this.#turnOf(b) : 0;
    // Of one job's tasks, those that are being run again go first.
    return byTurn || a.job.record.id - b.job.record.id || b.avoid.length - a.avoid.length;
  }

  #turnOf({ job, owner }: Lane): number {
    const turn = this.#turns.get(job) ?? this.#lastTurns.get(owner) ?? 0;
    this.#turns.set(job, turn);
    return turn;
  }

  #lengthMs({ job: { record }, runtimeMs }: Lane): number {
    const { deadlineMs, submittedAt } = record;
    const isLate = deadlineMs !== undefined && this.context.now.wallMs > submittedAt + deadlineMs;
    return isLate ? LATE_FACTOR * runtimeMs : runtimeMs;
  }
}

function priorityOf({ job, avoid, isPartnerOnly }: Lane): number {
  if (job.record.work.interactive) return PRIORITY.interactive;
  return isPartnerOnly || avoid.length > 0 ? PRIORITY.inTurn : PRIORITY.mayRunAtHome;
}
