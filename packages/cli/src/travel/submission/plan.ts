// Works out what a call of sbatch asks for, and whether its job can be wrapped.
import { getPriority, hostname } from 'node:os';
import { type HomeReason, type SubmissionInputs, whyKeptHome } from '@intertie/core';
import { type BatchScript, whyNotStarted } from './batch-script.ts';
import { softLimitsOf } from './caller.ts';
import {
  byName,
  directiveLines,
  optionsInVariables,
  type ReadWords,
  readDirectives,
} from './sbatch-options.ts';

export type SubmissionPlan = { name: string; options: Record<string, string> } & (
  | { keptHome: HomeReason }
  | { keptHome?: undefined; script: BatchScript; inputs: SubmissionInputs }
);

export function planSubmission(
  call: ReadWords,
  script: BatchScript | undefined,
  env: Record<string, string>,
): SubmissionPlan {
  const text = script?.bytes.toString() ?? '';
  const directives = readDirectives(directiveLines(text));
  const options = { ...byName(directives.options), ...optionsInVariables(env), ...byName(call.options) };
  const givenName = options['job-name'] ?? script?.defaultName;
  const name = givenName ?? 'sbatch';
  const home = (keptHome: HomeReason): SubmissionPlan => ({ name, options, keptHome });

  if (call.rest[0] === ':' || /^(hetjob|packjob|:)$/i.test(directives.rest[0] ?? ''))
    return home({ kind: 'heterogeneous' });
  const submitDir = process.cwd();
  const unclear =
    call.unknown ??
    directives.unknown ??
    (directives.rest.length > 0 ? 'its #SBATCH lines' : undefined) ??
    (`${submitDir}${JSON.stringify(options)}`.includes('\uFFFD') ? 'text that is not UTF-8' : undefined);
  if (unclear || !script) return home({ kind: 'not-understood', subject: unclear ?? 'its script' });
  const reason = whyNotStarted(text) ?? whyKeptHome(text, { options, env });
  if (reason) return home(reason);

  const inputs = {
    script: script.bytes,
    arguments: call.rest.slice(1),
    name: givenName,
    options,
    env,
    umask: process.umask(),
    niceness: getPriority(),
    limits: softLimitsOf(process.pid),
    submitDir,
    submitHost: hostname(),
  };
  return { name, options, script, inputs };
}
