import type { Command } from 'commander';

export const DIR_OPTION = ['--dir <dir>', "the site's directory (default: $INTERTIE_DIR)"] as const;
export const JSON_OPTION = ['--json', 'print JSON'] as const;

/** Adds a subcommand, whose help ends with `examples`. It takes --dir, unless `dirOption` is null. */
export function defineCommand(
  parent: Command,
  usage: string,
  description: string,
  examples: string[],
  dirOption: readonly [string, string] | null = DIR_OPTION,
): Command {
  const command = parent
    .command(usage)
    .summary(description.split('. ')[0]?.replace(/\.$/, '') ?? description)
    .description(description)
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  intertie ${example}`).join('\n')}`);
  return dirOption ? command.option(...dirOption) : command;
}
