import { fileURLToPath } from 'node:url';

/** The command line that runs this same Intertie. */
export const INTERTIE = [process.execPath, process.argv[1] ?? ''];

/** The build puts it beside the command's bundles. */
export const RUNNER_PATH = fileURLToPath(new URL('runner.js', import.meta.url));
