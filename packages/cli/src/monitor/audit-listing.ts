import type { AuditInfo, AuditQuery, Client } from '@intertie/api';
import { csvLines } from '../terminal/csv.ts';
import { note, print, printLines, printPart } from '../terminal/print.ts';
import { AUDIT_COLUMNS, auditCells, auditLines, entryLines } from '../views/audit.ts';

const PAGE_ENTRIES = 10_000;

/** Yields the entries page by page, so that a year's audit trail is never in memory at once. */
export async function* auditPages(
  client: Client,
  query: AuditQuery,
  count = Number.POSITIVE_INFINITY,
): AsyncGenerator<AuditInfo[]> {
  let from: string | null | undefined;
  for (let left = count; left > 0 && from !== null; ) {
    const page = await client.audit({ ...query, from, limit: Math.min(left, PAGE_ENTRIES) });
    if (page.items.length > 0) yield page.items;
    left -= page.items.length;
    from = page.next;
  }
}

export async function printAuditJson(pages: AsyncIterable<AuditInfo[]>): Promise<void> {
  let before = '[';
  for await (const page of pages) {
    await printPart(before + page.map((entry) => `\n  ${JSON.stringify(entry)}`).join());
    before = ',';
  }
  await printPart(before === '[' ? '[]\n' : '\n]\n');
}

export async function printAuditCsv(pages: AsyncIterable<AuditInfo[]>): Promise<void> {
  // The header is printed only after the gateway has answered, so that a refused request prints nothing.
  const header = csvLines([[...AUDIT_COLUMNS]]);
  for await (const page of pages) await printLines([...header.splice(0), ...csvLines(page.map(auditCells))]);
  print(...header);
}

export async function printAuditTable(client: Client, query: AuditQuery, limit: number): Promise<void> {
  const entries: AuditInfo[] = [];
  for await (const page of auditPages(client, query, limit + 1)) entries.push(...page);
  const shown = entries.slice(0, limit);
  if (shown.length === 0) note('No attempt matches.');
  else if (query.attempt) print(...shown.flatMap((entry) => ['', ...entryLines(entry)]).slice(1));
  else await printLines(auditLines(shown));
  if (entries.length > limit) note(`These are the newest ${limit}. For more, give --limit, --csv or --json.`);
}
