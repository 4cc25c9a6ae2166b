import TinyQueue from 'tinyqueue';
import type { Context } from '../context/context.ts';
import type { OpenJob, PlacementGroup } from '../jobs/open-job.ts';
import { getOrCreate } from '../util/collections.ts';
import type { UserShares } from './user-shares.ts';

/** A group that has missed its deadline is ordered as if its tasks were this many times longer. */
const LATE_FACTOR = 30;

/** The groups of one user are served in this order. */
const PRIORITY = {
  interactive: 0,
  /** Groups that cannot run at home, and repeat runs, on which ratings depend. Their jobs take turns. */
  inTurn: 1,
  /** The other groups go shortest first: short tasks gain the most from a gap, and release it soonest. */
  mayRunAtHome: 2,
} as const;

interface UserQueue {
  pass: number;
  groups: TinyQueue<Ranked>;
}

interface Ranked {
  group: PlacementGroup;
  /** Breaks ties, so that equal groups keep their given order. */
  position: number;
}

/** Decides whose task gets a partner's next slot: first the user, and then one of that user's groups. */
export class GroupOrder {
  /** Maps each user to the turn of their job that went last. A new job starts from that turn. */
  readonly #lastTurns = new Map<string, number>();
  /** Each job's position among its user's jobs. It rises by the CPUs of each task that is sent. */
  readonly #turns = new WeakMap<OpenJob, number>();

  constructor(
    private readonly context: Context,
    readonly shares: UserShares,
  ) {}

  /** Negative if `a` goes before `b`. */
  compare(a: PlacementGroup, b: PlacementGroup): number {
    const byUser = a.owner === b.owner ? 0 : this.shares.passOf(a.owner) - this.shares.passOf(b.owner);
    return byUser || this.#compareNeed(a, b);
  }

  /** Whether to keep a slot for `a` rather than give it to `b`. A user's job gets none just for being shorter. */
  hasPriorityOver(a: PlacementGroup, b: PlacementGroup): boolean {
    return (a.owner !== b.owner || priorityOf(a) !== PRIORITY.mayRunAtHome) && this.compare(a, b) < 0;
  }

  /** One of the group's tasks has been offered to a partner. */
  onOffered(group: PlacementGroup): void {
    this.shares.onOffered(group.owner);
    if (priorityOf(group) !== PRIORITY.inTurn) return;
    const turn = Math.max(this.#turnOf(group), this.#lastTurns.get(group.owner) ?? 0);
    this.#lastTurns.set(group.owner, turn);
    this.#turns.set(group.job, turn + group.job.record.work.needs.cpus);
  }

  /** Visits the groups in order. `visit` returns true if it has sent a task and the group wants another turn. */
  visitInTurn(groups: readonly PlacementGroup[], visit: (group: PlacementGroup) => boolean): void {
    const byNeed = (a: Ranked, b: Ranked): number =>
      this.#compareNeed(a.group, b.group) || a.position - b.position;
    const byOwner = new Map<string, UserQueue>();
    for (const [position, group] of groups.entries()) {
      const user = getOrCreate(byOwner, group.owner, () => ({
        pass: this.shares.passOf(group.owner),
        groups: new TinyQueue([], byNeed),
      }));
      user.groups.push({ group, position });
    }
    const users = new TinyQueue([...byOwner.values()], (a, b) => {
      const [first, second] = [a.groups.peek(), b.groups.peek()];
      return a.pass - b.pass || (first && second ? byNeed(first, second) : 0);
    });
    for (let user = users.pop(); user; user = users.pop()) {
      const next = user.groups.pop();
      if (!next) continue;
      if (visit(next.group)) user.groups.push(next);
      user.pass = this.shares.passOf(next.group.owner);
      if (user.groups.length > 0) users.push(user);
    }
  }

  sorted(groups: readonly PlacementGroup[]): PlacementGroup[] {
    return groups.toSorted((a, b) => this.compare(a, b));
  }

  #compareNeed(a: PlacementGroup, b: PlacementGroup): number {
    const priority = priorityOf(a);
    if (priority !== priorityOf(b)) return priority - priorityOf(b);
    if (priority === PRIORITY.mayRunAtHome) return this.#orderingRuntimeMs(a) - this.#orderingRuntimeMs(b);
    const byTurn =
      priority === PRIORITY.inTurn && a.owner === b.owner ? this.#turnOf(a) - this.#turnOf(b) : 0;
    // Within one job, tasks that are being run again go first.
    return byTurn || a.job.record.id - b.job.record.id || b.avoid.length - a.avoid.length;
  }

  #turnOf({ job, owner }: PlacementGroup): number {
    return getOrCreate(this.#turns, job, () => this.#lastTurns.get(owner) ?? 0);
  }

  #orderingRuntimeMs({ job: { record }, runtimeMs }: PlacementGroup): number {
    const { deadlineMs, submittedAt } = record;
    const isLate = deadlineMs !== undefined && this.context.now.wallMs > submittedAt + deadlineMs;
    return isLate ? LATE_FACTOR * runtimeMs : runtimeMs;
  }
}

function priorityOf({ job, avoid, isPartnerOnly }: PlacementGroup): number {
  if (job.record.work.interactive) return PRIORITY.interactive;
  return isPartnerOnly || avoid.length > 0 ? PRIORITY.inTurn : PRIORITY.mayRunAtHome;
}
