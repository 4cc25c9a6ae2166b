import type { JobInputs } from '../../job/inputs.ts';
import type { JobPlan } from '../../job/plan.ts';
import type { BatchScript } from '../batch-script.ts';
import { slurmVariables } from '../launcher.ts';
import type { Finding } from './finding.ts';
import { firstOfEach } from './first-of-each.ts';
import { placeFindings } from './places.ts';
import { readsOf } from './reads.ts';
import { Scope, UNKNOWN } from './scope.ts';
import { softwareFindings } from './software.ts';
import { TaskFiles } from './task-files.ts';
import { START, type Trace, traceShell, traceStrings } from './trace.ts';
import { variableFindings } from './variables.ts';
import { writeFindings } from './writes.ts';

/** A comment that silences the findings on its line, since reading a script is guesswork. */
const VOUCHED_FOR = /#\s*intertie:\s*ok\b/i;

export async function scriptFindings(
  batch: BatchScript,
  args: string[],
  plan: JobPlan,
  inputs: JobInputs,
): Promise<Finding[]> {
  const lines = batch.script.text.split('\n');
  const trace = traceOf(batch, args, plan);
  const { tags = [], outputs = [] } = plan.request;
  const files = new TaskFiles(plan, inputs);
  const isUnsilenced = ({ line }: Finding): boolean => !VOUCHED_FOR.test(lines[(line ?? 0) - 1] ?? '');

  const software = softwareFindings(trace, tags).filter(isUnsilenced);
  const allTags = [...tags, ...software.flatMap(({ add }) => add?.value ?? [])];
  const reads = await readsOf(trace, files, outputs);
  const addedInputs = reads.findings.filter(isUnsilenced).flatMap(({ add }) => add?.value ?? []);
  const findings = [
    ...software,
    ...placeFindings(trace, allTags),
    ...variableFindings(trace, allTags),
    ...reads.findings,
    ...writeFindings(reads.writes, files, {
      outputs,
      addedInputs,
      isSweep: (plan.launch?.array?.count ?? 1) > 1,
    }),
  ].filter(isUnsilenced);
  const distinct = firstOfEach(findings, ({ text }) => text);
  return distinct.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}

function traceOf({ script, options }: BatchScript, args: string[], { launch }: JobPlan): Trace {
  const [, interpreter, argument = ''] = /^\s*#![ \t]*(\S+)[ \t]*(.*)/.exec(script.text) ?? [];
  const isShell = !interpreter || /\b(ba|da|k|z)?sh\b/.test(`${interpreter} ${argument}`);
  const scope = new Scope({
    ...Object.fromEntries(Object.keys(launch ? slurmVariables(launch) : {}).map((name) => [name, UNKNOWN])),
    ...Object.fromEntries((options.env ?? []).map((variable) => variable.split(/=(.*)/s))),
    ...Object.fromEntries(args.map((arg, position) => [position + 1, arg === '{}' ? UNKNOWN : arg])),
    ...(launch?.array && { SLURM_ARRAY_TASK_ID: '{index}' }),
    INTERTIE_TASK_INDEX: '{index}',
    SLURM_JOB_NAME: options.name,
    SLURM_SUBMIT_DIR: START,
    PWD: START,
    HOME: '~',
    TMPDIR: UNKNOWN,
  });
  const trace = isShell ? traceShell(script.text, scope) : traceStrings(script.text);
  if (interpreter) trace.paths.unshift({ line: 1, path: interpreter, role: 'read', conditional: false });
  // An argument that the script passes on with "$@" is named on no line of it.
  const line = script.text.split('\n').findIndex((content) => /\$\{?[@*]/.test(content)) + 1;
  for (const path of line > 0 ? args : [])
    trace.paths.push({ line, path, role: 'mention', conditional: false });
  return trace;
}
