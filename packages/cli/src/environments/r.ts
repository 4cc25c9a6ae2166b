import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from './environment.ts';
import { absolutePath, isDirectory, namesIn } from './local-files.ts';

/** The user's own libraries, which an environment's R searches before its own. `chosen` is $R_LIBS_USER. */
export function rUserLibraries({ prefix }: Environment, chosen: string | undefined): string[] {
  const [version] = namesIn(join(prefix, 'conda-meta')).flatMap(
    (name) => /^r-base-(\d+\.\d+)/.exec(name)?.[1] ?? [],
  );
  if (!version) return [];
  const usual = namesIn(join(homedir(), 'R')).filter((name) => /-conda.*-library$/.test(name));
  const libraries = chosen?.split(':').filter(Boolean) ?? usual.map((name) => `~/R/${name}/%v`);
  return libraries.map((path) => absolutePath(path.replace('%v', version))).filter(isDirectory);
}
