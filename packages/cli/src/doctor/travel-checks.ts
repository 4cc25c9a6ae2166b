// Whether the jobs of `intertie sbatch` can travel from this site.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApiError,
  type Client,
  type PeerInfo,
  type SiteInfo,
  type SystemImageStatus,
  type TravelPolicy,
} from '@intertie/api';
import { STARTUP_FILES } from '@intertie/core';
import { type Finding, ok, warning } from '@intertie/execution';
import { difference, groupBy, uniq } from 'es-toolkit';
import { imageProblem } from '../travel/system/image-problem.ts';
import { checkShrinking } from './delivery-checks.ts';

const POLL_MS = 500;
/** Nodes that have no fingerprint never answer with one, however long the test jobs may take. */
const MAX_PROBE_WAIT_MS = 30_000;
const PUBLISH = 'Run `intertie system-image publish`.';

export async function checkTravel(
  client: Client,
  site: SiteInfo,
  peers: PeerInfo[],
  timeoutMs: number,
): Promise<Finding[]> {
  if (site.backend.kind !== 'slurm' || site.backend.problem) return [];
  const policy = await policyWithSystems(client, Math.min(timeoutMs, MAX_PROBE_WAIT_MS));
  if (!policy) return [];
  if (!policy.enabled) return [ok('travel', 'It is turned off, so the jobs of `intertie sbatch` stay here.')];
  const partners = peers.filter(({ name, takesGuests }) => takesGuests && site.forwardsTo.includes(name));
  return [...travelFindings(policy, await client.systemImage(), partners), await checkShrinking()];
}

/** Asking sends the probes, so a new site needs a moment. Undefined if the daemon is too old to have a policy. */
async function policyWithSystems(client: Client, timeoutMs: number): Promise<TravelPolicy | undefined> {
  for (const untilMs = performance.now() + timeoutMs; ; await sleep(POLL_MS)) {
    const policy = await client.travelPolicy().catch((error) => {
      if (error instanceof ApiError && error.status === 404) return undefined;
      throw error;
    });
    if (!policy?.enabled || policy.systems.length > 0 || performance.now() > untilMs) return policy;
  }
}

export function travelFindings(
  policy: TravelPolicy,
  status: SystemImageStatus,
  partners: PeerInfo[],
): Finding[] {
  const problem = imageProblem(status, policy);
  const hasImage = status.image !== null && !problem;
  return [
    checkSystems(policy),
    ...checkExports(policy),
    ...(problem ? [warning('system image', `No copy uses it. ${problem}`, PUBLISH)] : []),
    ...(hasImage ? [ok('system image', `Copies can bring ${status.image?.system} with them.`)] : []),
    ...(policy.systems.length > 0 ? partners.map((peer) => checkHost(peer, policy, hasImage)) : []),
  ];
}

function checkSystems({ systems }: TravelPolicy): Finding {
  if (systems.length === 0)
    return warning(
      'travel',
      'No compute node has said which system it runs, so the jobs of `intertie sbatch` stay here.',
      "See whether a job called intertie-probe waits in squeue, or the daemon's log says that Slurm refused it. Nodes need dpkg or rpm, and the spool.",
    );
  const each = Object.entries(groupBy(systems, ({ system }) => system)).map(
    ([system, homes]) => `${system} in ${homes.map(({ partition }) => partition).join(', ')}`,
  );
  return ok('travel', `The compute nodes run ${each.join('; ')}.`);
}

function checkExports({ exported }: TravelPolicy): Finding[] {
  const missing = difference(exported, STARTUP_FILES).filter((path) => !existsSync(path));
  if (missing.length === 0) return [];
  const text = `This machine lacks ${missing.join(', ')}.`;
  return [
    warning('exported software', text, 'Unless the login nodes have it, correct travel.export and reload.'),
  ];
}

function checkHost(
  { name, nodeClasses, takesCopies }: PeerInfo,
  { systems }: TravelPolicy,
  hasImage: boolean,
): Finding {
  const check = `copies at ${name}`;
  if (!takesCopies) return ok(check, 'It takes none.');
  const alike = nodeClasses.filter((node) => systems.some(({ system }) => system === node.system));
  if (alike.length === 0 && !hasImage) {
    const theirs = uniq(nodeClasses.flatMap(({ system }) => system ?? [])).join(' and ');
    const text = `It ${theirs ? `runs ${theirs}` : 'does not know its own system'}, and no usable image is published, so it gets none.`;
    return warning(check, text, `${PUBLISH} A backup does not hold the image.`);
  }
  const hasCpu = (hasImage ? nodeClasses : alike).some(
    (node) => node.cpuModel && systems.some(({ cpuModel }) => cpuModel === node.cpuModel),
  );
  const how = alike.length > 0 ? 'It runs the same system' : 'They bring the image';
  return ok(check, `${how}.${hasCpu ? '' : ' Its CPUs differ, so jobs that compile do not go there.'}`);
}
