import { execFile } from 'node:child_process';

const TIMEOUT_MS = 60_000;
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;

/** These would filter or reshape the answers, or ask another cluster. */
const IGNORED_VARIABLES = /^(SBATCH_|SQUEUE_|SCONTROL_|SINFO_|SCANCEL_|SLURM_CLUSTERS$|SLURM_DEBUG)/;

const FIXED_VARIABLES = {
  LC_ALL: 'C',
  TZ: 'UTC0',
  SLURM_TIME_FORMAT: '%s',
  // Without these two, squeue cuts long lists of an array's tasks short, and merges tasks that differ.
  SLURM_BITSTR_LEN: '0',
  SQUEUE_ARRAY_UNIQUE: '1',
};

/** A command of Slurm's failed. The message is what it complained of. */
export class SlurmError extends Error {
  override name = 'SlurmError';
}

/** Runs one of Slurm's commands from the PATH, with no shell. Times are given in UTC, and printed in seconds since 1970. */
export function runSlurm(program: string, words: string[]): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !IGNORED_VARIABLES.test(name));
  const options = {
    env: { ...Object.fromEntries(inherited), ...FIXED_VARIABLES },
    cwd: '/',
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
    maxBuffer: MAX_OUTPUT_BYTES,
  } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(program, words, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const complaint = error.killed ? 'it timed out' : (stderr || stdout).trim().replaceAll('\n', '; ');
      reject(new SlurmError(`${program} failed: ${complaint || (error.code ?? error.signal)}`));
    });
    child.stdin?.end();
  });
}
