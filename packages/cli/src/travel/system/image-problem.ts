import type { SystemImageStatus, TravelPolicy } from '@intertie/api';
import { uniq } from 'es-toolkit';

/** Why no copy uses the published image, in one sentence. */
export function imageProblem(
  { image, problem }: SystemImageStatus,
  { systems }: TravelPolicy,
): string | undefined {
  const current = uniq(systems.map(({ system }) => system));
  if (problem || !image || current.length === 0 || current.includes(image.system))
    return problem ?? undefined;
  return `The compute nodes have changed to ${current.join(' and ')}.`;
}
