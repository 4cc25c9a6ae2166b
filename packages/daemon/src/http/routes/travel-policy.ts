import * as api from '@intertie/api';
import type { CleanupScheduler } from '../../retention/cleanup-scheduler.ts';
import type { TravelPolicies } from '../../site/travel-policy.ts';
import type { SystemImages } from '../../uploads/system-images.ts';
import { forAdmin, forUsers, type Routes } from '../route-options.ts';

export function travelPolicyRoutes(routes: Routes, policies: TravelPolicies): void {
  routes.get(
    '/travel/policy',
    forUsers('Say what the jobs of `intertie sbatch` may take to partners', api.travelPolicy),
    () => policies.current(),
  );
}

export function systemImageRoutes(routes: Routes, images: SystemImages, cleanup: CleanupScheduler): void {
  const statusAfter = async (change: Promise<void>): Promise<api.SystemImageStatus> => {
    await change;
    await cleanup.collectNow();
    return images.status();
  };

  routes.get(
    '/travel/image',
    forUsers("Describe the image of this site's system", api.systemImageStatus),
    () => images.status(),
  );

  routes.put(
    '/travel/image',
    forAdmin("Publish an uploaded tree as the image of this site's system", api.systemImageStatus, {
      body: api.systemImageRequest,
    }),
    ({ user, body }) => statusAfter(images.publish(user, body)),
  );

  routes.delete(
    '/travel/image',
    forAdmin("Withdraw the image of this site's system", api.systemImageStatus),
    () => statusAfter(images.withdraw()),
  );
}
