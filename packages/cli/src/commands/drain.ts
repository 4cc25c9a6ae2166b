import { setTimeout as sleep } from 'node:timers/promises';
import type { DrainInfo } from '@intertie/api';
import { UserError } from '@intertie/common';
import { note, pluralize, print, printJson } from '../terminal/print.ts';
import type { CliCommand } from './command.ts';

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

export function addDrainCommands(program: CliCommand): void {
  program
    .siteCommand('drain')
    .description(
      'Start no more guests until `resume`, restarts included. Running tasks go on, and waiting guests go back.',
    )
    .examples('drain', 'drain --all --wait')
    .option('--all', "also start none of this site's own tasks here; they go to partners, or wait")
    .option('--now', 'also end the running guests, which their sites then place again')
    .option('--wait', 'wait until the site is drained')
    .jsonOption()
    .gatewayAction(async (client, { all, now, wait, json }) => {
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

  program
    .siteCommand('resume')
    .description('End a drain, so that the site starts tasks again.')
    .examples('resume')
    .gatewayAction(async (client) => {
      await client.resume();
      print('The site starts tasks again.');
    });
}
