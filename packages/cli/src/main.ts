// Scripts call commands such as `status` and `fetch` in loops, so those start without loading the parsers and schemas.
// `sbatch` has a small bundle of its own, and any other command loads the full program, which is a third.

import { basename } from 'node:path';
import { baseProgram, run } from './command-line.ts';
import { addResultCommands } from './commands/results.ts';
import { addStatusCommands } from './commands/status.ts';

const [, path = '', name] = process.argv;
const sbatchWordsAt = basename(path) === 'sbatch' ? 2 : name === 'sbatch' ? 3 : undefined;
const program = baseProgram();
addStatusCommands(program);
addResultCommands(program);
if (sbatchWordsAt) await (await import('./commands/run-sbatch.ts')).sbatch(process.argv.slice(sbatchWordsAt));
else if (program.commands.some((command) => command.name() === name)) await run(program);
else await (await import('./program.ts')).runAnyCommand();
