// Finds commands that cannot succeed at any site. `submit` refuses a script for these, so doubtful cases are left out.
import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import type { JobInputs } from '../job/inputs.ts';
import type { JobPlan } from '../job/plan.ts';
import { CarriedPaths } from './carried-paths.ts';
import { resolve, type ScriptCommand } from './command-sequence.ts';
import { type ScriptEnvironments, undeclaredEnvironment, venvActivatedBy, venvOf } from './environments.ts';
import { makesNoFile, scriptRunBy } from './file-effects.ts';
import { type Finding, type Findings, problem } from './finding.ts';
import { MAKEFILES, makeCall } from './make.ts';
import { UNKNOWN } from './scope.ts';
import { loadFailures } from './software.ts';
import { TaskTree } from './task-tree.ts';
import { unwrap } from './wrappers.ts';

export function* certainFailures(
  commands: ScriptCommand[],
  plan: JobPlan,
  inputs: JobInputs,
  environments: ScriptEnvironments,
): Findings {
  yield* environments.usesAfterLeaving(commands);
  const tree = new TaskTree(plan, inputs);
  const carried = new CarriedPaths(plan.trees);
  const mayHaveVenv = environments.hasVenv || carried.hasImage || Boolean(plan.request.tags?.length);
  for (const command of commands) {
    const { line, directory, isSure } = command;
    const { words, refusal, writes } = unwrap(command.words);
    const [program = '', ...args] = words;
    if (isSure) {
      if (refusal) yield problem(line, refusal);
      yield* environments.mismatch(line, program, args);
      // A script goes on after a failed activation, and would run the host's Python. `missingFiles` judges relative paths.
      const venv = !mayHaveVenv && venvActivatedBy(program, args);
      if (venv && /^[/~]/.test(venv) && !carried.shows(`${venv}/bin/activate`))
        yield undeclaredEnvironment(line, 'venv', venv);
      if (!command.isSetUp)
        yield* loadFailures(
          line,
          program,
          environments.unsettledArgs(program, args),
          plan.request.tags ?? [],
        );
      yield* missingFiles({ ...command, words }, tree);
    }
    for (const path of command.writes) tree.add(resolve(directory, path));
    if (program === 'mkdir')
      for (const path of args.filter((arg) => !arg.startsWith('-'))) tree.add(resolve(directory, path));
    else if (writes || !makesNoFile(words)) tree.add(UNKNOWN);
    // After a cd that fails, the working directory is no longer the one that was tracked.
    if (program === 'cd' && tree.lacks(resolve(directory, args[0] ?? ''))) tree.add(UNKNOWN);
  }
}

function* missingFiles({ line, words, directory, reads, writes }: ScriptCommand, tree: TaskTree): Findings {
  const [program = '', ...args] = words;
  const [target = '-'] = args;
  const operand = program === 'cd' && !target.startsWith('-') ? target : scriptRunBy(words);
  const needed = [...(program.includes('/') ? [program] : []), ...(operand ? [operand] : []), ...reads];
  // A command with silenced errors whose file does not exist is optional, as in "source ./local.sh 2>/dev/null".
  const isSilenced = writes.includes('/dev/null');
  for (const given of needed) {
    const path = tree.lacks(resolve(directory, given));
    if (path && (!isSilenced || mayExistLocally(path))) yield missingFile(line, path);
  }
  for (const given of writes) {
    const path = tree.lacks(posix.dirname(resolve(directory, given)));
    const cure = 'Make it with mkdir -p, or name it in an --out.';
    if (path) yield problem(line, `The task has no directory ${path} to write in. ${cure}`);
  }
  const make = makeCall(program, args);
  if (!make) return;
  const candidates = make.file ? [make.file] : MAKEFILES;
  const lacking = candidates.flatMap((name) => tree.lacks(resolve(directory, name)) ?? []);
  // With no Makefile, make can still build "prog" from prog.c.
  const hasSource = !make.file && make.targets.some((each) => tree.hasNameStarting(resolve(directory, each)));
  if (lacking.length === candidates.length && !hasSource)
    yield missingFile(line, lacking.find(existsSync) ?? lacking.at(-1) ?? '');
}

function mayExistLocally(path: string): boolean {
  return existsSync(path) || path.includes('{index}');
}

function missingFile(line: number, path: string): Finding {
  const venv = venvOf(path);
  if (venv) return undeclaredEnvironment(line, 'venv', venv);
  const add = { option: '--in', value: path } as const;
  if (mayExistLocally(path)) return problem(line, `${path} is not declared as an input.`, add);
  const cure = 'Check its name, or make it first.';
  return problem(line, `${path} is not here, and the script does not make it. ${cure}`);
}
