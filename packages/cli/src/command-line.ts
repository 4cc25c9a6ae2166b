// Sets up commander and reports errors, both for the few commands in main.ts and for the full program.
import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { CliCommand, DIR_OPTION } from './commands/command.ts';
import { describeError, UsageError } from './process/errors.ts';
import { CLOSED_PIPE_EXIT_CODE, USAGE_EXIT_CODE } from './process/exit-codes.ts';
import { note } from './terminal/print.ts';

function reportUsage(message: string): void {
  const text = message
    .trim()
    .replace(/^error: /, '')
    .replace(/\s*\n/g, ' ');
  note(`intertie: ${/[.?)]$/.test(text) ? text : `${text}.`} See --help.`);
}

export function baseProgram(): CliCommand {
  return (
    new CliCommand('intertie')
      .option(...DIR_OPTION)
      .enablePositionalOptions()
      .exitOverride()

      // A list of commands shows only the first sentence of each description.
      .configureHelp({
        subcommandDescription: (command) => command.description().split(/\.(?: |$)/)[0] ?? '',
      })
      .configureOutput({ outputError: reportUsage })
  );
}

export async function run(program: CliCommand): Promise<void> {
  // `intertie status | head` closes the pipe early, and that needs no message.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') note(`intertie: ${describeError(error)}`);
    process.exit(error.code === 'EPIPE' ? CLOSED_PIPE_EXIT_CODE : 1);
  });

  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : USAGE_EXIT_CODE;
    else {
      note(`intertie: ${describeError(error)}`);
      if (process.env.INTERTIE_DEBUG) note(...inspect(error).split('\n'));
      process.exit(error instanceof UsageError ? USAGE_EXIT_CODE : 1);
    }
  }
}
