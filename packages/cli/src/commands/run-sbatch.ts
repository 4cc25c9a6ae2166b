// `intertie sbatch` has a small bundle of its own, since scripts call it in loops.
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { isGatewayNamed } from '../gateway/connection.ts';
import { ensureAgent } from '../travel/agent/ensure-agent.ts';
import { hasAllowedDirectories } from '../travel/allow/user-policy.ts';
import { restoreFileLimit } from '../travel/submission/caller.ts';
import { findRealSbatch } from '../travel/submission/programs.ts';
import { runSbatch } from '../travel/submission/real-sbatch.ts';
import { submit } from '../travel/submission/submit.ts';

/** What a shell reports for a command that it cannot find. */
const NOT_FOUND_EXIT_CODE = 127;

/** `words` end the command line. This process then ends as the real sbatch did. */
export async function sbatch(words: string[], siteDir = process.env.INTERTIE_DIR): Promise<void> {
  const real = findRealSbatch();
  if (real === undefined) {
    console.error(
      "intertie: Slurm's own sbatch is not on the PATH. Add its directory, or use `intertie submit`.",
    );
    process.exitCode = NOT_FOUND_EXIT_CODE;
    return;
  }
  restoreFileLimit();
  const [code, signal] =
    hasAllowedDirectories() && isGatewayNamed(siteDir)
      ? await submit(real, words, (state) => {
          // The agent inherits the name of its gateway, and runs in another directory.
          if (siteDir) process.env.INTERTIE_DIR = resolve(siteDir);
          ensureAgent(state);
        })
      : await runSbatch(real, { words });
  process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 1);
  if (signal) process.kill(process.pid, signal);
}
