import { Favours } from '../handoff/favours.ts';
import { TransferModel } from '../matching/transfer-model.ts';
import { DEFAULT_PLACEMENT, type PlacementPolicy } from '../placement/placer.ts';
import { Predictor } from '../prediction/predictor.ts';
import { Reputation } from '../reputation/reputation.ts';

/** The caller may replace these parts of a gateway, for example to measure how much each one helps. */
export interface Strategies {
  Predictor: typeof Predictor;
  Reputation: typeof Reputation;
  Favours: typeof Favours;
  TransferModel: typeof TransferModel;
  placement: PlacementPolicy;
}

export const DEFAULT_STRATEGIES: Strategies = {
  Predictor,
  Reputation,
  Favours,
  TransferModel,
  placement: DEFAULT_PLACEMENT,
};
