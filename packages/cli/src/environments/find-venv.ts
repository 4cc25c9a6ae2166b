import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '@intertie/common';
import { type Environment, environmentAt, isCondaEnvironment, isVenv } from './environment.ts';
import { absolutePath, textOf } from './local-files.ts';

export function findVenv(given: string): Environment {
  const prefix = absolutePath(given).replace(/\/bin\/(activate|python[\d.]*)$/, '');
  const problem = problemOf(prefix);
  if (problem) throw new UserError(`--venv ${given}: ${prefix} ${problem}`);
  return environmentAt('venv', given, prefix);
}

function problemOf(prefix: string): string | undefined {
  if (!existsSync(prefix)) return 'does not exist. Check the path.';
  if (isCondaEnvironment(prefix)) return 'is a conda environment. Give it with --conda.';
  if (!isVenv(prefix))
    return 'has no pyvenv.cfg, so it is no venv. Give the directory that holds bin/activate.';
  if (existsSync(join(prefix, 'Scripts'))) return 'was made on Windows. Make the venv on Linux.';
  if (existsSync(join(prefix, 'bin/python'))) return undefined;
  const [, home = 'another place'] = /^home\s*=\s*(.*)/m.exec(textOf(join(prefix, 'pyvenv.cfg'))) ?? [];
  return `has lost its interpreter, which was in ${home}. Make the venv again, or submit from a machine that has it.`;
}
