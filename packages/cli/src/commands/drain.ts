import { setTimeout as sleep } from 'node:timers/promises';
import type { DrainInfo } from '@intertie/api';
import { UserError } from '@intertie/common';
import type { Command } from 'commander';
import { defineCommand, JSON_OPTION } from '../arguments/define.ts';
import { connect } from '../gateway/connection.ts';
import { note, pluralize, print, printJson } from '../terminal/print.ts';

const POLL_MS = 500;

function isEmpty({ drain, guests, ownTasks }: DrainInfo): boolean {
  return guests === 0 && (drain !== 'all' || ownTasks === 0);
}

function drainLine(info: DrainInfo): string {
  const { drain, guests, ownTasks, uncollected } = info;
  const held = [pluralize(guests, 'guest'), ...(drain === 'all' ? [`${ownTasks} of its own tasks`] : [])];
  const state = isEmpty(info)
    ? 'The site is drained.'
    : `The site is draining, and still holds ${held.join(' and ')}.`;
  return uncollected === 0
    ? state
    : `${state} Partners have yet to collect ${pluralize(uncollected, 'result')}.`;
}

export function addDrainCommands(program: Command): void {
  defineCommand(
    program,
    'drain',
    'Start no more guests until `resume`, restarts included. Running tasks go on, and waiting guests go back.',
    ['drain', 'drain --all --wait'],
  )
    .option('--all', "start none of this site's own tasks here either; they go to partners, or wait")
    .option('--now', 'end the running guests too; their sites place them again')
    .option('--wait', 'return only once they have ended')
    .option(...JSON_OPTION)
    .action(async ({ all, now, wait, json }, command) => {
      const client = await connect(command);
      let info = await client.drain({ all, now });
      if (wait && !isEmpty(info)) note(drainLine(info));
      while (wait && !isEmpty(info)) {
        await sleep(POLL_MS);
        info = await client.occupancy();
        if (!info.drain) throw new UserError('The site has been resumed meanwhile. Drain it again.');
      }
      if (json) printJson(info);
      else print(drainLine(info));
    });

  defineCommand(program, 'resume', 'End a drain.', ['resume']).action(async (_options, command) => {
    await (await connect(command)).resume();
    print('The site starts tasks again.');
  });
}
