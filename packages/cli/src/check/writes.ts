import { posix } from 'node:path';
import { parentsOf } from '@intertie/protocol';
import { asHeaderWord } from '../sbatch/header.ts';
import { type Finding, type Findings, problem, remark } from './finding.ts';
import { asGlob, UNKNOWN } from './scope.ts';
import { covers, type TaskFiles } from './task-files.ts';
import type { PathUse } from './trace.ts';

interface Job {
  outputs: string[];
  /** The inputs that other findings add. */
  addedInputs: string[];
  isSweep: boolean;
}

/** Finds writes that would fail for want of a directory, and results that would not come back. */
export function* writeFindings(uses: PathUse[], files: TaskFiles, job: Job): Findings {
  const outputs = [...job.outputs];
  const suggestOutput = (line: number, text: string, value: string): Finding => {
    outputs.push(value);
    return problem(line, text, { option: '--out', value });
  };
  const made = uses.filter(({ role }) => role === 'make');
  const written = uses.filter(({ role }) => role === 'write');
  const isKept = ({ path }: PathUse): boolean =>
    !uses.some((use) => use.role === 'remove' && covers(use.path, path));

  for (const use of written) {
    const directory = posix.dirname(use.path);
    const isInDirectory = (path: string): boolean => parentsOf(path).includes(directory);
    const exists =
      directory === '.' ||
      made.some(({ path }) => isInDirectory(`${path}/.`) || covers(path, directory)) ||
      outputs.some(isInDirectory) ||
      job.addedInputs.some((path) => isInDirectory(`${path}/.`)) ||
      files.hasDirectory(directory);
    if (exists) continue;
    const text = `The task has no directory ${asGlob(directory)} to write in.`;
    if (directory.includes(UNKNOWN) || !isKept(use))
      yield problem(use.line, `${text} Make it first, with mkdir -p.`);
    else
      yield suggestOutput(use.line, `${text} An --out in it makes it, and brings it back.`, `${directory}/*`);
  }

  const [resultsDirectory] = outputs.length === 0 ? made.filter(isKept) : [];
  if (resultsDirectory) {
    const only = `#INTERTIE --out ${asHeaderWord(asGlob(resultsDirectory.path))}`;
    yield remark(resultsDirectory.line, `All that a task creates comes back. For only this, add: ${only}`);
  }
  const results = outputs.length === 0 ? [] : [...made, ...written].filter(isKept);
  for (const { line, path, role, conditional } of results) {
    if (outputs.some((pattern) => covers(pattern, path) || (role === 'make' && covers(path, pattern))))
      continue;
    const text = `${asGlob(path)} is written, but no --out brings it back.`;
    // A user who has named outputs may mean to leave the rest, and an --out that matches nothing fails the task. A bare
    // word after -o may be a prefix, or no file at all. So those cases get only a remark.
    const isSure = !conditional && (role === 'make' || /[./]/.test(path));
    yield job.outputs.length > 0 || !isSure ? remark(line, text) : suggestOutput(line, text, asGlob(path));
  }

  for (const { line, path } of job.isSweep ? written.filter(isKept) : []) {
    const comesBack = outputs.length === 0 || outputs.some((pattern) => covers(pattern, path));
    if (comesBack && !path.includes('{index}') && !path.includes(UNKNOWN))
      yield remark(
        line,
        `Each task writes its own ${path}. Put the index in the name, or fetch with --per-task.`,
      );
  }
}
