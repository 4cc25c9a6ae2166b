// Scripts call commands such as `status` and `fetch` in loops, so those start without loading the parsers and schemas.
// Any other command loads the full program, which is a separate bundle.

import { baseProgram, run } from './command-line.ts';
import { addResultCommands } from './commands/results.ts';
import { addStatusCommands } from './commands/status.ts';

const program = baseProgram();
addStatusCommands(program);
addResultCommands(program);
if (program.commands.some((command) => command.name() === process.argv[2])) await run(program);
else await (await import('./program.ts')).runAnyCommand();
