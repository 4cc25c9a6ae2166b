// `intertie explain --slurm` has a bundle of its own, so that the other uses of `explain` load none of this.
import { ApiError, type SlurmExplanation, UnreachableError } from '@intertie/api';
import { UserError } from '@intertie/common';
import { explainSlurmJob, wordingOf } from '@intertie/core';
import type { Command } from 'commander';
import { withTimeout } from 'es-toolkit';
import type { SlurmJobId } from '../arguments/slurm-job-id.ts';
import { connect, givenDir, isGatewayNamed } from '../gateway/connection.ts';
import { describeError } from '../process/errors.ts';
import { print, printJson, printPart } from '../terminal/print.ts';
import { reviveAgent } from '../travel/agent/revive-agent.ts';
import { recordedHistory, unrecordedHistory, whyUnrecorded } from '../travel/explain/own-history.ts';
import { clusterName } from '../travel/state/cluster-name.ts';
import { TravelState } from '../travel/state/travel-state.ts';
import { slurmExplanationLines } from '../views/slurm-explanation.ts';

const NOT_FOUND = 404;
/** The user's own files lack only some of the sites, so a gateway that hangs is not waited for. */
const SITES_TIMEOUT_MS = 3_000;

export async function explainSlurm(id: SlurmJobId, command: Command): Promise<void> {
  const explanation = await explanationOf(id, command);
  if (explanation.parts.length === 0) throw new UserError(`Slurm job ${id.slurmId} has no task ${id.task}.`);
  if (command.opts().json) printJson(explanation);
  else print(...slurmExplanationLines(explanation));
  // A request that has timed out would keep the process alive.
  await printPart('');
  process.exit();
}

async function explanationOf({ slurmId, task }: SlurmJobId, command: Command): Promise<SlurmExplanation> {
  const { user } = command.opts();
  const siteDir = givenDir(command);
  const hasGateway = isGatewayNamed(siteDir);
  const askGateway = async (): Promise<SlurmExplanation> =>
    (await connect(command)).explainSlurmJob(slurmId, { task, user });
  if (user) return askGateway().catch(rethrowInWords);

  const cluster = clusterName();
  const state = cluster === undefined ? undefined : new TravelState(cluster);
  if (state) reviveAgent(state, siteDir);
  const history = state && recordedHistory(state, slurmId, task);
  if (history) {
    const own = explainSlurmJob(history, task);
    if (!hasGateway || history.copies.length === 0) return own;
    return withSitesOf(await withTimeout(askGateway, SITES_TIMEOUT_MS).catch(() => undefined), own);
  }

  const unrecorded = await unrecordedHistory(slurmId, task, hasGateway);
  if (unrecorded) return explainSlurmJob(unrecorded, task);
  const { reason } = wordingOf(whyUnrecorded(hasGateway));
  const unknown = new UserError(
    `Slurm lists no job ${slurmId} of yours, and Intertie has no record of one. Check the id. If the job has ended, this kept it at home: ${reason}`,
  );
  if (!hasGateway) throw unknown;
  return askGateway().catch((error) => {
    if (error instanceof ApiError && error.status === NOT_FOUND) throw unknown;
    return rethrowInWords(error);
  });
}

/** Only the gateway knows where a copy runs just now, and who else was given its files. */
function withSitesOf(gateways: SlurmExplanation | undefined, own: SlurmExplanation): SlurmExplanation {
  const byJob = new Map(gateways?.parts.flatMap(({ copies }) => copies).map((copy) => [copy.job, copy]));
  for (const copy of own.parts.flatMap(({ copies }) => copies)) {
    const { site, alsoSentTo } = byJob.get(copy.job) ?? copy;
    Object.assign(copy, { site, alsoSentTo });
  }
  return own;
}

/** The command's main bundle has its own copy of this class, and would not recognise it. */
function rethrowInWords(error: unknown): never {
  throw error instanceof UnreachableError ? new UserError(describeError(error)) : error;
}
