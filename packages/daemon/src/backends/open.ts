import type { BackendOptions, SiteBackend } from '@intertie/execution';
import { openProcessBackend, openSlurmBackend } from '@intertie/execution';
import { openPoolBackend, type PoolOptions } from './pool/open.ts';

/** Opens the kind of back end that the configuration names. */
export function openBackend(
  options: BackendOptions,
  runnerPath: string,
  pool: PoolOptions,
): Promise<SiteBackend> {
  const { kind, isolation } = options.config.backend;
  if (isolation === 'none')
    options.log.warn('isolation is "none": tasks, guests included, run with all the rights of this account');
  switch (kind) {
    case 'process':
      return openProcessBackend(options, runnerPath);
    case 'slurm':
      return openSlurmBackend(options);
    case 'pool':
      return openPoolBackend(options, pool);
  }
}
