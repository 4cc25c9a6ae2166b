import type { JobRequest, TravelPolicy } from '@intertie/api';
import type { HomeReason } from '@intertie/core';

/** Fields of a copy's request. `mounts` goes before the copy's own. */
export type SystemChoice = Pick<JobRequest, 'system' | 'cpuModel'> & Required<Pick<JobRequest, 'mounts'>>;

/** The ways in which a copy can get home's system, the best first. `partition` may list several, with commas. */
export function systemChoices(
  policy: TravelPolicy,
  _partition: string,
  _compiles: boolean,
): SystemChoice[] | HomeReason {
  if (!policy.enabled) return { kind: 'turned-off' };
  return [{ mounts: [] }];
}
