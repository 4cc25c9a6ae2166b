import type { Client, SiteInfo } from '@intertie/api';
import { BACKENDS, type DoctorChecks, type Finding } from '@intertie/execution';
import { checkAddresses, checkPartner, checkPartnerVersion } from './network-checks.ts';
import {
  checkBackend,
  checkMemoryLimit,
  checkMounts,
  checkSandbox,
  checkSharedInputs,
  checkSpool,
  checkTag,
  checkTracer,
} from './site-checks.ts';
import { checkDrain, checkNamesInRules, checkRollback, checkSuspensions } from './state-checks.ts';
import { TestJobRunner } from './test-jobs.ts';
import { checkTravel } from './travel-checks.ts';

/** Runs the checks side by side, and yields their findings in a fixed order. */
export async function* runChecks(client: Client, timeoutMs: number): AsyncGenerator<Finding> {
  const site = await client.site();
  const peers = await client.peers();
  const jobs = new TestJobRunner(client, timeoutMs);
  yield* checkRollback(site);
  yield* checkDrain(site);
  yield* checkNamesInRules(site);
  yield* await checkSuspensions(client);
  // A newer daemon may have a back end that this command does not know.
  const { sections = {}, doctor = {} } = BACKENDS.find(({ kind }) => kind === site.backend.kind) ?? {};
  const backend = await checkBackend(jobs, site, Object.keys(sections));
  if (backend) yield backend;
  const findings = await Promise.all([
    // If the back end runs no job, these checks would only fail for the same reason.
    backend?.verdict === 'ok' ? checkMachines(jobs, site, doctor) : [],
    checkAddresses(site),
    ...peers.map((peer) => checkPartner(jobs, peer, site)),
    ...peers.map(checkPartnerVersion),
    backend?.verdict === 'failed' ? [] : checkTravel(client, site, peers, timeoutMs),
  ]);
  yield* findings.flat();
}

async function checkMachines(jobs: TestJobRunner, site: SiteInfo, doctor: DoctorChecks): Promise<Finding[]> {
  const { tags } = site;
  const own =
    (await doctor.check?.({ tags, workers: () => jobs.client.workers().catch(() => undefined) })) ?? [];
  const uncheckedTags = tags.filter((tag) => !own.some(({ check }) => check === `tag ${tag}`));
  return Promise.all([
    checkSandbox(jobs, site),
    ...(site.sandboxed ? [checkMounts(jobs)] : []),
    ...(site.sandboxed && site.copies && site.copies !== 'refused' ? [checkTracer(jobs, site)] : []),
    checkSpool(jobs, site),
    checkSharedInputs(jobs),
    checkMemoryLimit(jobs, doctor.memoryLimitCure),
    ...own,
    ...uncheckedTags.map((tag) => checkTag(jobs, tag)),
  ]);
}
