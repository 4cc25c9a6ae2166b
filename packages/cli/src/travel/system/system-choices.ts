import type { JobRequest, TravelPolicy } from '@intertie/api';
import type { HomeReason } from '@intertie/core';
import { uniqBy } from 'es-toolkit';

/** Fields of a copy's request. `mounts` goes before the copy's own. */
export type SystemChoice = Pick<JobRequest, 'system' | 'cpuModel'> & Required<Pick<JobRequest, 'mounts'>>;

/** The ways in which a copy can get home's system, the best first. `partition` may list several, with commas. */
export function systemChoices(
  { enabled, systems, image }: TravelPolicy,
  partition: string,
  compiles: boolean,
): SystemChoice[] | HomeReason {
  if (!enabled) return { kind: 'turned-off' };
  const known = systems.filter((home) => partition.split(',').includes(home.partition));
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
