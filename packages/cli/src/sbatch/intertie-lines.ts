import { Command, CommanderError } from 'commander';
import { type JobOptions, jobOptionsOf, withJobOptions } from '../arguments/job-options.ts';
import type { HeaderLine } from './header.ts';
import { LineError } from './script-error.ts';

/** #INTERTIE lines take the options of `submit`, and are read by the same definitions. */
export function intertieOptions({ line, words }: HeaderLine): JobOptions {
  const parser = withJobOptions(new Command())
    .helpOption(false)
    .allowExcessArguments()
    .exitOverride()
    .configureOutput({ outputError: () => undefined });
  try {
    parser.parse(words, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    const cause = error.message.replace(/^error: /, '').replace(/\s*\n/g, ' ');
    throw new LineError(line, `${cause.replace(/(?<![.)])$/, '.')} See \`intertie submit --help\`.`);
  }
  const [stray] = parser.args;
  if (stray === undefined) return jobOptionsOf(parser);
  throw new LineError(
    line,
    `${JSON.stringify(stray)} belongs to no option. Give --in or --out once for each path.`,
  );
}
