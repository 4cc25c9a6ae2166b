// Sets up commander and reports errors, for both the quick entry point and the full program.
import { inspect } from 'node:util';
import { Command, CommanderError } from 'commander';
import { DIR_OPTION } from './arguments/define.ts';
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

export function baseProgram(): Command {
  return new Command('intertie')
    .option(...DIR_OPTION)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: reportUsage });
}

export async function run(program: Command): Promise<void> {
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
