import { resolve } from 'node:path';
import { isGatewayNamed } from '../../gateway/connection.ts';
import type { TravelState } from '../state/travel-state.ts';
import { ensureAgent } from './ensure-agent.ts';

/** Replaces an agent that was killed while it had jobs. One that is started within a job would be killed with that. */
export function reviveAgent(state: TravelState, siteDir: string | undefined): void {
  if (process.env.SLURM_JOB_ID || !isGatewayNamed(siteDir) || state.submissionIds().length === 0) return;
  if (siteDir) process.env.INTERTIE_DIR = resolve(siteDir);
  ensureAgent(state);
}
