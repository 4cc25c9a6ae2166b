import type { Client, OutsiderInfo } from '@intertie/api';
import { type Command, Option } from 'commander';
import { connect } from '../connection.ts';
import { UsageError } from '../errors.ts';
import { outsiderLines, peerLines, peersLines } from '../terminal/peer-text.ts';
import { counted, note, print, printJson } from '../terminal/print.ts';
import { duration } from '../values.ts';
import { define, JSON_OPTION } from './define.ts';

const INVITATION_MS = 7 * 86_400_000;

export function addPeerCommands(program: Command): void {
  define(program, 'invite', 'Print a token with which one other site can join this one. Send it privately.', [
    'invite --expires 2h',
    'invite --workers',
  ])
    .option('--expires <duration>', 'how long it can be used (default: 7d)', duration)
    .option('--workers', "for any number of machines to join this site's pool, and for no partner")
    .addOption(
      new Option(
        '--site',
        'for a partner only; at a site with a pool, a plain token lets in one worker instead',
      ).conflicts('workers'),
    )
    .addOption(new Option('--name <name>', 'what the partner will be called here').conflicts('workers'))
    .addOption(
      new Option('--revoke', 'print none, and make every open invitation void').conflicts([
        'expires',
        'workers',
        'site',
        'name',
      ]),
    )
    .option(...JSON_OPTION)
    .action(async ({ expires = INVITATION_MS, workers, site, name, revoke, json }, command) => {
      const client = await connect(command);
      if (revoke) {
        const revocation = await client.revokeInvitations();
        return json ? printJson(revocation) : print(`Revoked ${counted(revocation.revoked, 'invitation')}.`);
      }
      const invitation = await client.invite(expires, workers ? 'workers' : site && 'site', name);
      if (json) printJson(invitation);
      else print(invitation.token);
    });

  define(program, 'join <token...>', "Accept another site's invitation. From then on the two share work.", [
    'join intertie1CjQx...',
  ])
    .option('--name <name>', 'what the inviter will be called here')
    .option(...JSON_OPTION)
    .action(async (token: string[], { name, json }, command) => {
      const client = await connect(command);
      const peer = await client.join(token.join(''), name);
      if (json) printJson(peer);
      else print(`Joined ${peer.name} (${peer.peerId}).`);
      await notePending(client);
    });

  const peers = define(
    program,
    'peers [name]',
    'List the sites that this one works with and their ratings, or the evidence about one.',
    ['peers', 'peers physics', 'peers --json', 'peers approve chemistry'],
  )
    .option(...JSON_OPTION)
    .action(async (name: string | undefined, { json }, command) => {
      const client = await connect(command);
      const all = await client.peers();
      const named = all.find(
        (peer) => peer.name.toLowerCase() === name?.toLowerCase() || peer.peerId === name,
      );
      if (name !== undefined && !named)
        throw new UsageError(`No partner is called ${JSON.stringify(name)}. \`intertie peers\` lists them.`);
      if (json) return printJson(named ?? all);
      if (named) return print(...peerLines(named));
      if (all.length > 0) print(...peersLines(all));
      else note('This site has no partners yet. See `intertie invite` and `intertie join`.');
      await notePending(client);
    });
  addMembershipCommands(peers);
}

function addMembershipCommands(peers: Command): void {
  define(peers, 'pending', 'List the sites that members have introduced, and those that were removed.', [
    'peers pending',
  ])
    .option(...JSON_OPTION)
    .action(async (_options, command: Command) => {
      const outsiders = await (await connect(command)).outsiders();
      if (command.optsWithGlobals().json) printJson(outsiders);
      else if (outsiders.length > 0) print(...outsiderLines(outsiders));
      else note('No site waits for approval.');
    });

  define(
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

  define(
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
        `${counted(strandedJobs.length, 'job')} can run at no other site, and will wait until cancelled: ${ids}.`,
      );
    }
  });

  define(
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

async function notePending(client: Client): Promise<void> {
  // Only an administrator may ask.
  const waiting = await pending(client).catch(() => []);
  if (waiting.length > 0)
    note(
      `Introduced, and waiting for approval: ${counted(waiting.length, 'site')}. See \`intertie peers pending\`.`,
    );
}
