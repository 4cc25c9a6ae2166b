// `intertie explain --slurm` has a bundle of its own, so that the other uses of `explain` load none of this.
import { UserError } from '@intertie/common';
import { explainSlurmJob, wordingOf } from '@intertie/core';
import type { Command } from 'commander';
import type { SlurmJobId } from '../arguments/slurm-job-id.ts';
import { givenDir, isGatewayNamed } from '../gateway/connection.ts';
import { print, printJson } from '../terminal/print.ts';
import { reviveAgent } from '../travel/agent/revive-agent.ts';
import { recordedHistory, unrecordedHistory, whyUnrecorded } from '../travel/explain/own-history.ts';
import { clusterName } from '../travel/state/cluster-name.ts';
import { TravelState } from '../travel/state/travel-state.ts';
import { slurmExplanationLines } from '../views/slurm-explanation.ts';

export async function explainSlurm({ slurmId, task }: SlurmJobId, command: Command): Promise<void> {
  const siteDir = givenDir(command);
  const hasGateway = isGatewayNamed(siteDir);
  const cluster = clusterName();
  const state = cluster === undefined ? undefined : new TravelState(cluster);
  if (state) reviveAgent(state, siteDir);

  const history =
    (state && recordedHistory(state, slurmId, task)) ?? (await unrecordedHistory(slurmId, task, hasGateway));
  if (!history) {
    const { reason } = wordingOf(whyUnrecorded(hasGateway));
    throw new UserError(
      `Neither Slurm nor Intertie knows a job ${slurmId} of yours. Check the id. If it has ended, it ran at home: ${reason}`,
    );
  }
  const explanation = explainSlurmJob(history, task);
  if (explanation.parts.length === 0) throw new UserError(`Slurm job ${slurmId} has no task ${task}.`);
  if (command.opts().json) printJson(explanation);
  else print(...slurmExplanationLines(explanation));
}
