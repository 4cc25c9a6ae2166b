import { Attempts, type AttemptsOptions } from '../attempt/attempts.ts';
import type { Supervisor } from '../runtime/runtime.ts';
import type { BackendOptions } from './site-backend.ts';

/** Opens the attempts in a gateway's spool, as the site's configuration says unless `overrides` says otherwise. */
export function openAttempts(
  options: BackendOptions,
  supervisor: Supervisor,
  overrides?: Partial<AttemptsOptions>,
): Promise<Attempts> {
  const { siteDir, spoolDir, config } = options;
  const { isolation, network } = config.backend;
  const runtime = { isolation, network, supervisor, spoolDir, secretDirs: [siteDir] };
  const rules = { tags: config.tags, diskBytes: config.limits.task_disk };
  return Attempts.open(options, { ...runtime, ...rules, ...overrides });
}
