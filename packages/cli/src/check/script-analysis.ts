import { hasImage } from '@intertie/protocol';
import { mapValues, uniqBy } from 'es-toolkit';
import { type ParsedScript, parse } from 'unbash';
import type { JobInputs } from '../job/inputs.ts';
import type { JobPlan } from '../job/plan.ts';
import type { BatchScript } from '../sbatch/batch-script.ts';
import { OK_COMMENT } from '../sbatch/header.ts';
import { certainFailures } from './certain-failures.ts';
import { CommandSequence } from './command-sequence.ts';
import { ScriptEnvironments } from './environments.ts';
import { type Finding, type Findings, remark } from './finding.ts';
import { LineCounter } from './line-counter.ts';
import { outsidePathFindings } from './outside-paths.ts';
import { readsOf } from './reads.ts';
import { Scope, UNKNOWN } from './scope.ts';
import { softwareFindings } from './software.ts';
import { TaskFiles } from './task-files.ts';
import { ShellTracer, START_DIR, type Trace, traceLines, traceStrings } from './trace.ts';
import { variableFindings } from './variables.ts';
import { writeFindings } from './writes.ts';

const JOB_NAME_VARIABLE = /^(SLURM_JOB_NAME|PBS_JOBNAME|JOB_NAME)$/;
/** What the launcher's variables hold, where that is known before the job has an id. */
const LAUNCHER_VALUES = new Map([
  ['$PWD', START_DIR],
  ['$INTERTIE_TASK_INDEX', '{index}'],
]);

/** A file that is here and is not sent may be one that the job takes from an earlier job. */
function unlessTaken(finding: Finding): Finding {
  if (!finding.add) return finding;
  return remark(finding.line, `${finding.text} Give it to --in, unless it comes with --from-job.`);
}

/** Static analysis of a script: finds what would go wrong at another site, without running anything. */
export class ScriptAnalysis {
  readonly #lines: string[];
  /** The syntax tree is undefined unless the script is for a Bourne shell, the only language that is parsed. */
  readonly #syntax: ParsedScript | undefined;

  constructor(
    private readonly batch: BatchScript,
    private readonly plan: JobPlan,
    private readonly inputs: JobInputs,
  ) {
    this.#lines = batch.script.text.split('\n');
    this.#syntax = batch.interpreter.kind === 'bourne-shell' ? parse(batch.script.text) : undefined;
  }

  certainFailures(
    environments = new ScriptEnvironments(this.plan.environments, hasImage(this.plan.trees)),
  ): Finding[] {
    if (!this.#syntax || this.#parseRemark()) return [];
    const { commands } = new CommandSequence(this.batch.script.text, this.#syntax, this.#scope());
    const failures = certainFailures(commands, this.plan, this.inputs, environments);
    return uniqBy(this.#dropMarkedOk(failures), ({ text }) => text);
  }

  /** The warnings for `submit`. A plain program in another language gets none, as nobody expects it to be analysed. */
  warnings(): Finding[] {
    const parseRemark = this.#parseRemark();
    return parseRemark && (this.batch.needsLauncher || this.batch.interpreter.kind !== 'other')
      ? [parseRemark]
      : [];
  }

  /** Everything that may fail at another site, for `submit --check`. */
  async findings(): Promise<Finding[]> {
    const { tags = [], outputs = [] } = this.plan.request;
    const whole = this.#trace();
    const given = new ScriptEnvironments(this.plan.environments, hasImage(this.plan.trees));
    const [environments, undeclared] = await given.withSuggested(whole, tags.length > 0);
    const trace = environments.rest(whole);
    const files = new TaskFiles(this.plan, this.inputs);

    const software = this.#dropMarkedOk(softwareFindings(trace, tags, environments));
    const allTags = [...tags, ...software.flatMap(({ add }) => add?.value ?? [])];
    const reads = await readsOf(trace, files, outputs);
    if (this.plan.request.fromJobs) reads.findings = reads.findings.map(unlessTaken);
    const addedInputs = this.#dropMarkedOk(reads.findings).flatMap(({ add }) => add?.value ?? []);
    const isSweep = (this.plan.launch?.array?.count ?? 1) > 1;
    const guesses = this.#dropMarkedOk([
      ...undeclared,
      ...whole.calls.flatMap(({ line, program, args }) => environments.mismatch(line, program, args)),
      ...software,
      ...outsidePathFindings(trace, allTags, this.plan.trees),
      ...variableFindings(trace, allTags),
      ...reads.findings,
      ...writeFindings(reads.writes, files, { outputs, addedInputs, isSweep }),
    ]);
    // Where a line has both a guess and a certain failure, the guess is shown only if it suggests an option to add.
    const fixable = new Set(guesses.filter(({ add }) => add).map(({ line }) => line));
    const failures = this.certainFailures(environments).filter(({ line }) => !fixable.has(line));
    const failing = new Set(failures.map(({ line }) => line));
    const findings = [
      ...[this.#parseRemark() ?? []].flat(),
      ...guesses.filter(({ kind, line }) => kind === 'problem' || !failing.has(line)),
      ...failures,
    ];
    return uniqBy(findings, ({ text }) => text).sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  }

  /** A remark if the script cannot be parsed, wholly or in part. */
  #parseRemark(): Finding | undefined {
    const { interpreter, script } = this.batch;
    const unchecked = 'so check yourself that the files and software that it needs are declared.';
    if (!this.#syntax)
      return remark(undefined, `A ${interpreter.name} script cannot be read in full, ${unchecked}`);
    const [error] = this.#syntax.errors ?? [];
    if (!error) return undefined;
    const line = new LineCounter(script.text).lineOf(error);
    return remark(line, `The script cannot be read from here on (${error.message}), ${unchecked}`);
  }

  #trace(): Trace {
    const { interpreter, script } = this.batch;
    const trace = this.#syntax
      ? new ShellTracer(script.text, this.#syntax, this.#scope()).trace
      : (interpreter.kind === 'other-shell' ? traceLines : traceStrings)(script.text);
    if (interpreter.path)
      trace.paths.unshift({ line: 1, path: interpreter.path, role: 'read', conditional: false });
    // An argument that the script passes on with "$@" is named on no line of it.
    const line = this.#lines.findIndex((content) => /\$\{?[@*]/.test(content)) + 1;
    for (const path of line > 0 ? this.plan.args : [])
      trace.paths.push({ line, path, role: 'mention', conditional: false });
    return trace;
  }

  #scope(): Scope {
    const { name, env = [] } = this.batch.options;
    const [{ cells } = {}] = this.plan.sweep.values ?? [];
    const unknown = ['{}', ...(cells ?? []).map(({ column }) => `{${column}}`)];
    const withoutValues = (text: string): string =>
      unknown.reduce((rest, placeholder) => rest.replaceAll(placeholder, UNKNOWN), text);
    return new Scope({
      HOME: '~',
      TMPDIR: UNKNOWN,
      ...Object.fromEntries(env.map((variable) => withoutValues(variable).split(/=(.*)/s))),
      ...Object.fromEntries(this.plan.args.map((arg, position) => [position + 1, withoutValues(arg)])),
      ...mapValues(this.plan.launch?.variables ?? {}, (word, variable) =>
        JOB_NAME_VARIABLE.test(variable) ? name : (LAUNCHER_VALUES.get(String(word)) ?? UNKNOWN),
      ),
      INTERTIE_TASK_INDEX: '{index}',
      PWD: START_DIR,
    });
  }

  /** Drops the findings on lines that end in "# intertie: ok". */
  #dropMarkedOk(findings: Findings): Finding[] {
    return [...findings].filter(({ line = 0 }) => !OK_COMMENT.test(this.#lines[line - 1] ?? ''));
  }
}
