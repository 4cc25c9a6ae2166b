import type { AuditInfo, AuditPage, AuditQuery, UsageInfo, UsageQuery } from '@intertie/api';
import { UserError } from '@intertie/common';
import { type AuditEntry, auditKeys, type OpenAuditEntry, type Party, timeKey } from '@intertie/core';
import { pick } from 'es-toolkit';
import type { Store } from '../store/store.ts';
import type { Caller } from '../users/caller.ts';
import { isoTimeOrNull } from '../util/iso-time.ts';
import { reportUsage } from './usage-report.ts';

const PAGE_ENTRIES = 1_000;
/** One request reads at most this many entries, however few match. The next page goes on from there. */
const SCANNED_ENTRIES = 10_000;
/** A cursor is "END_TIME/KEY". An attempt in progress has this word as its time, which sorts after every number. */
const UNDER_WAY = 'open';
const CURSOR = new RegExp(`^(${UNDER_WAY}|\\d+)/[\\w-]+$`);

type AnyEntry = OpenAuditEntry & Partial<AuditEntry>;
type Row = [cursor: string, entry: AnyEntry];

/** Reads the audit log newest first: the attempts in progress, and then the others by when they ended. */
export class AuditReader {
  constructor(
    private readonly store: Store,
    /** Lists the attempts in progress. It resolves only once all ended attempts are stored, so that none is missed. */
    private readonly underWay: () => Promise<OpenAuditEntry[]>,
    private readonly homeName: string,
  ) {}

  /** An attempt that ends during a listing may be in it twice. */
  async page(query: AuditQuery): Promise<AuditPage> {
    const { from, limit = PAGE_ENTRIES } = query;
    if (from !== undefined && !CURSOR.test(from))
      throw new UserError('`from` must be the `next` of an earlier page.');
    const open = from === undefined || from.startsWith(UNDER_WAY) ? await this.underWay() : [];
    const closed = await (query.attempt ? this.#endedEntriesOf(query.attempt) : this.#scan(query));
    const openRows = open.map((entry): Row => [`${UNDER_WAY}/${entry.key}`, entry]);
    const matches = this.#matcher(query);
    const rows = [...openRows.sort(([a], [b]) => (a < b ? 1 : -1)), ...closed].filter(
      ([cursor, entry]) => (from === undefined || cursor < from) && matches(entry),
    );
    const lastScanned = closed.length === SCANNED_ENTRIES ? closed.at(-1) : undefined;
    const last = rows.length > limit ? rows[limit - 1] : lastScanned;
    return { items: rows.slice(0, limit).map(([, entry]) => describe(entry)), next: last?.[0] ?? null };
  }

  /** An ordinary user gets only their own usage. A partner's user with the same name is somebody else. */
  usage({ user, isAdmin }: Caller, query: UsageQuery): Promise<UsageInfo[]> {
    return reportUsage(this.store, query, (party) => {
      const isOwn = party.direction !== 'given' && party.user === user;
      return (isAdmin || isOwn) && this.#matchesParty(party, query);
    });
  }

  #scan({ from, since }: AuditQuery): Promise<Row[]> {
    const gte = since && timeKey(Date.parse(since));
    return this.store.range('audit', { gte, lte: from, reverse: true, limit: SCANNED_ENTRIES });
  }

  async #endedEntriesOf(attempt: string): Promise<Row[]> {
    const index = await this.store.range('auditIndex', {
      gte: `${attempt}/`,
      lte: `${attempt}/~`,
      reverse: true,
    });
    const found = await Promise.all(index.map(([, key]) => this.store.get(['audit'], key)));
    return found.flatMap(({ audit }): Row[] => (audit ? [[auditKeys(audit).byTime, audit]] : []));
  }

  #matcher(query: AuditQuery): (entry: AnyEntry) => boolean {
    const sinceAt = query.since ? Date.parse(query.since) : Number.NEGATIVE_INFINITY;
    const untilAt = query.until ? Date.parse(query.until) : Number.POSITIVE_INFINITY;
    return (entry) =>
      (entry.endedAt ?? sinceAt) >= sinceAt &&
      entry.placedAt < untilAt &&
      (query.job ?? entry.job) === entry.job &&
      (query.attempt ?? entry.key) === entry.key &&
      this.#matchesParty(entry, query);
  }

  #matchesParty(party: Party, { peer, user, direction }: AuditQuery | UsageQuery): boolean {
    const originName = party.direction === 'given' ? party.siteName : this.homeName;
    return (
      (direction === undefined || direction === party.direction) &&
      (peer === undefined || peer === party.siteName || peer === party.site) &&
      (user === undefined || user === party.user || user === `${party.user}@${originName}`)
    );
  }
}

function describe(entry: AnyEntry): AuditInfo {
  return {
    attempt: entry.key,
    direction: entry.direction,
    peer: entry.siteName,
    peerId: entry.site,
    ...pick(entry, ['user', 'job', 'task', 'command', 'cpus', 'gpus']),
    placedAt: new Date(entry.placedAt).toISOString(),
    startedAt: isoTimeOrNull(entry.startedAt),
    endedAt: isoTimeOrNull(entry.endedAt),
    cause: entry.cause ?? null,
    exitCode: entry.exitCode ?? null,
    cpuSeconds: (entry.cpus * (entry.ranMs ?? 0)) / 1000,
  };
}
