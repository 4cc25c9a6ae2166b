// Scripts call these commands in loops, so they start without the parsers and schemas that others need.

import { baseProgram, run } from './command-line.ts';
import { addResultCommands } from './commands/results.ts';
import { addStatusCommands } from './commands/status.ts';

const program = baseProgram();
addStatusCommands(program);
addResultCommands(program);
if (program.commands.some((command) => command.name() === process.argv[2])) await run(program);
else await (await import('./program.ts')).runAnyCommand();
