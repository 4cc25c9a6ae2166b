import {
  ApiError,
  type Client,
  type EstimateInfo,
  type JobRequest,
  type ModularEstimateInfo,
  type ModularRequest,
  type MountRequest,
  type SubmittedInfo,
} from '@intertie/api';
import { refuseIfCertainToFail } from '../check/before-submit.ts';
import { activeEnvironmentHints } from '../environments/hint.ts';
import { type Hashed, hashAll } from '../files/hash-entries.ts';
import { upload } from '../files/upload.ts';
import { submitExactlyOnce } from '../gateway/retries.ts';
import { entriesOf, gatherInputs, inputsRequest } from '../job/inputs.ts';
import { gatherModules, isJobFile, planModularJob, requestWithoutFiles } from '../job/modular-plan.ts';
import { type Invocation, planJob } from '../job/plan.ts';
import { programNeedsOf } from '../job/programs.ts';
import { note } from '../terminal/print.ts';
import { describeTree, sendTree } from '../trees/send.ts';
import type { TreeSource } from '../trees/tree-source.ts';
import { prospectLine } from '../views/estimate.ts';

const LOW_DEADLINE_CHANCE = 0.05;
const GONE = 410;

/** Resolves once the gateway has stored the job durably. */
export async function submitJob(client: Client, invocation: Invocation): Promise<SubmittedInfo> {
  const { files, requestWith } = await prepare(client, invocation);
  await upload(client, files);
  const submit = async (): Promise<SubmittedInfo> => {
    const request = await requestWith((source) => sendTree(client, source));
    return submitExactlyOnce((once) =>
      'modules' in request ? client.submitModular(request, once) : client.submit(request, once),
    );
  };
  // While one tree is sent, another that the gateway had may expire with the last job that mounted it.
  const job = await submit().catch((error) =>
    error instanceof ApiError && error.status === GONE ? submit() : Promise.reject(error),
  );
  if (!job.modules && job.prospect && (job.prospect.deadlineChance ?? 1) < LOW_DEADLINE_CHANCE)
    note(`Job ${job.id} will very likely miss its deadline. ${prospectLine(job.prospect)} It runs anyway.`);
  return job;
}

export async function estimateJob(
  client: Client,
  invocation: Invocation,
): Promise<EstimateInfo | ModularEstimateInfo> {
  const request = await (await prepare(client, invocation)).requestWith(describeTree);
  return 'modules' in request ? client.estimateModular(request) : client.estimate(request);
}

type MountOf = (source: TreeSource) => Promise<MountRequest>;

interface Prepared {
  files: Hashed;
  requestWith(mountOf: MountOf): Promise<JobRequest | ModularRequest>;
}

/** Everything that can be checked is checked before any input is read. */
function prepare(client: Client, invocation: Invocation): Promise<Prepared> {
  return (isJobFile(invocation) ? prepareModularJob : prepareJob)(client, invocation);
}

async function prepareJob(client: Client, invocation: Invocation): Promise<Prepared> {
  const plan = await planJob(invocation);
  const { request, batch, trees } = plan;
  if (batch) note(...batch.notices);
  else if (trees.length === 0 && !request.tags?.length) note(...activeEnvironmentHints(request.command));
  await client.check(request);

  const inputs = await gatherInputs(plan);
  if (batch) await refuseIfCertainToFail(batch, plan, inputs);
  const programs = programNeedsOf(plan, inputs);
  if (programs) await client.check({ ...request, programs });
  const files = await hashAll(entriesOf(inputs));
  const requestWith = async (mountOf: MountOf): Promise<JobRequest> => ({
    ...request,
    programs,
    ...inputsRequest(inputs, files),
    mounts: await mountsOf(trees, mountOf),
  });
  return { files, requestWith };
}

/** A file that several modules name is read only once. */
async function prepareModularJob(client: Client, invocation: Invocation): Promise<Prepared> {
  const plan = await planModularJob(invocation);
  await client.checkModular(requestWithoutFiles(plan));
  const gathered = await gatherModules(plan);
  const files = await hashAll(gathered.flatMap(({ inputs }) => entriesOf(inputs)));
  const requestWith = async (mountOf: MountOf): Promise<ModularRequest> => {
    const modules: ModularRequest['modules'] = [];
    for (const [at, { request, inputs }] of gathered.entries()) {
      const mounts = await mountsOf(plan.modules[at]?.plan.trees ?? [], mountOf);
      modules.push({ ...request, job: { ...request.job, ...inputsRequest(inputs, files), mounts } });
    }
    return { ...plan.whole, modules };
  };
  return { files, requestWith };
}

async function mountsOf(trees: TreeSource[], mountOf: MountOf): Promise<MountRequest[] | undefined> {
  const mounts: MountRequest[] = [];
  for (const tree of trees) mounts.push(await mountOf(tree));
  return mounts.length > 0 ? mounts : undefined;
}
