import { givenDir } from '../gateway/connection.ts';
import type { CliCommand } from './command.ts';

/** main.ts takes a plain `intertie sbatch` before this is loaded, so this serves the manual and `--dir`. */
export function addSbatchCommand(program: CliCommand): void {
  program
    .command('sbatch [arguments...]')
    .description(
      "Submit a job to Slurm, and let it run at a partner if that ends sooner. It takes all that Slurm's sbatch takes, prints what that prints, and exits as that does. Nothing leaves until you have run `intertie allow`.",
    )
    .examples('sbatch align.sh sample1', "sbatch --array=1-100 --wrap 'python3 fit.py $SLURM_ARRAY_TASK_ID'")
    .helpOption(false)
    .allowUnknownOption()
    .passThroughOptions()
    .action(async (words: string[], _options, command: CliCommand) => {
      await (await import('./run-sbatch.ts')).sbatch(words, givenDir(command));
    });
}
