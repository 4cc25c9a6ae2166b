import type { Command } from 'commander';
import { DIR_OPTION } from '../connection.ts';

export const JSON_OPTION = ['--json', 'print JSON'] as const;

/** A subcommand. Each takes --dir, and ends its help with examples. */
export function define(
  parent: Command,
  usage: string,
  description: string,
  examples: string[],
  dirOption: readonly [string, string] = DIR_OPTION,
): Command {
  return parent
    .command(usage)
    .summary(description.split('. ')[0]?.replace(/\.$/, '') ?? description)
    .description(description)
    .option(...dirOption)
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  intertie ${example}`).join('\n')}`);
}
