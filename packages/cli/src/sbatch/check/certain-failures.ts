// The commands that cannot succeed at any site. `submit` refuses a script for these alone, so in doubt there is none.
import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import type { JobInputs } from '../../job/inputs.ts';
import type { JobPlan } from '../../job/plan.ts';
import { type Invoked, resolve } from './command-sequence.ts';
import { type Finding, problem } from './finding.ts';
import { MAKEFILES, makeCall } from './make.ts';
import { UNKNOWN } from './scope.ts';
import { loadFailures } from './software.ts';
import { TaskTree } from './task-tree.ts';
import { unwrap } from './wrappers.ts';

/** Any other program may make the file that a later command needs. */
const MAKES_NO_FILE =
  /^(|:|\[|basename|cat|cd|chmod|conda|cut|date|df|dirname|echo|env|exit|export|expr|false|free|grep|head|hostname|id|ls|lscpu|ml|module|nproc|nvidia-smi|printenv|printf|pwd|read|seq|set|shift|shopt|sleep|tail|test|tr|trap|true|type|ulimit|umask|uname|unset|wait|wc|which|whoami)$/;
/** Their first argument is a file, which they look for nowhere else. */
const INTERPRETER = /^(python[\d.]*|Rscript|perl|julia|ruby)$/;
const READS_SHELL = /^(source|\.|bash|sh)$/;

export function certainFailures(commands: Invoked[], plan: JobPlan, inputs: JobInputs): Finding[] {
  const tree = new TaskTree(plan, inputs);
  const findings: Finding[] = [];
  for (const command of commands) {
    const { line, directory, isSure } = command;
    const { words, refusal, writes } = unwrap(command.words);
    const [program = '', ...args] = words;
    if (isSure) {
      if (refusal) findings.push(problem(line, refusal));
      if (!command.isSetUp) findings.push(...loadFailures(line, program, args, plan.request.tags ?? []));
      findings.push(...missingFiles({ ...command, words }, tree));
    }
    for (const path of command.writes) tree.add(resolve(directory, path));
    if (program === 'mkdir')
      for (const path of args.filter((arg) => !arg.startsWith('-'))) tree.add(resolve(directory, path));
    else if (writes || !makesNoFile(program, args)) tree.add(UNKNOWN);
    // After a cd that fails, the script is somewhere else than it seems.
    if (program === 'cd' && tree.lacks(resolve(directory, args[0] ?? ''))) tree.add(UNKNOWN);
  }
  return findings;
}

function makesNoFile(program: string, args: string[]): boolean {
  if (program === 'sed') return args[0] === '-n' && /^[\d\0,]*({index})?p$/.test(args[1] ?? '');
  if (program === 'conda') return args[0] === 'activate';
  return program === 'env' ? args.length === 0 : MAKES_NO_FILE.test(program);
}

function missingFiles({ line, words, directory, reads, writes }: Invoked, tree: TaskTree): Finding[] {
  const [program = '', ...args] = words;
  const [first = '-'] = args;
  const takesFirst =
    INTERPRETER.test(posix.basename(program)) ||
    program === 'cd' ||
    (READS_SHELL.test(program) && first.includes('/'));
  const needed = [
    ...(program.includes('/') ? [program] : []),
    ...(takesFirst && !first.startsWith('-') ? [first] : []),
    ...reads,
  ];
  const findings = needed.flatMap((given) => {
    const path = tree.lacks(resolve(directory, given));
    return path ? missing(line, path) : [];
  });
  for (const given of writes) {
    const path = tree.lacks(posix.dirname(resolve(directory, given)));
    if (path)
      findings.push(
        problem(
          line,
          `The task has no directory ${path} to write in. Make it with mkdir -p, or name it in an --out.`,
        ),
      );
  }
  const make = makeCall(program, args);
  if (make) {
    const candidates = (make.file ? [make.file] : MAKEFILES).map((name) =>
      tree.lacks(resolve(directory, name)),
    );
    // With no Makefile, make can still build "prog" from prog.c.
    const hasSource =
      !make.file && make.targets.some((target) => tree.hasNameStarting(resolve(directory, target)));
    const paths = candidates.filter((path) => path !== undefined);
    if (paths.length === candidates.length && !hasSource)
      findings.push(missing(line, paths.find(existsSync) ?? paths.at(-1) ?? ''));
  }
  return findings;
}

function missing(line: number, path: string): Finding {
  return existsSync(path) || path.includes('{index}')
    ? problem(line, `${path} is not declared as an input.`, { option: '--in', value: path })
    : problem(
        line,
        `${path} is not here, and the script does not make it. Check its name, or make it first.`,
      );
}
