import type { BackendDefinition } from '../backend/definition.ts';
import { type CheckedSite, type Finding, failed } from '../backend/doctor.ts';
import { type PoolSections, poolSection } from './config.ts';
import { openPoolBackend } from './open.ts';

export const poolBackend: BackendDefinition<PoolSections> = {
  kind: 'pool',
  summary: 'machines that run `intertie worker`',
  sections: { pool: poolSection },
  open: openPoolBackend,
  doctor: { check: checkWorkersHaveTags },
};

/** A test job for a tag that no worker has would only wait until its time is up. */
async function checkWorkersHaveTags(site: CheckedSite): Promise<Finding[]> {
  const workers = await site.workers();
  const missing = workers ? site.tags.filter((tag) => !workers.some(({ tags }) => tags.includes(tag))) : [];
  return missing.map((tag) =>
    failed(
      `tag ${tag}`,
      'No worker that is connected has its paths.',
      `Put the paths of the tag ${tag} of intertie.toml on a worker. \`intertie workers\` shows the tags of each.`,
    ),
  );
}
