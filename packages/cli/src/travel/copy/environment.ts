import {
  exportedVariables,
  type HomeReason,
  type JobAllocation,
  sentVariables,
  slurmVariables,
  type TravelRules,
  type WaitingJob,
} from '@intertie/core';
import { attempt } from 'es-toolkit';
import { parseArray } from '../../arguments/job-values.ts';
import { loginVariables } from './cluster-facts.ts';
import { mentionsSecret } from './secrets.ts';

/** The variables that home would give the job, unless a secret among them or in its script keeps it there. */
export async function environmentOf(
  job: WaitingJob,
  allocation: JobAllocation,
  script: string,
  rules: TravelRules,
): Promise<{ env: Record<string, string> } | HomeReason> {
  const { options, env, arguments: words } = job.inputs;
  const [malformed, array] = attempt(() =>
    options.array === undefined ? undefined : parseArray(options.array),
  );
  if (malformed || Boolean(array) !== 'ArrayTaskId' in job.task.fields)
    return { kind: 'not-understood', subject: '--array' };
  const own = {
    ...(options.export?.includes(',') && (await loginVariables())),
    ...env,
    ...exportedVariables(options.export),
  };
  const slurms = slurmVariables({ ...job, inputs: { ...job.inputs, env: own } }, allocation, array?.indices);
  const sent = sentVariables(own, rules.variables, mentionsSecret);
  if ('kind' in sent) return sent;
  // SLURM_EXPORT_ENV repeats every value that the option sets.
  const withheld = Object.keys(exportedVariables(options.export)).find((name) => !(name in sent.env));
  if (withheld) return { kind: 'secret-in-submission', subject: '--export' };
  const places = {
    'its script': script,
    'its arguments': words.join(' '),
    'its name': job.inputs.name ?? '',
  };
  const [place] =
    Object.entries(places).find(([, text]) => mentionsSecret(text) || sent.repeatsSecret(text)) ?? [];
  return place ? { kind: 'secret-in-submission', subject: place } : { env: { ...sent.env, ...slurms } };
}
