import type { TravelPolicy } from '@intertie/api';
import { STARTUP_FILES } from '@intertie/core';
import type { Config } from '../config/schema.ts';

/** Tells users' agents what the administrator has decided, and which system the compute nodes run. */
export class TravelPolicies {
  constructor(private readonly config: Config) {}

  current(): TravelPolicy {
    const { travel } = this.config;
    return {
      enabled: travel.enabled,
      exported: [...STARTUP_FILES, ...travel.export],
      neverLeave: travel.never_leave,
      shared: travel.shared,
      nodeLocal: travel.node_local,
      optionTags: travel.option_tags,
      deliveryPartition: travel.delivery_partition,
      systems: [],
    };
  }
}
