import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { attempt } from 'es-toolkit';

const CLUSTER_NAME = /^\s*ClusterName\s*=\s*([^\s#]+)/im;
const USUAL_PATH = '/etc/slurm/slurm.conf';
const TIMEOUT_MS = 5_000;

/** The cluster that Slurm's commands talk to. It is undefined if Slurm is missing or does not answer. */
export function clusterName(): string | undefined {
  // A busy controller is slow to answer, so it is asked only if the file is not in its usual place.
  const [, configured] = attempt(() => readFileSync(process.env.SLURM_CONF || USUAL_PATH, 'utf8'));
  const asked = (): string =>
    spawnSync('scontrol', ['show', 'config'], { encoding: 'utf8', timeout: TIMEOUT_MS }).stdout ?? '';
  return (CLUSTER_NAME.exec(configured ?? '') ?? CLUSTER_NAME.exec(asked()))?.[1]?.toLowerCase();
}
