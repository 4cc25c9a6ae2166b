import { Favours } from '../handoff/favours.ts';
import { DEFAULT_PLACEMENT, type PlacementPolicy } from '../placement/placer.ts';
import { Predictor } from '../prediction/predictor.ts';
import { Reputation } from '../reputation/reputation.ts';

/** The parts of a gateway that whoever starts it may replace, for example to measure what one of them is worth. */
export interface Strategies {
  Predictor: typeof Predictor;
  Reputation: typeof Reputation;
  Favours: typeof Favours;
  placement: PlacementPolicy;
}

export const DEFAULT_STRATEGIES: Strategies = {
  Predictor,
  Reputation,
  Favours,
  placement: DEFAULT_PLACEMENT,
};
