import { ApiError, type Client } from '@intertie/api';
import type { JobOptions } from '../arguments/job-options.ts';
import { gatherInputs } from '../job/inputs.ts';
import { type Invocation, planJob } from '../job/plan.ts';
import { type Finding, linesToAddFor, problem } from './finding.ts';
import { ScriptReading } from './script-analysis.ts';

export interface Verdict {
  /** Whether the job would work at another site. */
  travels: boolean;
  /** What a submission would say of the directives. */
  notices: string[];
  findings: Finding[];
  linesToAdd: string[];
  askedGateway: boolean;
}

/** Finds what would go wrong with a job, and submits nothing. */
export async function checkJob(
  client: Client | undefined,
  invocation: Invocation,
  options: JobOptions,
): Promise<Verdict> {
  const plan = await planJob(invocation, options);
  const inputs = await gatherInputs(plan);
  const findings = plan.batch
    ? await new ScriptReading(plan.batch, invocation.words.slice(1), plan, inputs).findings()
    : [];
  const additions = findings.flatMap(({ add }) => add ?? []);
  const addedTags = additions.filter(({ option }) => option === '--needs').map(({ value }) => value);
  // The job as it will be, so that a tag which no site has is known at once.
  const tags = [...new Set([...(plan.request.tags ?? []), ...addedTags])];
  findings.push(...(await refusalIn(client?.check({ ...plan.request, tags }))));
  return {
    travels: findings.every(({ kind }) => kind === 'remark'),
    notices: plan.batch?.notices ?? [],
    findings,
    linesToAdd: linesToAddFor(findings),
    askedGateway: client !== undefined,
  };
}

/** The gateway's refusal as a finding. With no gateway to ask there is no `answer`. */
export async function refusalIn(answer: Promise<void> | undefined): Promise<Finding[]> {
  try {
    await answer;
    return [];
  } catch (error) {
    if (error instanceof ApiError) return [problem(undefined, error.message)];
    throw error;
  }
}
