import { ApiError, type Client } from '@intertie/api';
import { union } from 'es-toolkit';
import { gatherInputs } from '../job/inputs.ts';
import { gatherModules, isJobFile, planModularJob, requestWithoutFiles } from '../job/modular-plan.ts';
import { type Invocation, planJob } from '../job/plan.ts';
import { programNeedsOf } from '../job/programs.ts';
import { type Finding, linesToAddFor, problem } from './finding.ts';
import { ScriptAnalysis } from './script-analysis.ts';

export interface Verdict {
  /** Whether the job would work at another site. */
  travels: boolean;
  notices: string[];
  findings: Finding[];
  linesToAdd: string[];
  askedGateway: boolean;
}

/** Finds what would go wrong with a job, and submits nothing. */
export async function checkJob(client: Client | undefined, invocation: Invocation): Promise<Verdict> {
  const check = isJobFile(invocation) ? checkJobFile : checkSingleJob;
  const { notices = [], findings } = await check(client, invocation);
  return {
    travels: findings.every(({ kind }) => kind === 'remark'),
    notices,
    findings,
    linesToAdd: linesToAddFor(findings),
    askedGateway: client !== undefined,
  };
}

type Found = { findings: Finding[]; notices?: string[] };

async function checkJobFile(client: Client | undefined, invocation: Invocation): Promise<Found> {
  const plan = await planModularJob(invocation);
  await gatherModules(plan);
  return { findings: await refusalIn(client?.checkModular(requestWithoutFiles(plan))) };
}

async function checkSingleJob(client: Client | undefined, invocation: Invocation): Promise<Found> {
  const plan = await planJob(invocation);
  const inputs = await gatherInputs(plan);
  const findings = plan.batch ? await new ScriptAnalysis(plan.batch, plan, inputs).findings() : [];
  const additions = findings.flatMap(({ add }) => add ?? []);
  const addedTags = additions.filter(({ option }) => option === '--needs').map(({ value }) => value);
  // The gateway is asked about the job with the suggested tags, so that a tag which no site has is reported at once.
  const tags = union(plan.request.tags ?? [], addedTags);
  const programs = programNeedsOf(plan, inputs);
  findings.push(...(await refusalIn(client?.check({ ...plan.request, tags, programs }))));
  return { findings, notices: plan.batch?.notices };
}

/** Turns the gateway's refusal into a finding. `answer` is undefined if no gateway was named. */
async function refusalIn(answer: Promise<void> | undefined): Promise<Finding[]> {
  try {
    await answer;
    return [];
  } catch (error) {
    if (error instanceof ApiError) return [problem(undefined, error.message)];
    throw error;
  }
}
