/**
 * What a command does with an argument. `make` means that it makes a directory. Most programs are unknown, so their
 * arguments are a `mention`, except the `last`, which is often an output. `text-or-file` may be a pattern, as for grep.
 */
export type Role = 'read' | 'run' | 'write' | 'make' | 'remove' | 'mention' | 'last' | 'text-or-file';

export interface Operand {
  value: string;
  role: Role;
}

const NAMES_NO_FILE =
  /^(echo|printf|module|ml|conda|mamba|micromamba|set|shopt|trap|exit|return|read|unset|sleep|date|seq|expr|tr|basename|dirname|mktemp|ulimit|which|type|wait)$/;
const TAKES_PATTERNS = /^(sed|[gm]?awk|[ezf]?grep|perl|jq|cut|find|test|\[)$/;
const ONLY_READS = /^(z?cat|head|tail|wc|sort|paste|diff|cmp|ls|unzip|cksum|\w+sum|source|\.|cd)$/;
const OUTPUT_OPTION = /^(-o|--?out(put)?([-_]?(file|dir|directory|prefix))?|of)$/i;
const ROLE_BY_PROGRAM = new Map<string, Role>([
  ['mkdir', 'make'],
  ['touch', 'write'],
  ['tee', 'write'],
  ['rm', 'remove'],
  ['rmdir', 'remove'],
]);

export function operandsOf(program: string, args: string[]): Operand[] {
  if (NAMES_NO_FILE.test(program)) return [];
  const operands = args.flatMap((arg, position): Operand[] => {
    const [, option = args[position - 1] ?? '', value = arg] = /^([\w-]+)=(.*)$/s.exec(arg) ?? [];
    if (value === '' || value.startsWith('-')) return [];
    if (program === 'mkdir' && option === '-m') return [];
    return [{ value, role: roleOf(program, option, position === args.length - 1) }];
  });
  const moved = program === 'mv' ? operands.slice(0, -1) : [];
  return [...operands, ...moved.map(({ value }): Operand => ({ value, role: 'remove' }))];
}

function roleOf(program: string, option: string, isLast: boolean): Role {
  if (TAKES_PATTERNS.test(program)) return 'text-or-file';
  if (OUTPUT_OPTION.test(option) && program !== 'unzip') return 'write';
  if (program === 'tar' && /^-?\w*c\w*f$/.test(option)) return 'write';
  if (/^(cp|mv|rsync|ln)$/.test(program)) return isLast ? 'write' : 'read';
  if (ONLY_READS.test(program)) return option.startsWith('-') && !isLast ? 'mention' : 'read';
  return ROLE_BY_PROGRAM.get(program) ?? (isLast ? 'last' : 'mention');
}
