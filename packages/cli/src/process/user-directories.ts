import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

const BASES = {
  cache: { variable: 'XDG_CACHE_HOME', usual: '.cache' },
  config: { variable: 'XDG_CONFIG_HOME', usual: '.config' },
  state: { variable: 'XDG_STATE_HOME', usual: '.local/state' },
};

/** Where the command keeps its own files, by the XDG Base Directory Specification. */
export function userDirectory(kind: keyof typeof BASES): string {
  const { variable, usual } = BASES[kind];
  const given = process.env[variable] ?? '';
  return join(isAbsolute(given) ? given : join(homedir(), usual), 'intertie');
}
