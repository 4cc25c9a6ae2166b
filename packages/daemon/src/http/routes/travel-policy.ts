import * as api from '@intertie/api';
import type { TravelPolicies } from '../../site/travel-policy.ts';
import { forUsers, type Routes } from '../route-options.ts';

export function travelPolicyRoutes(routes: Routes, policies: TravelPolicies): void {
  routes.get(
    '/travel/policy',
    forUsers('Say what the jobs of `intertie sbatch` may take to partners', api.travelPolicy),
    () => policies.current(),
  );
}
