/** GNU make looks for these names in this order. */
export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

export interface MakeCall {
  /** The Makefile that -f names. */
  file: string | undefined;
  targets: string[];
}

/** Parses a call of make that reads a Makefile in its working directory. Returns undefined for unknown options. */
export function makeCall(program: string, args: string[]): MakeCall | undefined {
  if (!/^g?make$/.test(program)) return undefined;
  const call: MakeCall = { file: undefined, targets: [] };
  for (const [at, arg] of args.entries()) {
    const before = args[at - 1];
    if (before === '-f') call.file = arg;
    else if (/^(-[fksB]|-j.*|--jobs=.*|\w+=.*)$/s.test(arg) || (before === '-j' && /^[\d\0]+$/.test(arg)))
      continue;
    else if (arg.startsWith('-')) return undefined;
    else call.targets.push(arg);
  }
  return call.file === '-' ? undefined : call;
}
