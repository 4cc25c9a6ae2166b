import type { Command } from 'commander';
import { connect } from '../connection.ts';
import { print, printJson } from '../terminal/print.ts';
import { define, JSON_OPTION } from './define.ts';

export function addUserCommands(program: Command): void {
  const users = program
    .command('users')
    .description('Say who may submit jobs here. Each user sees only their own.');

  define(
    users,
    'add <name>',
    'Print a token for a user, to be their INTERTIE_TOKEN. It replaces any that they had.',
    ['users add ada'],
  )
    .option(...JSON_OPTION)
    .action(async (name: string, { json }, command) => {
      const user = await (await connect(command)).addUser(name);
      if (json) printJson(user);
      else print(user.token ?? '');
    });

  define(users, 'list', 'List the users.', ['users list'])
    .option(...JSON_OPTION)
    .action(async ({ json }, command) => {
      const all = await (await connect(command)).users();
      if (json) printJson(all);
      else print(...all.map(({ name }) => name));
    });

  define(users, 'remove <name>', "Revoke a user's token. Their jobs go on.", ['users remove ada']).action(
    async (name: string, _options, command) => (await connect(command)).removeUser(name),
  );
}
