import { perHour, type Settings } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import type { Config } from './schema.ts';
import { rulesOf } from './sharing.ts';

export function settingsOf(config: Config, self: SiteId, soleUser: string | undefined): Settings {
  const { name, tags, network, guests, reliability, limits } = config;
  return {
    self,
    name,
    tags: Object.keys(tags),
    takesGuests: soleUser === undefined,
    soleUser,
    isUnconfined: soleUser !== undefined || config.backend.isolation === 'none',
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
