// Finds the words of a command that some program reads as code, such as the one after `sh -c`.
import { basename } from 'node:path';
import { takeWhile } from 'es-toolkit';

export interface CodeWord {
  position: number;
  program: string;
  /** `script` is that of a Bourne shell, which can be parsed. `shell` is any other text that a shell will read. */
  language: 'script' | 'shell' | 'other';
}

const BOURNE_SHELL = /^(sh|bash|dash|ash|ksh\d*|mksh|zsh)$/;

/** These hand their arguments to a shell, or evaluate them. */
const EVALUATOR = /^(eval|let|trap|ssh|parallel|sem|watch|su|runuser|sg)$/;
/** These run their later words as a command. */
const WRAPPER =
  /^(env|exec|command|builtin|nohup|nice|time|timeout|stdbuf|srun|mpirun|mpiexec|xargs|conda|(micro)?mamba)$/;

/** Each program, with the options whose value is code. */
const CODE_OPTIONS: [program: RegExp, option: RegExp, language: CodeWord['language']][] = [
  [/^(t?csh|fish|flock|script)$/, /^(-[a-z]*c|--command)$/, 'shell'],
  [/^env$/, /^(-S|--split-string)$/, 'shell'],
  [/^(python|pypy)[\d.]*$/, /^-[A-Za-z]*c$/, 'other'],
  [/^(perl|ruby|Rscript|R|julia|node|lua|gnuplot|sed)$/, /^(-[A-Za-z]*[eE]|--eval|--expression)$/, 'other'],
  [/^(matlab|octave|php)$/, /^(-r|-batch|--eval)$/, 'other'],
];

const JOINED_OPTION = /^--[a-z-]+(?==)|^-[A-Za-z](?=.)/;
const SCRIPT_OR_MODULE = /^(-m|[^-].*\.(py|pl|rb|[Rr]|jl|[cm]?js|lua|php))$/;

/** These take their code as their first operand. */
const CODE_OPERAND = /^([gmn]?awk|sed)$/;

export function codeWordsOf(words: readonly string[]): CodeWord[] {
  const programs = words.map((word) => basename(word));
  return programs.flatMap((program, at): CodeWord[] => {
    const later = [...words.keys()].slice(at + 1);
    if (BOURNE_SHELL.test(program)) {
      const { operand, hasScript } = shellOptions(words, at);
      return hasScript && operand < words.length ? [{ position: operand, program, language: 'script' }] : [];
    }
    // Elsewhere in a command, "parallel" or "watch" is more likely an argument than a program.
    if (EVALUATOR.test(program) && (at === 0 || WRAPPER.test(programs[0] ?? '')))
      return later.map((position) => ({ position, program, language: 'shell' }));
    const [, option, language = 'other'] = CODE_OPTIONS.find(([name]) => name.test(program)) ?? [];
    // The code follows its option, or is joined to it as in --eval=CODE and -e'CODE'.
    const isCode = (position: number): boolean =>
      [words[position - 1], JOINED_OPTION.exec(words[position] ?? '')?.[0]].some((word) =>
        option?.test(word ?? ''),
      );
    // In `python3 fit.py -c x`, the option is the script's own.
    const isOwn = (position: number): boolean =>
      language === 'shell' || isCode(position) || !SCRIPT_OR_MODULE.test(words[position] ?? '');
    const positions = takeWhile(later, isOwn).filter(isCode);
    const hasCodeFile = later.some((position) => /^(-f|--file)/.test(words[position] ?? ''));
    if (positions.length === 0 && !hasCodeFile && CODE_OPERAND.test(program)) {
      const isOperand = (position: number): boolean =>
        !words[position]?.startsWith('-') && !/^-[vF]$/.test(words[position - 1] ?? '');
      positions.push(...later.filter(isOperand).slice(0, 1));
    }
    return positions.map((position) => ({ position, program, language }));
  });
}

/** The language of the code that this command reads from its stdin, as `sh` and `python3 -` do. */
export function stdinReaderOf(words: readonly string[]): Omit<CodeWord, 'position'> | undefined {
  const program = basename(words[0] ?? '');
  if (BOURNE_SHELL.test(program)) {
    const { operand, hasScript } = shellOptions(words, 0);
    return !hasScript && operand >= words.length ? { program, language: 'shell' } : undefined;
  }
  if (EVALUATOR.test(program) || /^(source|\.)$/.test(program)) return { program, language: 'shell' };
  const isInterpreter = /^(python[\d.]*|perl|ruby|R|Rscript|julia|node)$/.test(program);
  return isInterpreter && words.slice(1).every((word) => word.startsWith('-'))
    ? { program, language: 'other' }
    : undefined;
}

/** Skips the options of the shell at `at`, such as "-euo pipefail", and says whether -c is among them. */
function shellOptions(words: readonly string[], at: number): { operand: number; hasScript: boolean } {
  let [operand, hasScript] = [at + 1, false];
  while (/^[-+]/.test(words[operand] ?? '')) {
    const option = words[operand++] ?? '';
    if (option === '--' || option === '-') break;
    if (option.startsWith('--')) operand += /^--(rcfile|init-file)$/.test(option) ? 1 : 0;
    else {
      hasScript ||= option.includes('c');
      operand += option.replace(/[^oO]/g, '').length;
    }
  }
  return { operand, hasScript };
}
