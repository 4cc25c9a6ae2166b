import { MAX_INVITATION_MS } from '@intertie/api';
import { type Command, Option } from 'commander';
import { defineCommand, JSON_OPTION } from '../arguments/define.ts';
import { durationUpTo } from '../arguments/values.ts';
import { connect } from '../gateway/connection.ts';
import { UsageError } from '../process/errors.ts';
import { note, pluralize, print, printJson } from '../terminal/print.ts';
import { peerLines, peersLines } from '../views/peer.ts';
import { addMembershipCommands, notePending } from './membership.ts';

const INVITATION_MS = 7 * 86_400_000;

export function addPeerCommands(program: Command): void {
  defineCommand(
    program,
    'invite',
    'Print a token with which one other site can join this one. Send it privately.',
    ['invite --expires 2h', 'invite --workers'],
  )
    .option('--expires <duration>', 'how long it can be used (default: 7d)', durationUpTo(MAX_INVITATION_MS))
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
        return json
          ? printJson(revocation)
          : print(`Revoked ${pluralize(revocation.revoked, 'invitation')}.`);
      }
      const invitation = await client.invite(expires, workers ? 'workers' : site && 'site', name);
      if (json) printJson(invitation);
      else print(invitation.token);
    });

  defineCommand(
    program,
    'join <token...>',
    "Accept another site's invitation. From then on the two share work.",
    ['join intertie1CjQx...'],
  )
    .option('--name <name>', 'what the inviter will be called here')
    .option(...JSON_OPTION)
    .action(async (token: string[], { name, json }, command) => {
      const client = await connect(command);
      const peer = await client.join(token.join(''), name);
      if (json) printJson(peer);
      else print(`Joined ${peer.name} (${peer.peerId}).`);
      await notePending(client);
    });

  const peers = defineCommand(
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
