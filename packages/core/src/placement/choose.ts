import type { Candidate, Ground } from '../jobs/decision.ts';
import type { SiteOption } from '../matching/forecaster.ts';
import type { Random } from '../util/random.ts';
import { draw } from './draw.ts';

/** The most peers that one decision weighs, so that its cost does not grow with the federation. */
export const MAX_WEIGHED = 12;

export interface Choice {
  ground: Ground;
  /** The chosen site comes first. */
  ranking: Candidate[];
}

/** Ranks the options by a random draw. An avoided site that is due for a probe goes first, unless home is idle. */
export function choose(
  home: SiteOption | undefined,
  peers: readonly SiteOption[],
  random: Pick<Random, 'factor'>,
): Choice {
  const ranking = draw(home ? [home, ...peers] : peers, random);
  if (ranking.length === 0) return { ground: 'nowhere', ranking };
  const probed = home?.idle ? undefined : peers.find(({ isProbe }) => isProbe)?.forecast.site;
  if (probed)
    return {
      ground: 'probe',
      ranking: ranking.sort((a, b) => Number(b.site === probed) - Number(a.site === probed)),
    };
  if (home?.idle && peers.length === 0) return { ground: 'idle-at-home', ranking };
  return { ground: ranking.length === 1 ? 'only-choice' : 'best-draw', ranking };
}
