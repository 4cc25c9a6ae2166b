import type { TravelPolicy } from '@intertie/api';
import { STARTUP_FILES } from '@intertie/core';
import type { SiteBackend } from '@intertie/execution';
import type { Config } from '../config/schema.ts';
import type { SystemImages } from '../uploads/system-images.ts';

/** Tells users' agents what the administrator has decided, and which system the compute nodes run. */
export class TravelPolicies {
  constructor(
    private readonly config: Config,
    private readonly backend: SiteBackend,
    private readonly images: SystemImages,
  ) {}

  async current(): Promise<TravelPolicy> {
    const { travel } = this.config;
    const systems = travel.enabled ? await this.backend.nodeSystems?.forUsers() : [];
    const { image, problem } = await this.images.status();
    return {
      enabled: travel.enabled,
      exported: [...STARTUP_FILES, ...travel.export],
      neverLeave: travel.never_leave,
      shared: travel.shared,
      nodeLocal: travel.node_local,
      optionTags: travel.option_tags,
      deliveryPartition: travel.delivery_partition,
      systems: systems ?? [],
      image: image && !problem ? image : undefined,
    };
  }
}
