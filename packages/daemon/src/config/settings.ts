import { perHour, type Settings } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import type { Config } from './schema.ts';
import { ADMIN } from './secrets.ts';
import { rulesOf } from './sharing.ts';

/** With no sandbox a task can read the site's key and tokens, so it may run only for the one who has them already. */
export function soleUserOf({ backend }: Config, sandboxed: boolean): string | undefined {
  return sandboxed || backend.isolation === 'none' ? undefined : ADMIN;
}

/** What the core takes from the configuration. */
export function settingsOf(config: Config, self: SiteId, sandboxed: boolean): Settings {
  const { name, tags, network, guests, reliability, limits } = config;
  const soleUser = soleUserOf(config, sandboxed);
  return {
    self,
    name,
    tags: Object.keys(tags),
    takesGuests: soleUser === undefined,
    soleUser,
    rules: rulesOf(config),
    leaseMs: network.lease,
    advertIntervalMs: network.advert_interval,
    maxLinks: network.max_links,
    dialsOut: network.listen.length === 0,
    resultRetentionMs: guests.retention,
    resultBytes: limits.task_disk,
    failureRates: {
      nodePerHour: perHour(reliability.node_mtbf),
      linkPerHour: perHour(reliability.link_mtbf),
      software: reliability.software_failures,
    },
  };
}
