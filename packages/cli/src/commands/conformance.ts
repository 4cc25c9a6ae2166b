import { open } from 'node:fs/promises';
import { resolve } from 'node:path';
import { UserError } from '@intertie/common';
import type { Requirement, Result } from '@intertie/conformance';
import { readInvitation } from '@intertie/protocol';
import { Option } from 'commander';
import { duration, names } from '../arguments/values.ts';
import { LocalSite } from '../conformance/local-site.ts';
import { connect, givenDir } from '../gateway/connection.ts';
import { UsageError } from '../process/errors.ts';
import { SIGNAL_EXIT_CODES } from '../process/exit-codes.ts';
import { interruptSignal } from '../process/interruption.ts';
import { note, print, printJson } from '../terminal/print.ts';
import type { CliCommand } from './command.ts';

const DEFAULT_TIMEOUT_MS = 30_000;

type Suite = typeof import('@intertie/conformance');

interface Options {
  invitation?: string;
  submit?: string;
  only?: string[];
  timeout?: number;
  junit?: string;
  json?: boolean;
}

function selectRequirements(
  { REQUIREMENTS, requirementsNamed, groupOf }: Suite,
  only?: string[],
): readonly Requirement[] {
  if (!only) return REQUIREMENTS;
  const unknown = only.find((name) => requirementsNamed(name).length === 0);
  if (unknown !== undefined) {
    const groups = [...new Set(REQUIREMENTS.map(({ id }) => groupOf(id)))].join(', ');
    throw new UsageError(
      `No requirement is called ${unknown}. Give an id such as HOST-3, or one of ${groups}.`,
    );
  }
  const named = only.flatMap(requirementsNamed);
  return REQUIREMENTS.filter((requirement) => named.includes(requirement));
}

async function localSite(command: CliCommand): Promise<LocalSite> {
  const dir = givenDir(command);
  if (!dir) throw new UsageError('No gateway was named. Give --dir, or --invitation.');
  return new LocalSite(await connect(command), dir);
}

async function check(
  suite: Suite,
  options: Options,
  site: LocalSite | undefined,
  signal: AbortSignal,
): Promise<Result[]> {
  const requirements = selectRequirements(suite, options.only);
  const invitation = readInvitation((await site?.invite(suite.SITE_NAME)) ?? options.invitation ?? '');
  if (!invitation)
    throw new UsageError('That is not a whole invitation. Copy all that `intertie invite` printed.');
  const begun = new Set<string>();
  const identities: string[] = [];
  try {
    const results = await suite.runSuite({
      invitation,
      requirements,
      signal,
      timeoutMs: options.timeout ?? DEFAULT_TIMEOUT_MS,
      submitCommand: options.submit ?? site?.submitCommand(),
      keySeed: site?.keySeed(),
      onIdentity: (peerId) => identities.push(peerId),
      onCase: ({ id }) => {
        const group = suite.groupOf(id);
        if (!begun.has(group)) note(`Checking ${group}...`);
        begun.add(group);
      },
    });
    if (!site)
      note(`The gateway keeps the suite as a member, until its administrator removes ${identities[0]}.`);
    return results;
  } catch (error) {
    throw error instanceof suite.JoinError ? new UserError(error.message) : error;
  } finally {
    // The results are still returned if the gateway has crashed during the tests.
    await site
      ?.cleanUp(identities)
      .catch(({ message }) => note(`The suite's member and jobs were not removed: ${message}`));
  }
}

export function addConformanceCommand(program: CliCommand): void {
  program
    .siteCommand('conformance')
    .description(
      'Test a gateway against the protocol, over the wire. It joins as a member, runs small harmless tasks, and exits with 1 if a requirement failed.',
    )
    .examples(
      'conformance --dir net/a --junit conformance.xml',
      'conformance --invitation TOKEN --only HOST,FILE-2',
    )
    .addOption(new Option('--invitation <token>', 'test the gateway that issued this token').conflicts('dir'))
    .option(
      '--submit <command>',
      'a shell command that submits to the gateway, to test it as an origin: see docs/implementers/testnets.md',
    )
    .option('--only <ids>', 'test only these requirements or groups, separated by commas', names)
    .option(
      '--timeout <duration>',
      'the time limit of each step, and the longest lease to wait out (default: 30s)',
      duration,
    )
    .option('--junit <file>', 'write the results as JUnit XML too')
    .jsonOption()
    .action(async (options: Options, command) => {
      const suite = await import('@intertie/conformance');
      const site = options.invitation === undefined ? await localSite(command) : undefined;
      // The file is opened first, so that a wrong path does not use up the invitation.
      const junit = options.junit === undefined ? undefined : await open(options.junit, 'w');
      // The path must be absolute, because the suite runs the --submit command in another directory.
      if (process.env.INTERTIE_DIR) process.env.INTERTIE_DIR = resolve(process.env.INTERTIE_DIR);
      const signal = interruptSignal();

      const results = await check(suite, options, site, signal);
      await junit?.writeFile(suite.junitReport(results));
      await junit?.close();
      if (options.json) printJson(results);
      else print(...suite.textReport(results));
      const hasFailed = results.some(({ verdict }) => verdict === 'failed');
      process.exitCode = signal.aborted ? SIGNAL_EXIT_CODES.SIGINT : Number(hasFailed);
    });
}
