// Asks an environment's own Python where it finds modules. Only it knows: distributions patch the rules, and a .pth
// file may run any code.
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { THIS_PLATFORM, UserError } from '@intertie/common';
import { compact } from 'es-toolkit';
import * as z from 'zod';
import { isInSystem } from '../files/paths.ts';
import { readElf } from '../programs/elf.ts';
import { activationPrefix, activationScripts } from './activation.ts';
import { ask } from './ask.ts';
import type { Environment } from './environment.ts';
import { holdsSystemPrograms, realPathOf, textOf } from './local-files.ts';

/** The code runs on Python 2.7 too. Setuptools keeps the places of an editable install in a module of its own. */
const QUESTION = `
import json, os, site, sys
finders = [module for name, module in sys.modules.items() if name.startswith("__editable__")]
print("\\n" + json.dumps({
  "basePrefix": getattr(sys, "base_prefix", sys.prefix),
  "standardLibrary": os.path.dirname(os.__file__),
  "path": sys.path,
  "siteDirectories": site.getsitepackages(),
  "userBase": site.USER_BASE if site.USER_SITE in sys.path else None,
  "editableModules": [path for each in finders for path in getattr(each, "MAPPING", {}).values()],
  "libraryPath": os.environ.get("LD_LIBRARY_PATH", "").split(":"),
}))`;

const answer = z.object({
  basePrefix: z.string(),
  standardLibrary: z.string(),
  path: z.array(z.string()),
  /** Also those that do not exist. */
  siteDirectories: z.array(z.string()),
  /** Set if the user's own site-packages, usually in ~/.local, are on the path. */
  userBase: z.string().nullable(),
  /** Each is a package's directory, or a module's file without its ending. */
  editableModules: z.array(z.string()),
  libraryPath: z.array(z.string()),
});

export interface Python extends z.output<typeof answer> {
  /** The real path of the interpreter. */
  interpreter: string;
}

/**
 * The Python of the last of `active`, as it is once they are all activated. Undefined if it has none. `userVariables`
 * are the names that the user set with --env.
 */
export async function pythonOf(
  active: Environment[],
  variables: Record<string, string>,
  userVariables: string[],
): Promise<Python | undefined> {
  const { label, prefix } = active.at(-1) as Environment;
  const program = join(prefix, 'bin/python');
  const interpreter = realPathOf(program);
  if (!interpreter) return undefined;
  const problem = interpreterProblem(interpreter);
  if (problem) throw new UserError(`${label}: its Python, ${interpreter}, ${problem}`);

  // Only scripts that may change Python's paths are run. Others can take seconds, or write into the environment.
  const scripts = active
    .flatMap(activationScripts)
    .filter((path) => /PYTHON|LD_LIBRARY_PATH/.test(textOf(path)));
  const activation = activationPrefix({ environments: active, scripts, userVariables });
  // A module's Python finds its libpython only through this variable, and the module may not be loaded.
  const ownLibraries = holdsSystemPrograms(dirname(interpreter))
    ? undefined
    : join(dirname(interpreter), '../lib');
  const LD_LIBRARY_PATH = compact([process.env.LD_LIBRARY_PATH, ownLibraries]).join(':');
  // A relative entry, such as "." or an empty one, means a task's own directory, which --in fills.
  const PYTHONPATH = variables.PYTHONPATH?.split(':').filter(isAbsolute).join(':');
  const env = {
    PATH: '/usr/bin:/bin',
    HOME: homedir(),
    LANG: 'C.UTF-8',
    LD_LIBRARY_PATH,
    ...variables,
    PYTHONPATH,
  };
  const words = [...activation, program, '-Bc', QUESTION];
  const found = await ask({ label, program, words, env, cwd: '/' }, answer);
  // An activation script may leave an empty entry too, which Python reads as its working directory.
  return { ...found, path: found.path.filter((path) => path !== '/'), interpreter };
}

function interpreterProblem(interpreter: string): string | undefined {
  const elf = readElf(interpreter);
  if (!elf || `linux-${elf.arch}` !== THIS_PLATFORM)
    return `is no program for ${THIS_PLATFORM}. Make the environment on Linux, and submit from that machine.`;
  if (elf.loader && !isInSystem(elf.loader))
    return `runs on a C library of its own (${elf.loader}), which cannot travel. Use conda's Python, or --image.`;
  return undefined;
}
