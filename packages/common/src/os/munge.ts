// MUNGE proves a process's Unix account to any machine of its cluster. Slurm sites already run it.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** A credential holds this text, so that one made for Slurm or for another service cannot open a gateway. */
export const MUNGE_PURPOSE = 'intertie login';

const TIMEOUT_MS = 20_000;

/** Resolves to what the program printed, or rejects with its complaint. */
export async function runMunge(
  program: 'munge' | 'unmunge',
  options: string[],
  socket: string | undefined,
  input: string,
): Promise<string> {
  const words = socket ? [...options, `--socket=${socket}`] : options;
  const run = promisify(execFile)(program, words, { timeout: TIMEOUT_MS });
  run.child.stdin?.on('error', () => undefined).end(input);
  try {
    return (await run).stdout;
  } catch (error) {
    const { code, stderr } = error as NodeJS.ErrnoException & { stderr?: string };
    const complaint = stderr?.replace(/^\w+: Error: /, '').trim() || `${program} failed`;
    throw new Error(code === 'ENOENT' ? `${program} is not installed` : complaint);
  }
}
