// The subcommands of `peers` that admit, remove and rename sites.

import type { Client, OutsiderInfo } from '@intertie/api';
import { type Command, Option } from 'commander';
import { defineCommand, JSON_OPTION } from '../arguments/define.ts';
import { connect } from '../gateway/connection.ts';
import { UsageError } from '../process/errors.ts';
import { note, pluralize, print, printJson } from '../terminal/print.ts';
import { outsiderLines } from '../views/peer.ts';

export function addMembershipCommands(peers: Command): void {
  defineCommand(
    peers,
    'pending',
    'List the sites that members have introduced, and those that were removed.',
    ['peers pending'],
  )
    .option(...JSON_OPTION)
    .action(async (_options, command: Command) => {
      const outsiders = await (await connect(command)).outsiders();
      if (command.optsWithGlobals().json) printJson(outsiders);
      else if (outsiders.length > 0) print(...outsiderLines(outsiders));
      else note('No site waits for approval.');
    });

  defineCommand(
    peers,
    'approve [sites...]',
    'Admit sites that were introduced or removed, by name or peer id. Work flows once they have approved this site too.',
    ['peers approve chemistry', 'peers approve 12D3KooW... --as chem', 'peers approve --all'],
  )
    .option('--as <name>', 'what to call it here')
    .addOption(new Option('--all', 'every site that waits, but none that was removed').conflicts('as'))
    .action(async (sites: string[], { as, all = false }, command) => {
      if (all === sites.length > 0) throw new UsageError('Name the sites to approve, or give --all.');
      if (as !== undefined && sites.length > 1)
        throw new UsageError('--as names one site. Approve them one by one.');
      const client = await connect(command);
      for (const site of all ? (await pending(client)).map(({ peerId }) => peerId) : sites) {
        const { name, peerId } = await client.approvePeer(site, as);
        print(`Approved ${name} (${peerId}).`);
      }
    });

  defineCommand(
    peers,
    'remove <site>',
    'Stop working with a site, at once. Its guests are ended, and our tasks there are placed again.',
    ['peers remove chemistry'],
  ).action(async (site: string, _options, command) => {
    const { name, strandedJobs } = await (await connect(command)).removePeer(site);
    print(`Removed ${name}. \`intertie peers approve ${name}\` would admit it again.`);
    if (strandedJobs.length > 0) {
      const ids = strandedJobs.slice(0, 20).join(', ');
      note(
        `${pluralize(strandedJobs.length, 'job')} can run at no other site, and will wait until cancelled: ${ids}.`,
      );
    }
  });

  defineCommand(
    peers,
    'rename <site> <name>',
    'Change what this site calls a peer. Rules and jobs go by the new name.',
    ['peers rename physics-2 optics'],
  ).action(async (site: string, name: string, _options, command) => {
    const renamed = await (await connect(command)).renamePeer(site, name);
    print(`${renamed.peerId} is now called ${renamed.name}.`);
  });
}

async function pending(client: Client): Promise<OutsiderInfo[]> {
  return (await client.outsiders()).filter(({ state }) => state === 'pending');
}

export async function notePending(client: Client): Promise<void> {
  // Only an administrator may ask.
  const waiting = await pending(client).catch(() => []);
  if (waiting.length > 0)
    note(
      `Introduced, and waiting for approval: ${pluralize(waiting.length, 'site')}. See \`intertie peers pending\`.`,
    );
}
