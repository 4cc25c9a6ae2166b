import {
  type AttemptId,
  type AttemptStatus,
  LIMITS,
  type OfferedTask,
  type PeerMessage,
  type SiteId,
  type Work,
} from '@intertie/protocol';
import { chunk } from 'es-toolkit';
import type { Context } from '../context/context.ts';
import type { Members } from '../membership/members.ts';
import type { HomeSite } from '../sites/home-site.ts';
import { getOrCreate } from '../util/collections.ts';

const ORDERS = ['commit', 'stop', 'release'] as const;
export type Order = (typeof ORDERS)[number];

interface Pending {
  offers: { work: Work; tasks: OfferedTask[] }[];
  orders: Record<Order, AttemptId[]>;
  /** Only the latest status of each attempt is worth sending. */
  statuses: Map<string, AttemptStatus>;
}

/** This many tasks with the most cells still keep an offer within the limits on its bytes and its list items. */
const ROWS_PER_OFFER = 100;

function nothingPending(): Pending {
  return { offers: [], orders: { commit: [], stop: [], release: [] }, statuses: new Map() };
}

/** A suspended member still gets declines, so that offers sent before it knew need not wait for a lease to expire. */
function onlyDeclines({ statuses }: Pending): Pending {
  const declines = [...statuses].filter(([, { state }]) => state.kind === 'declined');
  return { ...nothingPending(), statuses: new Map(declines) };
}

/** Packs one batch's offers, orders and reports for each peer into as few messages as the limits allow. */
export class Outbox {
  #pending = new Map<SiteId, Pending>();

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly home: HomeSite,
  ) {}

  offer(host: SiteId, work: Work, task: OfferedTask): void {
    const { offers } = this.#for(host);
    const last = offers.at(-1);
    if (last?.work === work) last.tasks.push(task);
    else offers.push({ work, tasks: [task] });
  }

  order(host: SiteId, order: Order, attempt: AttemptId): void {
    this.#for(host).orders[order].push(attempt);
  }

  report(origin: SiteId, attempt: AttemptId, state: AttemptStatus['state']): void {
    this.#for(origin).statuses.set(`${attempt.epoch}-${attempt.serial}`, { attempt, state });
  }

  /** Offers go first, because a host that gets an order for an unknown attempt will decline that attempt's offer. */
  flush(): void {
    if (this.#pending.size === 0) return;
    const { leaseMs } = this.context.settings;
    const size = LIMITS.attemptsPerMessage;
    for (const [to, pending] of this.#pending) {
      const { offers, orders, statuses } = this.members.isSuspended(to) ? onlyDeclines(pending) : pending;
      const send = (message: PeerMessage): void => this.context.emit({ kind: 'send', to, message });
      for (const offer of offers)
        for (const tasks of chunk(offer.tasks, offer.tasks[0]?.cells ? ROWS_PER_OFFER : size))
          send({ kind: 'offer', work: offer.work, tasks, leaseMs });
      for (const kind of ORDERS) for (const attempts of chunk(orders[kind], size)) send({ kind, attempts });
      for (const part of chunk([...statuses.values()], size))
        send({ kind: 'report', statuses: part, load: this.home.load() });
    }
    this.#pending = new Map();
  }

  #for(site: SiteId): Pending {
    return getOrCreate(this.#pending, site, nothingPending);
  }
}
