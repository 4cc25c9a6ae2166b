// Commands that start another, such as `srun -n 4 ./simulate`.
import { srunCall } from '../sbatch/srun/options.ts';
import { UNKNOWN } from './scope.ts';

/** Each wrapper, with a pattern for its own arguments joined by spaces. Other options stop the unwrapping. */
const WRAPPERS: [program: RegExp, own: RegExp][] = [
  [/^(exec|nohup|command)$/, /^/],
  [/^(\/usr\/bin\/)?time$/, /^(-[pv] )*/],
  [/^(\/usr\/bin\/)?env$/, /^(\w+=\S* )*/],
  [/^nice$/, /^(-n ?\S+ )?/],
  [/^stdbuf$/, /^(-[ioe]\S+ )*/],
  [/^timeout$/, /^[\d\0]\S* /],
  [/^mpi(run|exec)$/, /^(--?np? \S+ )?/],
];

export interface Unwrapped {
  /** The innermost command that could be identified, with its arguments. */
  words: string[];
  /** Why srun will refuse to start the command. */
  refusal?: string;
  /** Whether a wrapper writes files of unknown names, as `srun --output` does. */
  writes?: boolean;
}

export function unwrap(given: string[]): Unwrapped {
  let [words, writes] = [given, false];
  // The depth is bounded because each round copies the words.
  for (let depth = 0; depth < 10; depth++) {
    const [program = '', ...args] = words;
    if (program === 'srun') {
      const call = srunCall(args, (word) => !word.includes(UNKNOWN));
      if (call.kind === 'refused') return { words, refusal: call.problem };
      if (call.kind === 'unknown' || call.changesDirectory) break;
      words = call.command;
      writes ||= call.hasFiles;
      continue;
    }
    const own = WRAPPERS.find(([name]) => name.test(program))?.[1];
    const ownArgs = own?.exec(`${args.map((arg) => arg.replace(/\s/g, '_')).join(' ')} `)?.[0];
    const rest = args.slice((ownArgs ?? '').split(' ').length - 1);
    if (ownArgs === undefined || rest[0]?.startsWith('-')) break;
    words = rest;
  }
  return { words, writes };
}
