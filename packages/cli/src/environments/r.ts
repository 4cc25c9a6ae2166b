// Asks an environment's own R where it finds packages, since .Renviron and .Rprofile may add libraries that come first.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { CarriedPath } from '../trees/carry.ts';
import { ask } from './ask.ts';
import type { Environment } from './environment.ts';

const QUESTION = `cat('\\n{"libraries":[', paste(encodeString(.libPaths(), quote = '"'), collapse = ','), ']}\\n', sep = '')`;
const answer = z.object({ libraries: z.array(z.string()) });

/** The real paths of the libraries, in the order of R's search. An environment without R has none. */
export async function rLibraries(
  { label, prefix }: Environment,
  env: NodeJS.ProcessEnv,
): Promise<CarriedPath[]> {
  const program = join(prefix, 'bin/Rscript');
  if (!existsSync(program)) return [];
  const { libraries } = await ask({ label, program, words: [program, '-e', QUESTION], env }, answer);
  // A library may be a directory that holds other files beside its packages.
  return libraries.map((path) => ({
    path,
    label,
    skips: (entry) => dirname(entry) === path && !existsSync(join(entry, 'Meta/package.rds')),
  }));
}
