import type { Random } from '../driver/random.ts';
import type { Candidate, Ground } from './decision.ts';
import { draw } from './draw.ts';
import type { Option } from './forecaster.ts';

export interface Choice {
  ground: Ground;
  /** The chosen site comes first. */
  ranking: Candidate[];
}

export function choose(
  home: Option | undefined,
  peers: readonly Option[],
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
