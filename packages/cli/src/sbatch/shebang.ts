import { posix } from 'node:path';
import { LineError } from './script-error.ts';

/** Shells whose language the checker reads. */
const BOURNE_SHELL = /^(ba|da|k|z)?sh$/;
const OTHER_SHELL = /^(t?csh|fish)$/;

export interface Interpreter {
  /** The interpreter's name, such as "bash", even when it is started through env(1). */
  name: string;
  kind: 'bourne-shell' | 'other-shell' | 'other';
  /** The first word of the "#!" line. */
  path: string | undefined;
  /** The words that go before the script's name. If there are none, the script is run as a program. */
  command: string[];
}

/** `shell` is the shell that a directive names. It overrides the "#!" line. */
export function interpreterOf(text: string, shell?: string): Interpreter {
  if (shell) return describe(shell, shell, [shell]);
  // The kernel passes all that follows the path as one argument.
  const [, path, rest = ''] = /^\s*#![ \t]*(\S+)(.*)/.exec(text) ?? [];
  if (!path) return describe('sh', undefined, []);
  const argument = rest.trim();
  if (posix.basename(path) === 'env') return throughEnv(path, argument);
  if (BOURNE_SHELL.test(posix.basename(path)) && /^[-+][^\s]*\s+\S/.test(argument)) {
    throw new LineError(
      1,
      `The system passes ${JSON.stringify(argument)} as one argument, which the shell refuses. Keep one word here, and use \`set\` for the rest.`,
    );
  }
  return withoutLogin(path, [], path, argument ? [argument] : []);
}

function throughEnv(env: string, argument: string): Interpreter {
  const [, isSplit, rest = ''] = /^(-S|--split-string=)?\s*(.*)$/.exec(argument) ?? [];
  const words = rest.split(/\s+/);
  if (!isSplit && words.length > 1 && !/[-=]/.test(argument.charAt(0)) && !argument.includes('=')) {
    throw new LineError(
      1,
      `env would look for one program called ${JSON.stringify(argument)}. Write #!${env} -S ${argument}`,
    );
  }
  const at = words.findIndex((word) => !/^-|=/.test(word));
  const program = words[at] ?? env;
  // Only env itself can read its quotes and variables.
  if (/["'\\$#]/.test(rest)) return describe(program, env, []);
  return withoutLogin(env, [env, ...words.slice(0, at)], program, words.slice(at + 1));
}

/** Drops the login flag. Users add it to get `module`, but here it would reset PATH and so undo the tags' set-up. */
function withoutLogin(path: string, before: string[], program: string, flags: string[]): Interpreter {
  const interpreter = describe(program, path, []);
  const others = flags.map((flag) => {
    if (/^(-l|--?login)$/.test(flag)) return '';
    // bash takes its long options with one dash too.
    const isLong = /^-(noprofile|help|rcfile|init-file)$/.test(flag);
    return /^-[a-zA-Z]+$/.test(flag) && !isLong ? flag.replaceAll('l', '') : flag;
  });
  if (interpreter.kind === 'other' || others.join() === flags.join()) return interpreter;
  return { ...interpreter, command: [...before, program, ...others.filter(Boolean)] };
}

function describe(program: string, path: string | undefined, command: string[]): Interpreter {
  const name = posix.basename(program);
  const kind = BOURNE_SHELL.test(name) ? 'bourne-shell' : OTHER_SHELL.test(name) ? 'other-shell' : 'other';
  return { name, kind, path, command };
}
