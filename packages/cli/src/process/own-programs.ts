import { fileURLToPath } from 'node:url';

/** The command line that runs this same Intertie. */
export const INTERTIE = [process.execPath, process.argv[1] ?? ''];

/** The build puts the runner's bundle beside those of the command. */
export const RUNNER_PATH = fileURLToPath(new URL('runner.js', import.meta.url));
