import { MAX_INVITATION_MS } from '@intertie/api';
import { Option } from 'commander';
import { durationUpTo } from '../arguments/values.ts';
import { UsageError } from '../process/errors.ts';
import { note, pluralize, print, printJson } from '../terminal/print.ts';
import { peerLines, peersLines } from '../views/peer.ts';
import type { CliCommand } from './command.ts';
import { addMembershipCommands, notePending } from './membership.ts';

const INVITATION_MS = 7 * 86_400_000;
const INVITATION_OPTIONS = ['expires', 'workers', 'site', 'name'];

export function addPeerCommands(program: CliCommand): void {
  program
    .siteCommand('invite')
    .description('Print a token with which one other site can join this one. Send it privately.')
    .examples('invite --expires 2h', 'invite --workers')
    .option('--expires <duration>', "the token's lifetime (default: 7d)", durationUpTo(MAX_INVITATION_MS))
    .option('--workers', "invite any number of machines into this site's pool, and no partner")
    .addOption(
      new Option(
        '--site',
        'invite only a partner; at a site with a pool, a plain token lets in one partner or one worker',
      ).conflicts('workers'),
    )
    .addOption(new Option('--name <name>', 'the name to give the partner here').conflicts('workers'))
    .addOption(new Option('--revoke', 'revoke every open invitation instead').conflicts(INVITATION_OPTIONS))
    .jsonOption()
    .gatewayAction(async (client, { expires = INVITATION_MS, workers, site, name, revoke, json }) => {
      if (revoke) {
        const revocation = await client.revokeInvitations();
        if (json) return printJson(revocation);
        return print(`Revoked ${pluralize(revocation.revoked, 'invitation')}.`);
      }
      const invitation = await client.invite(expires, workers ? 'workers' : site && 'site', name);
      if (json) printJson(invitation);
      else print(invitation.token);
    });

  program
    .siteCommand('join <token...>')
    .description("Accept another site's invitation. From then on the two share work.")
    .examples('join intertie1CjQx...')
    .option('--name <name>', 'the name to give the inviting site here')
    .jsonOption()
    .gatewayAction(async (client, token: string[], { name, json }) => {
      const peer = await client.join(token.join(''), name);
      if (json) printJson(peer);
      else print(`Joined ${peer.name} (${peer.peerId}).`);
      await notePending(client);
    });

  const peers = program
    .siteCommand('peers [name]')
    .description('List the sites that this one works with and their ratings, or the evidence about one.')
    .examples('peers', 'peers physics', 'peers --json', 'peers approve chemistry')
    .jsonOption()
    .gatewayAction(async (client, name: string | undefined, { json }) => {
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
