// What is known for sure about the files that common programs read and make.
import { existsSync } from 'node:fs';
import { posix } from 'node:path';

const MAKES_NO_FILE =
  /^(|:|\[|basename|cat|cd|chmod|cut|date|df|dirname|du|echo|exit|export|expr|false|free|grep|head|hostname|id|ls|lscpu|ml|module|nproc|nvidia-smi|printenv|printf|pwd|qstat|read|rm|rmdir|sacct|seq|set|shift|shopt|sinfo|sleep|squeue|tail|test|tr|trap|true|type|ulimit|umask|uname|unset|wait|wc|which|whoami)$/;
/** These files only set up a shell. A task's home directory is empty, so files under "~/" do not even exist. */
const SHELL_SET_UP = /^(~\/|\/etc\/)|(^|\/)(activate|conda\.sh)$/;

/** Interpreters, each with the options that may precede its script. After any other option the script is unknown. */
const INTERPRETERS: [program: RegExp, option: RegExp][] = [
  [/^python[\d.]*$/, /^-[BEIOsu]+$/],
  [/^Rscript$/, /^--(vanilla|verbose|quiet|slave|no-[a-z-]+)$/],
  [/^(perl|ruby)$/, /^-w$/],
  [/^julia$/, /^--(project|threads=.*)$/],
  [/^(ba)?sh$/, /^-[eluvx]+$/],
  [/^(source|\.)$/, /^$/],
];
/** These programs also look for a bare name in PATH. */
const SEARCHES_PATH = /^((ba)?sh|source|\.)$/;

/** Whether a command certainly creates no file. Any other command may create one that a later command needs. */
export function makesNoFile([program = '', ...args]: string[]): boolean {
  const [first = '', second = ''] = args;
  return (
    MAKES_NO_FILE.test(program) ||
    (args.length === 1 && first === '--version') ||
    (program === 'sed' && first === '-n' && /^[\d\0,]*({index})?p$/.test(second)) ||
    (program === 'conda' && first === 'activate') ||
    (program === 'scontrol' && first === 'show') ||
    (program === 'env' && args.length === 0) ||
    ((program === 'source' || program === '.') && SHELL_SET_UP.test(first))
  );
}

/** The file that an interpreter is to run, if it is one that must be in the task's directory. */
export function scriptRunBy([path = '', ...args]: string[]): string | undefined {
  const program = posix.basename(path);
  const option = INTERPRETERS.find(([name]) => name.test(program))?.[1];
  const script = option && args.find((arg) => !option.test(arg));
  if (!script || script.startsWith('-')) return undefined;
  return SEARCHES_PATH.test(program) && !script.includes('/') && !existsSync(script) ? undefined : script;
}
