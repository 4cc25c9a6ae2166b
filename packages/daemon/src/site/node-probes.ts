import type { Members } from '@intertie/core';
import type { SiteBackend } from '@intertie/execution';
import type { Config } from '../config/schema.ts';

const CHECK_MS = 2_000;

/** Partners send copies only where they see their own system, so a host must know its nodes' before any comes. */
export function keepNodesProbed(
  { nodeSystems, sandboxed }: SiteBackend,
  config: Config,
  members: Members,
): () => void {
  if (!nodeSystems || !sandboxed) return () => undefined;
  const timer = setInterval(() => {
    if (config.guests.accept && config.guests.copies && members.sites.length > 1)
      nodeSystems.renewForGuests();
  }, CHECK_MS);
  return () => clearInterval(timer);
}
