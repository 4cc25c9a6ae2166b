import { fileURLToPath } from 'node:url';
import { LIMITS } from '@intertie/protocol';
import { type Command, Option } from 'commander';
import { connect, siteDirOf } from '../connection.ts';
import { UsageError } from '../errors.ts';
import { peerLines, peersLines } from '../terminal/peer-text.ts';
import { note, print, printJson } from '../terminal/print.ts';
import { duration, whole } from '../values.ts';
import { define, JSON_OPTION } from './define.ts';

const INVITATION_MS = 7 * 86_400_000;

export function addSiteCommands(program: Command): void {
  define(program, 'init', "Make a site's directory, with its key and its intertie.toml.", [
    'init --dir ~/gateway --name physics --cpus 16',
  ])
    .requiredOption('--name <name>', 'what partners will call this site')
    .option('--cpus <count>', 'CPUs that tasks may use (default: all)', whole(1, LIMITS.cpus))
    .option('--listen <multiaddr>', 'where other gateways reach it (default: /ip4/0.0.0.0/tcp/4850)')
    .option('--api <host:port>', 'where commands reach it (default: a free port on 127.0.0.1)')
    .addOption(new Option('--backend <kind>', 'what runs the tasks').choices(['process', 'slurm', 'pool']))
    .option(...JSON_OPTION)
    .action(async ({ name, cpus, listen, api, backend, json }, command) => {
      const dir = siteDirOf(command);
      const { initSite, optionsProblem, sandboxProblem } = await import('@intertie/daemon');
      const options = { name, cpus, listen, api, backend };
      const invalid = optionsProblem(options);
      if (invalid) throw new UsageError(invalid);
      const peerId = await initSite(dir, options);
      if (json) printJson({ name, peerId, dir });
      else print(`Made the site ${name} in ${dir}. Start it with: intertie daemon --dir ${dir}`);
      if ((backend ?? 'process') !== 'process') {
        if (cpus) note(`--cpus has no effect: the CPUs of a ${backend} site are those of its machines.`);
        return;
      }
      const problem = await sandboxProblem();
      if (problem) note(`It will take no guests, since ${problem}.`);
    });

  define(
    program,
    'daemon',
    "Run a site's gateway in the foreground. It logs JSON lines to stderr, and stops on SIGTERM; running tasks go on.",
    ['daemon --dir ~/gateway'],
  ).action(async (_options, command) => {
    const dir = siteDirOf(command);
    const { runDaemon } = await import('@intertie/daemon');
    await runDaemon(dir, fileURLToPath(new URL('runner.js', import.meta.url)));
    // Hashing or copying may still be under way, and the next start repeats it.
    process.exit(0);
  });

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
    .option(...JSON_OPTION)
    .action(async ({ expires = INVITATION_MS, workers, site, json }, command) => {
      const invitation = await (await connect(command)).invite(expires, workers ? 'workers' : site && 'site');
      if (json) printJson(invitation);
      else print(invitation.token);
    });

  define(program, 'join <token...>', "Accept another site's invitation. From then on the two share work.", [
    'join intertie1CjQx...',
  ])
    .option(...JSON_OPTION)
    .action(async (token: string[], { json }, command) => {
      const peer = await (await connect(command)).join(token.join(''));
      if (json) printJson(peer);
      else print(`Joined ${peer.name} (${peer.peerId}).`);
    });

  define(
    program,
    'peers [name]',
    'List the sites that this one works with and their ratings, or the evidence about one.',
    ['peers', 'peers physics', 'peers --json'],
  )
    .option(...JSON_OPTION)
    .action(async (name: string | undefined, { json }, command) => {
      const peers = await (await connect(command)).peers();
      const named = peers.find((peer) => peer.name === name);
      if (name !== undefined && !named)
        throw new UsageError(`No partner is called ${JSON.stringify(name)}. \`intertie peers\` lists them.`);
      if (json) printJson(named ?? peers);
      else if (named) print(...peerLines(named));
      else if (peers.length > 0) print(...peersLines(peers));
      else note('This site has no partners yet. See `intertie invite` and `intertie join`.');
    });
}
