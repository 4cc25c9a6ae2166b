import {
  type Baseline,
  DEFAULT_RUNTIME_MS,
  DEFAULT_STRATEGIES,
  Distribution,
  type Features,
  NO_TRANSFER,
  type Strategies,
} from '@intertie/core';
import type { Part } from './names.ts';

const { Predictor, Reputation, Favours, TransferModel, placement } = DEFAULT_STRATEGIES;

/** Expects every task to run for as long as its time limit. */
class TimeLimitPredictor extends Predictor {
  protected override baseline({ limitMs }: Features): Baseline {
    const likelyMs = limitMs || DEFAULT_RUNTIME_MS;
    const runtimes = new Distribution([{ ms: likelyMs, weight: 1 }]);
    return { basis: limitMs ? 'time-limit' : 'default', runtimes, likelyMs };
  }
}

/** Ignores the runtimes that other sites advertise. */
class LocalPredictor extends Predictor {
  override receive(): void {}
}

/** Takes all sites to be equally fast. */
class EqualSpeedPredictor extends LocalPredictor {
  protected override learnSpeed(): void {}
}

/** Ignores the ratings that other sites publish. */
class LocalReputation extends Reputation {
  override receive(): void {}
}

/** Answers offers in the order in which they arrive. */
class NoFavours extends Favours {
  override defers(): boolean {
    return false;
  }
}

/** Takes every site to have every job's shared files. */
class FreeTransfers extends TransferModel {
  override shared(): typeof NO_TRANSFER {
    return NO_TRANSFER;
  }
}

/** Treats every host like one of the first release, which fetches files only for a task that holds its CPUs. */
class NoPrefetch extends TransferModel {
  protected override mayCheck(): boolean {
    return false;
  }
}

/** What a gateway is given in place of each part. */
const ABLATIONS: Record<Part, Partial<Strategies>> = {
  prediction: { Predictor: TimeLimitPredictor },
  'gossiped-estimates': { Predictor: LocalPredictor },
  adaptation: { Predictor: EqualSpeedPredictor },
  draw: {
    placement: { ...placement, choose: (home, peers) => placement.choose(home, peers, { factor: () => 1 }) },
  },
  'late-binding': { placement: { ...placement, mayPlace: (group) => group.ready > 0 } },
  'gossiped-ratings': { Reputation: LocalReputation },
  favours: { Favours: NoFavours },
  'transfer-cost': { TransferModel: FreeTransfers },
  prefetch: { TransferModel: NoPrefetch },
};

export function strategiesWithout(part: Part | undefined): Strategies {
  return { ...DEFAULT_STRATEGIES, ...(part && ABLATIONS[part]) };
}
