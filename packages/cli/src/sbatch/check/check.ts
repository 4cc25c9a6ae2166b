import { ApiError, type Client } from '@intertie/api';
import { gatherInputs } from '../../job/inputs.ts';
import type { JobOptions } from '../../job/options.ts';
import { type Invocation, type JobPlan, planJob } from '../../job/plan.ts';
import { asHeaderWord } from '../header.ts';
import { type Finding, problem } from './finding.ts';
import { scriptFindings } from './script-findings.ts';

export interface Verdict {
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
    ? await scriptFindings(plan.batch, invocation.words.slice(1), plan, inputs)
    : [];
  const additions = findings.flatMap(({ add }) => add ?? []);
  const addedTags = additions.filter(({ option }) => option === '--needs').map(({ value }) => value);
  if (client) findings.push(...(await refusalOf(client, plan, addedTags)));
  return {
    travels: findings.every(({ kind }) => kind === 'remark'),
    notices: plan.batch?.notices ?? [],
    findings,
    linesToAdd: [
      ...new Set(additions.map(({ option, value }) => `#INTERTIE ${option} ${asHeaderWord(value)}`)),
    ],
    askedGateway: client !== undefined,
  };
}

/** It asks about the job as it will be, so that a tag which no site has is known at once. */
async function refusalOf(client: Client, { request }: JobPlan, addedTags: string[]): Promise<Finding[]> {
  try {
    await client.check({ ...request, tags: [...new Set([...(request.tags ?? []), ...addedTags])] });
    return [];
  } catch (error) {
    if (error instanceof ApiError) return [problem(undefined, error.message)];
    throw error;
  }
}
