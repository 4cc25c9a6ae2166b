import type { BackendDefinition } from './backend/definition.ts';
import type { BackendOptions, SiteBackend } from './backend/site-backend.ts';
import { slurmBackend } from './batch/slurm/definition.ts';
import { processBackend } from './local/definition.ts';
import { poolBackend } from './pool/definition.ts';

/** Every kind of back end. To add one, write its definition and name it here. */
export const BACKENDS: readonly BackendDefinition[] = [processBackend, slurmBackend, poolBackend];

export const DEFAULT_BACKEND: BackendDefinition = processBackend;

export function backendOfKind(kind: string): BackendDefinition {
  const found = BACKENDS.find((backend) => backend.kind === kind);
  if (!found) throw new Error(`there is no ${kind} back end`);
  return found;
}

/** `options.config` must hold the sections of that kind of back end. */
export function openBackend(kind: string, options: BackendOptions): Promise<SiteBackend> {
  if (options.config.backend.isolation === 'none')
    options.log.warn('isolation is "none": tasks, guests included, run with all the rights of this account');
  return backendOfKind(kind).open(options);
}
