import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { attempt } from 'es-toolkit';

const CLUSTER_NAME = /^\s*ClusterName\s*=\s*([^\s#]+)/im;
const TIMEOUT_MS = 5_000;

/** The cluster that Slurm's commands talk to. It is undefined if Slurm is missing or does not answer. */
export function clusterName(): string | undefined {
  // Only Slurm knows where its file lies when no variable says so.
  const [, configured] = attempt(() => readFileSync(process.env.SLURM_CONF ?? '', 'utf8'));
  const asked = (): string =>
    spawnSync('scontrol', ['show', 'config'], { encoding: 'utf8', timeout: TIMEOUT_MS }).stdout ?? '';
  return (CLUSTER_NAME.exec(configured ?? '') ?? CLUSTER_NAME.exec(asked()))?.[1]?.toLowerCase();
}
