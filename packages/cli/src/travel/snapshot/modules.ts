// Asks home's own module system what a script's `module` lines do, since module files are programs.
import { execFile } from 'node:child_process';
import { quoted } from '@intertie/common';
import { UNKNOWN } from '../../check/scope.ts';

const TIMEOUT_MS = 30_000;
const MAX_OUTPUT_BYTES = 2 ** 24;
const MAX_LINES = 100;
const CHANGES_VARIABLES = /^((try-)?(load|add)|(un)?use|purge|reset|restore|swap|switch|unload|rm)$/;
/** `ml NAME` loads a module, unless NAME is one of the commands of `module`. */
const OTHER_COMMANDS =
  /^(s|save\w*|disable|init\w+|spider|av(ail)?|list|show|display|help|whatis|keyword|edit|source|sh-to-mod|config|cache\w+)$/;

/** The command as a line of shell, if it is one of the module system's that changes nothing but variables. */
export function moduleLine(program: string, args: string[]): string | undefined {
  const command = args.find((word) => !word.startsWith('-')) ?? 'list';
  const isWanted =
    program === 'module'
      ? CHANGES_VARIABLES.test(command)
      : program === 'ml' && !OTHER_COMMANDS.test(command);
  return isWanted ? quoted(program, ...args.filter((word) => !word.includes(UNKNOWN))) : undefined;
}

/** Each value that a variable has after any of the lines, and did not have before. A line that fails adds none. */
export function variablesSetBy(
  lines: string[],
  env: Record<string, string>,
  cwd: string,
): Promise<[name: string, value: string][]> {
  const script = lines
    .slice(0, MAX_LINES)
    .map((line) => `${line} </dev/null >/dev/null 2>&1; /usr/bin/env -0`);
  const options = {
    env,
    cwd,
    timeout: TIMEOUT_MS,
    maxBuffer: MAX_OUTPUT_BYTES,
    killSignal: 'SIGKILL',
  } as const;
  return new Promise((resolve) => {
    // Without --norc, bash takes a socket on its stdin for a remote login, and runs ~/.bashrc.
    execFile('/bin/bash', ['--norc', '-c', script.join('\n')], options, (_, output) => {
      const variables = [...new Set(output.split('\0'))].map((text) => text.split(/=(.*)/s));
      resolve(variables.flatMap(([name = '', value = '']) => (env[name] === value ? [] : [[name, value]])));
    });
  });
}
