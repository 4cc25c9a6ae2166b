import type { AuditInfo, AuditQuery, Client, UsageQuery } from '@intertie/api';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { attemptKeyIn, attemptKeyOfProcess } from '../arguments/attempt-key.ts';
import { defineCommand, JSON_OPTION } from '../arguments/define.ts';
import { parseDate, parseTime } from '../arguments/times.ts';
import { names, wholeNumber } from '../arguments/values.ts';
import { connect } from '../gateway/connection.ts';
import { UsageError } from '../process/errors.ts';
import { csvLines } from '../terminal/csv.ts';
import { note, print, printJson, printPart } from '../terminal/print.ts';
import { AUDIT_COLUMNS, auditCells, auditLines, entryLines } from '../views/audit.ts';
import { usageCells, usageLines } from '../views/usage.ts';

const TABLE_ENTRIES = 50;
const PAGE_ENTRIES = 10_000;
const PERIODS = ['day', 'week', 'month', 'year'] as const;

export function addAuditCommands(program: Command): void {
  const audit = defineCommand(
    program,
    'audit',
    "List who ran what: guests here, and our users' tasks anywhere.",
    [
      'audit --peer physics --since 7d',
      'audit --pid 48213',
      'audit --direction given --since 2026-03 --until 2026-04 --csv',
    ],
  );
  withFilters(audit, 'time', parseTime)
    .option(
      '--job <number>',
      "only this job, by its origin's number",
      wholeNumber(0, Number.MAX_SAFE_INTEGER),
    )
    .option('--attempt <key>', "one attempt, by its key, its directory or its Slurm job's name", attemptKeyIn)
    .addOption(
      new Option('--pid <pid>', 'the attempt that a process on this machine belongs to')
        .argParser(wholeNumber(1, 2 ** 31))
        .conflicts('attempt'),
    )
    .option(
      '--limit <count>',
      `only the newest (default: ${TABLE_ENTRIES} in a table)`,
      wholeNumber(1, 2 ** 31),
    )
    .action(async ({ pid, job, attempt, limit, json, csv, ...options }, command) => {
      const query = { ...filtersOf(options), job, attempt: pid ? attemptKeyOfProcess(pid) : attempt };
      const client = await connect(command);
      if (json) await printAuditJson(newest(client, query, limit));
      else if (csv) await printAuditCsv(newest(client, query, limit));
      else await printAuditTable(client, query, limit ?? TABLE_ENTRIES);
    });

  const usage = defineCommand(
    program,
    'usage',
    'Sum the work given, received and done at home. A user sees their own.',
    [
      'usage',
      'usage --by user,month --since 2026',
      'usage --by peer,user --since 2026-03 --until 2026-04 --csv',
    ],
  );
  withFilters(usage, 'date', parseDate)
    .option('--by <groups>', `any of peer and user, and one of ${PERIODS.join(', ')} (default: peer)`, groups)
    .action(async ({ by = ['peer'], json, csv, ...options }, command) => {
      const parties = ['peer', 'user'].filter((party) => by.includes(party)).join();
      const query: UsageQuery = {
        ...filtersOf(options),
        by: (parties || undefined) as UsageQuery['by'],
        period: PERIODS.find((period) => by.includes(period)),
      };
      const rows = await (await connect(command)).usage(query);
      if (json) printJson(rows);
      else if (csv) await printLines(csvLines(usageCells(rows, query)));
      else if (rows.length > 0) await printLines(usageLines(rows, query));
      else note('No usage matches. An attempt counts once it has ended.');
    });
}

function withFilters(command: Command, unit: string, parse: (text: string) => string): Command {
  return command
    .option('--peer <site>', 'only work with this site, by name or peer id')
    .option('--user <name>', 'only this user: NAME at any site, or NAME@SITE')
    .addOption(
      new Option(
        '--direction <which>',
        'only what we ran for peers, they for us, or we for ourselves',
      ).choices(['given', 'received', 'local']),
    )
    .option(`--since <${unit}>`, 'from then on, in UTC: 2026-03-02, or 7d for a week ago', parse)
    .option(`--until <${unit}>`, 'up to then, and not including it', parse)
    .option(...JSON_OPTION)
    .addOption(new Option('--csv', 'print CSV').conflicts('json'));
}

function filtersOf({ peer, user, direction, since, until }: UsageQuery): UsageQuery {
  if (since && until && since >= until)
    throw new UsageError('--until must be later than --since, since it is not included itself.');
  return { peer, user, direction, since, until };
}

function groups(text: string, earlier?: string[]): string[] {
  const all = names(text, earlier);
  const [period, ...others] = new Set(all.filter((group) => group !== 'peer' && group !== 'user'));
  if (others.length === 0 && (!period || PERIODS.some((known) => known === period))) return all;
  throw new InvalidArgumentError(`Give any of peer and user, and at most one of ${PERIODS.join(', ')}.`);
}

/** Yields the entries page by page, so that a year's audit trail is never in memory at once. */
async function* newest(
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

function printLines(lines: string[]): Promise<void> {
  return printPart(`${lines.join('\n')}\n`);
}

async function printAuditJson(pages: AsyncIterable<AuditInfo[]>): Promise<void> {
  let before = '[';
  for await (const page of pages) {
    await printPart(before + page.map((entry) => `\n  ${JSON.stringify(entry)}`).join());
    before = ',';
  }
  await printPart(before === '[' ? '[]\n' : '\n]\n');
}

async function printAuditCsv(pages: AsyncIterable<AuditInfo[]>): Promise<void> {
  // The header is printed only after the gateway has answered, so that a refused request prints nothing.
  const header = csvLines([[...AUDIT_COLUMNS]]);
  for await (const page of pages) await printLines([...header.splice(0), ...csvLines(page.map(auditCells))]);
  print(...header);
}

async function printAuditTable(client: Client, query: AuditQuery, limit: number): Promise<void> {
  const entries: AuditInfo[] = [];
  for await (const page of newest(client, query, limit + 1)) entries.push(...page);
  const shown = entries.slice(0, limit);
  if (shown.length === 0) note('No attempt matches.');
  else if (query.attempt) print(...shown.flatMap((entry) => ['', ...entryLines(entry)]).slice(1));
  else await printLines(auditLines(shown));
  if (entries.length > limit) note(`These are the newest ${limit}. For more, give --limit, --csv or --json.`);
}
