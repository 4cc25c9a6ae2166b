import { type Command, Option } from 'commander';
import { defineCommand, JSON_OPTION } from '../arguments/define.ts';
import { connect } from '../gateway/connection.ts';
import { note, print, printJson } from '../terminal/print.ts';
import { suspendedCountsText, suspendedLines } from '../views/suspension.ts';

const NEXT_STEPS = [
  'The records of this site are older than its last run, so any of these may have been revoked since.',
  'Revoke those again with `intertie users remove`, `users role`, `users add --replace`, `peers remove` or `workers --remove`,',
  'and check the rules in intertie.toml. Then let the rest back in with `intertie confirm --all`.',
];

export function addConfirmCommand(program: Command): void {
  defineCommand(
    program,
    'confirm',
    'List the users, partners and workers that a restore or a roll-back has suspended, or let them back in.',
    ['confirm', 'confirm --all', 'confirm --users ada bob --partners chemistry'],
  )
    .option('--users <names...>', 'let these users back in, with the tokens and roles that they had')
    .option('--partners <names...>', 'work with these partners again')
    .option('--workers <names...>', 'give these workers tasks again')
    .addOption(
      new Option('--all', 'let everyone who is suspended back in').conflicts([
        'users',
        'partners',
        'workers',
      ]),
    )
    .option(...JSON_OPTION)
    .action(async ({ all, users, partners, workers, json }, command) => {
      const client = await connect(command);
      const confirms = Boolean(all ?? users ?? partners ?? workers);
      const found = await (confirms ? client.confirm({ all, users, partners, workers }) : client.suspended());
      if (json) printJson(found);
      else if (!suspendedCountsText(found)) note('Nobody is suspended.');
      else if (confirms) print(`Confirmed ${suspendedCountsText(found)}.`);
      else {
        print(...suspendedLines(found));
        note(...NEXT_STEPS);
      }
    });
}
