import type { UsageQuery } from '@intertie/api';
import { InvalidArgumentError, Option } from 'commander';
import { attemptKeyIn, attemptKeyOfProcess } from '../arguments/attempt-key.ts';
import { parseDate, parseTime } from '../arguments/times.ts';
import { names, wholeNumber } from '../arguments/values.ts';
import { connect } from '../gateway/connection.ts';
import { auditPages, printAuditCsv, printAuditJson, printAuditTable } from '../monitor/audit-listing.ts';
import { UsageError } from '../process/errors.ts';
import { csvLines } from '../terminal/csv.ts';
import { note, printJson, printLines } from '../terminal/print.ts';
import { DIRECTIONS, usageCells, usageLines } from '../views/usage.ts';
import type { CliCommand } from './command.ts';

const DEFAULT_TABLE_ROWS = 50;

const positive = wholeNumber(1, 2 ** 31);
const PERIODS = ['day', 'week', 'month', 'year'] as const;

export function addAuditCommands(program: CliCommand): void {
  const audit = program
    .siteCommand('audit')
    .description("List who ran what: guests at this site, and its own users' tasks anywhere.")
    .examples(
      'audit --peer physics --since 7d',
      'audit --pid 48213',
      'audit --direction given --since 2026-03 --until 2026-04 --csv',
    );
  withFilters(audit, 'time', parseTime)
    .option(
      '--job <number>',
      'list only the job with this id at its origin',
      wholeNumber(0, Number.MAX_SAFE_INTEGER),
    )
    .option('--attempt <key>', 'show one attempt, by its key, directory or Slurm job name', attemptKeyIn)
    .addOption(
      new Option('--pid <pid>', 'show the attempt of this local process')
        .argParser(positive)
        .conflicts('attempt'),
    )
    .option(
      '--limit <count>',
      `the most attempts to list, newest first (default: ${DEFAULT_TABLE_ROWS} in a table)`,
      positive,
    )
    .action(async ({ pid, job, attempt, limit, json, csv, ...options }, command) => {
      const query = { ...filtersOf(options), job, attempt: pid ? attemptKeyOfProcess(pid) : attempt };
      const client = await connect(command);
      if (json) await printAuditJson(auditPages(client, query, limit));
      else if (csv) await printAuditCsv(auditPages(client, query, limit));
      else await printAuditTable(client, query, limit ?? DEFAULT_TABLE_ROWS);
    });

  const usage = program
    .siteCommand('usage')
    .description('Sum the work given, received and done at home. A user sees their own.')
    .examples(
      'usage',
      'usage --by user,month --since 2026',
      'usage --by peer,user --since 2026-03 --until 2026-04 --csv',
    );
  withFilters(usage, 'date', parseDate)
    .option(
      '--by <groups>',
      `group by any of peer and user, and by one of ${PERIODS.join(', ')} (default: peer)`,
      parseGroups,
    )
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

function withFilters(command: CliCommand, unit: string, parse: (text: string) => string): CliCommand {
  return command
    .option('--peer <site>', 'include only work with this site, by name or peer id')
    .option('--user <name>', 'include only this user: NAME at any site, or NAME@SITE')
    .addOption(
      new Option(
        '--direction <which>',
        'include only work that we ran for peers, that they ran for us, or that we ran for ourselves',
      ).choices(DIRECTIONS),
    )
    .option(`--since <${unit}>`, `start at this ${unit} in UTC: 2026-03-02, or 7d for a week ago`, parse)
    .option(`--until <${unit}>`, `stop just before this ${unit}`, parse)
    .jsonOption()
    .addOption(new Option('--csv', 'print CSV').conflicts('json'));
}

function filtersOf({ peer, user, direction, since, until }: UsageQuery): UsageQuery {
  if (since && until && since >= until)
    throw new UsageError('--until must be later than --since, since it is not included itself.');
  return { peer, user, direction, since, until };
}

function parseGroups(text: string, earlier?: string[]): string[] {
  const all = names(text, earlier);
  const [period, ...others] = new Set(all.filter((group) => group !== 'peer' && group !== 'user'));
  if (others.length === 0 && (!period || PERIODS.some((known) => known === period))) return all;
  throw new InvalidArgumentError(`Give any of peer and user, and at most one of ${PERIODS.join(', ')}.`);
}
