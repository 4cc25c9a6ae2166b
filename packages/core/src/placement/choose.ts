import type { Random } from '../driver/random.ts';
import type { Candidate, Ground } from './decision.ts';
import { costMs, draw } from './draw.ts';
import type { Option } from './forecaster.ts';

/** With idle CPUs at home, a peer must promise at most this share of home's time to be drawn at all. */
const CLEARLY_QUICKER = 0.8;

export interface Choice {
  ground: Ground;
  /** The chosen site comes first. */
  ranking: Candidate[];
}

export function choose(home: Option | undefined, peers: readonly Option[], random: Random): Choice {
  const ranking = draw(home ? [home, ...peers] : peers, random);
  if (home?.idle) {
    const limitMs = CLEARLY_QUICKER * costMs(home.forecast);
    const best = ranking.find((site) => site.site === home.forecast.site || costMs(site) < limitMs);
    const others = ranking.filter((site) => site !== best);
    const ground = best?.site === home.forecast.site ? 'idle-at-home' : 'best-draw';
    return { ground, ranking: best ? [best, ...others] : others };
  }
  if (ranking.length === 0) return { ground: 'nowhere', ranking };
  return { ground: ranking.length === 1 ? 'only-choice' : 'best-draw', ranking };
}
