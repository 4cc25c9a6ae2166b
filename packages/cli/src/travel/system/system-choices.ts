import { isDeepStrictEqual } from 'node:util';
import type { HomeSystem, JobRequest, MountRequest, TravelPolicy } from '@intertie/api';
import type { HomeReason } from '@intertie/core';
import { uniqBy } from 'es-toolkit';

/** Fields of a copy's request. `mounts` goes before the copy's own. */
export type SystemChoice = Pick<JobRequest, 'system' | 'cpuModel'> & Required<Pick<JobRequest, 'mounts'>>;

/** The ways in which a copy can get home's system, the best first. `partition` may list several, with commas. */
export function systemChoices(
  policy: TravelPolicy,
  partition: string,
  compiles: boolean,
): SystemChoice[] | HomeReason {
  const { enabled, image } = policy;
  if (!enabled) return { kind: 'turned-off' };
  const known = homesIn(policy, partition);
  if (known.length === 0) return { kind: 'system-unknown', subject: partition };
  const homes = uniqBy(
    known.flatMap(({ system, cpuModel }) => {
      if (!compiles) return { system, cpuModel: undefined };
      return cpuModel ? { system, cpuModel } : [];
    }),
    ({ system, cpuModel }) => `${system} ${cpuModel}`,
  );
  if (homes.length === 0) return { kind: 'cpu-unknown', subject: partition };
  const withImage = homes.flatMap(({ system, cpuModel }) =>
    system === image?.system ? { cpuModel, mounts: [{ path: '/', tree: image.tree, label: system }] } : [],
  );
  return [...homes.map((home) => ({ ...home, mounts: [] })), ...withImage];
}

/** The image that a copy brought as its system, if any. */
export function imageOf({ mounts }: Pick<JobRequest, 'mounts'>): MountRequest | undefined {
  return mounts?.find(({ path }) => path === '/');
}

/**
 * Whether the gateway has learned that the system of a copy is not home's. Its knowledge may have been an hour old when
 * the copy left, and a newer probe has usually run by the time that the copy ends.
 */
export function isSystemOutdated(
  policy: TravelPolicy,
  partition: string,
  request: Partial<SystemChoice>,
): boolean {
  const image = imageOf(request);
  if (image && !isDeepStrictEqual(image.tree, policy.image?.tree)) return true;
  const system = image ? policy.image?.system : request.system;
  const known = homesIn(policy, partition);
  const isAlike = (home: HomeSystem): boolean =>
    home.system === system && (request.cpuModel ?? home.cpuModel) === home.cpuModel;
  return known.length > 0 && !known.some(isAlike);
}

function homesIn({ systems }: TravelPolicy, partition: string): HomeSystem[] {
  return systems.filter((home) => partition.split(',').includes(home.partition));
}
