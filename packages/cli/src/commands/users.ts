import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { type IssuedUser, type ListedUser, ROLES, type Role } from '@intertie/api';
import { UserError } from '@intertie/common';
import { Argument, Option } from 'commander';
import { readUserList } from '../arguments/user-list.ts';
import { connect } from '../gateway/connection.ts';
import { UsageError } from '../process/errors.ts';
import { csvLines } from '../terminal/csv.ts';
import { note, pluralize, print, printJson, recordTable, table } from '../terminal/print.ts';
import type { CliCommand } from './command.ts';

const SHOWN_NAMES = 5;

interface AddOptions {
  from?: string;
  column?: string;
  role?: Role;
  replace?: boolean;
  json?: boolean;
  csv?: boolean;
}

export function addUserCommands(program: CliCommand): void {
  const users = program
    .command('users')
    .description('Manage who may submit jobs here. Each user sees only their own jobs.');

  users
    .siteCommand('add [names...]')
    .description(
      'Print a token for each user who has none, to give to `intertie login`. The others keep theirs.',
    )
    .examples('users add ada', 'users add --from staff.csv --csv > tokens.csv', 'users add ada --replace')
    .option('--from <file>', 'read the names from this list or CSV table; - means stdin')
    .option(
      '--column <heading>',
      "the table's column of names, by heading or number (default: user, login or the like)",
    )
    .addOption(
      new Option('--role <role>', 'the role; an admin sees every job, and may change the site').choices(
        ROLES,
      ),
    )
    .option(
      '--replace',
      'also give existing users new tokens, revoking their old ones, or give a removed user their jobs back',
    )
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .jsonOption()
    .action(add);

  users
    .siteCommand('list')
    .description('List the users, their roles, and who lacks a token or is suspended.')
    .examples('users list')
    .jsonOption()
    .gatewayAction(async (client, { json }) => {
      const all = await client.users();
      if (json) return printJson(all);
      if (all.length === 0) note('There are no users yet. `intertie users add` makes them.');
      print(
        ...recordTable(
          all.map((user) => ({
            USER: user.name,
            ROLE: user.role,
            TOKEN: tokenState(user),
            ACCOUNT: user.unixAccount ?? '-',
          })),
        ),
      );
      if (all.some(({ suspended }) => suspended))
        note('A restore or a roll-back has suspended users. `intertie confirm` lets them back in.');
    });

  users
    .siteCommand('role <name>')
    .description("Change a user's role. Their token stays the same.")
    .examples('users role ada admin')
    .addArgument(new Argument('<role>').choices(ROLES))
    .gatewayAction((client, name: string, role: Role) => client.setRole(name, role));

  users
    .siteCommand('refuse <name>')
    .description('Refuse the Unix account of this name at once. A token of that name still works.')
    .examples('users refuse bob')
    .gatewayAction((client, name: string) => client.setUnixAccount(name, false));

  users
    .siteCommand('admit <name>')
    .description("Let the Unix account of this name in as this user, with the user's jobs and role.")
    .examples('users admit bob')
    .gatewayAction((client, name: string) => client.setUnixAccount(name, true));

  users
    .siteCommand('remove <name>')
    .description("Revoke a user's token at once. Their jobs go on.")
    .examples('users remove ada')
    .gatewayAction((client, name: string) => client.removeUser(name));
}

async function add(given: string[], options: AddOptions, command: CliCommand): Promise<void> {
  const { from, column, role, replace, json, csv } = options;
  if (given.length === 0 && !from) throw new UsageError('No user was named. Give names, or --from FILE.');
  const client = await connect(command);
  const names = [...given, ...(from ? await namesFrom(from, column) : [])];
  const { issued, skipped, suspended } = await client.addUsers({ names, role, replace });

  const isForOne = given.length === 1 && !from;
  const [first] = issued;
  if (isForOne && !first)
    throw new UserError(
      `${names[0]} is a user already. For a new token, which revokes the old one, add --replace.`,
    );
  if (json) printJson(isForOne ? first : issued);
  else if (csv) print(...csvLines([['user', 'role', 'token'], ...issued.map(cellsOf)]));
  else if (isForOne && first) print(first.token);
  else if (first) print(...table(['USER', 'ROLE', 'TOKEN'], issued.map(cellsOf)));
  if (suspended.length > 0)
    note(
      `Still suspended, until \`intertie confirm\` has confirmed their role as admins: ${suspended.join(', ')}.`,
    );
  if (skipped.length > 0) {
    const shown = skipped.slice(0, SHOWN_NAMES).join(', ');
    const more = skipped.length > SHOWN_NAMES ? ' and more' : '';
    const count = pluralize(skipped.length, 'known user');
    note(`Left ${count} unchanged: ${shown}${more}. --replace gives them new tokens.`);
  }
}

async function namesFrom(path: string, column: string | undefined): Promise<string[]> {
  return path === '-'
    ? readUserList(await buffer(process.stdin), 'stdin', column)
    : readUserList(await readFile(path), path, column);
}

function tokenState({ hasToken, suspended }: ListedUser): string {
  if (!hasToken) return 'none';
  return suspended ? 'suspended' : 'issued';
}

function cellsOf({ name, role, token }: IssuedUser): string[] {
  return [name, role, token];
}
