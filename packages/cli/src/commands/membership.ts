// The subcommands of `peers` that admit, remove and rename sites.

import type { Client, OutsiderInfo } from '@intertie/api';
import { Option } from 'commander';
import { connect } from '../gateway/connection.ts';
import { UsageError } from '../process/errors.ts';
import { note, pluralize, print, printJson } from '../terminal/print.ts';
import { outsiderLines } from '../views/peer.ts';
import type { CliCommand } from './command.ts';

export function addMembershipCommands(peers: CliCommand): void {
  peers
    .siteCommand('pending')
    .description('List the sites that members have introduced, and those that were removed.')
    .examples('peers pending')
    .jsonOption()
    .gatewayAction(async (client, _options, command) => {
      const outsiders = await client.outsiders();
      if (command.optsWithGlobals().json) printJson(outsiders);
      else if (outsiders.length > 0) print(...outsiderLines(outsiders));
      else note('No site waits for approval.');
    });

  peers
    .siteCommand('approve [sites...]')
    .description(
      'Admit sites that were introduced or removed, by name or peer id. Work flows once they have approved this site too.',
    )
    .examples('peers approve chemistry', 'peers approve 12D3KooW... --as chem', 'peers approve --all')
    .option('--as <name>', 'the name to give the approved site here')
    .addOption(new Option('--all', 'approve every waiting site, except removed ones').conflicts('as'))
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

  peers
    .siteCommand('remove <site>')
    .description(
      'Stop working with a site, at once. Its guests are ended, and our tasks there are placed again.',
    )
    .examples('peers remove chemistry')
    .gatewayAction(async (client, site: string) => {
      const { name, strandedJobs } = await client.removePeer(site);
      print(`Removed ${name}. \`intertie peers approve ${name}\` would admit it again.`);
      if (strandedJobs.length > 0) {
        const [count, ids] = [pluralize(strandedJobs.length, 'job'), strandedJobs.slice(0, 20).join(', ')];
        note(`${count} can run at no other site, and will wait until cancelled: ${ids}.`);
      }
    });

  peers
    .siteCommand('rename <site> <name>')
    .description('Change what this site calls a peer. Rules and jobs go by the new name.')
    .examples('peers rename physics-2 optics')
    .gatewayAction(async (client, site: string, name: string) => {
      const renamed = await client.renamePeer(site, name);
      print(`${renamed.peerId} is now called ${renamed.name}.`);
    });
}

async function pending(client: Client): Promise<OutsiderInfo[]> {
  return (await client.outsiders()).filter(({ state }) => state === 'pending');
}

export async function notePending(client: Client): Promise<void> {
  // A failure is ignored, because the gateway shows this list only to administrators.
  const waiting = await pending(client).catch(() => []);
  if (waiting.length > 0)
    note(
      `Introduced, and waiting for approval: ${pluralize(waiting.length, 'site')}. See \`intertie peers pending\`.`,
    );
}
