import { BACKENDS, backendOfKind, DEFAULT_BACKEND } from '@intertie/execution';
import { LIMITS } from '@intertie/protocol';
import { isTestnetSite } from '@intertie/sim-harness';
import { Option } from 'commander';
import { wholeNumber } from '../arguments/values.ts';
import { siteDirOf } from '../gateway/connection.ts';
import { UsageError } from '../process/errors.ts';
import { RUNNER_PATH } from '../process/own-programs.ts';
import { note, print, printJson } from '../terminal/print.ts';
import type { CliCommand } from './command.ts';

export function addSiteCommands(program: CliCommand): void {
  program
    .siteCommand('init')
    .description("Make a site's directory, with its key and its intertie.toml.")
    .examples('init --dir ~/gateway --name physics --cpus 16')
    .requiredOption('--name <name>', 'the name of this site, as partners see it')
    .option('--cpus <count>', 'CPUs that tasks may use (default: all)', wholeNumber(1, LIMITS.cpus))
    .option(
      '--listen <address>',
      'where to listen for other gateways: a multiaddress, HOST:PORT, or "none" to only dial out (default: 0.0.0.0:4850)',
    )
    .option('--announce <host:port>', 'the address that other gateways should dial, behind NAT or a DNS name')
    .option('--relay', 'carry traffic between members that cannot dial each other')
    .option('--api <host:port>', 'where to listen for commands (default: a free port on 127.0.0.1)')
    .addOption(
      new Option('--backend <kind>', 'the back end that runs the tasks').choices(
        BACKENDS.map(({ kind }) => kind),
      ),
    )
    .jsonOption()
    .action(async ({ name, cpus, listen, announce, relay, api, backend, json }, command) => {
      const dir = siteDirOf(command);
      const { initSite, optionsProblem } = await import('@intertie/daemon');
      const options = { name, cpus, listen, announce, relay, api, backend };
      const invalid = optionsProblem(options);
      if (invalid) throw new UsageError(invalid);
      const peerId = await initSite(dir, options);
      if (json) printJson({ name, peerId, dir });
      else
        print(
          `Made the site ${name} in ${dir}, with the peer id ${peerId}.`,
          `Start it with: intertie daemon --dir ${dir}`,
        );
      const { sections, warningAtInit } = backendOfKind(backend ?? DEFAULT_BACKEND.kind);
      if (cpus && !('resources' in sections))
        note(`--cpus has no effect: the ${backend} back end uses the CPUs that its machines have.`);
      const warning = await warningAtInit?.();
      if (warning) note(warning);
    });

  program
    .siteCommand('daemon')
    .description(
      "Run a site's gateway in the foreground. It logs JSON lines to stderr, reloads on SIGHUP, and stops on SIGTERM; running tasks go on.",
    )
    .examples('daemon --dir ~/gateway')
    .action(async (_options, command) => {
      const dir = siteDirOf(command);
      if (isTestnetSite(dir)) (await import('../testnet/fault-injection.ts')).injectFaults(dir);
      const { runDaemon } = await import('@intertie/daemon');
      await runDaemon(dir, RUNNER_PATH);
      // The process exits without waiting for hashing or copying to finish, since the next start repeats that work.
      process.exit(0);
    });

  program
    .siteCommand('reload')
    .description(
      'Apply the changes in intertie.toml that need no restart, as SIGHUP does. A file with a mistake changes nothing.',
    )
    .examples('reload')
    .jsonOption()
    .gatewayAction(async (client, { json }) => {
      const reloaded = await client.reload();
      if (json) return printJson(reloaded);
      const { changed, needRestart, unknownSites, unknownUsers } = reloaded;
      print(changed.length > 0 ? `Now in force: ${changed.join(', ')}.` : 'No rule has changed.');
      if (needRestart.length > 0) note(`These wait for a restart of the daemon: ${needRestart.join(', ')}.`);
      if (unknownSites.length > 0)
        note(`The rules name sites that are not members: ${unknownSites.join(', ')}.`);
      if (unknownUsers.length > 0)
        note(`The rules name users who have no token: ${unknownUsers.join(', ')}.`);
    });
}
