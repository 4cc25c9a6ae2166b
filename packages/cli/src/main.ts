import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { CLOSED_PIPE_EXIT_CODE, describeError, USAGE_EXIT_CODE, UsageError } from './errors.ts';
import { createProgram } from './program.ts';
import { note } from './terminal/print.ts';

// `intertie status | head` closes the pipe early, and that needs no message.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') note(`intertie: ${describeError(error)}`);
  process.exit(error.code === 'EPIPE' ? CLOSED_PIPE_EXIT_CODE : 1);
});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : USAGE_EXIT_CODE;
  else {
    note(`intertie: ${describeError(error)}`);
    if (process.env.INTERTIE_DEBUG) note(...inspect(error).split('\n'));
    process.exit(error instanceof UsageError ? USAGE_EXIT_CODE : 1);
  }
}
