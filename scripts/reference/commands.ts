import type { Command } from 'commander';
import { buildProgram } from '../../packages/cli/src/program.ts';
import { escaped, page } from './markdown.ts';

const INTRODUCTION = `# Commands

\`intertie COMMAND --help\` prints the same, with examples. A command that reports takes \`--json\`. Results go to stdout,
and progress and errors go to stderr. A usage error exits with 2. A command finds its gateway through the first of these:

1. \`--dir\`, or else \`INTERTIE_DIR\`, which names a site's directory on this machine.
2. \`INTERTIE_URL\` with \`INTERTIE_TOKEN\`. \`INTERTIE_CA\` may give the path of a private CA's certificate.
3. The saved login.`;

/** The introduction describes these options, so no command lists them. */
const COMMON_OPTIONS = ['--dir', '--json'];

export function commandsPage(): string {
  const program = buildProgram();
  const optionsOf = (name: string): string[] =>
    optionLines(program.commands.find((each) => each.name() === name) as Command);
  // The options that describe a job are listed once, and not under each of the three commands.
  const jobOptions = optionsOf('estimate');
  const describe = (command: Command, name: string): string[] => {
    const lines = optionLines(command);
    const takesJob = jobOptions.every((line) => lines.includes(line));
    const usage = command.registeredArguments.map((each) =>
      (each.required ? each.name() : `[${each.name()}]`).toUpperCase(),
    );
    return [
      `**\`${[name, ...(takesJob ? ['[JOB OPTIONS]'] : []), ...usage].join(' ')}\`**: ${escaped(command.description())}`,
      lines.filter((line) => !takesJob || !jobOptions.includes(line)).join('\n'),
      ...command.commands.flatMap((child) => describe(child, `${name} ${child.name()}`)),
    ];
  };
  const groups = [...new Set(program.commands.map((command) => command.helpGroup()))];
  const sections = groups.flatMap((group) => [
    `## ${group.replace(':', '')}`,
    ...program.commands
      .filter((each) => each.helpGroup() === group)
      .flatMap((each) => describe(each, each.name())),
  ]);
  return page(INTRODUCTION, '## Job options', jobOptions.join('\n'), ...sections);
}

function optionLines(command: Command): string[] {
  const help = command.createHelp();
  return command.options
    .filter(({ long = '', hidden }) => !hidden && !COMMON_OPTIONS.includes(long))
    .map((option) => `- \`${option.flags}\`: ${escaped(help.optionDescription(option))}`);
}
