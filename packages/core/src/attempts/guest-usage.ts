import type { FileSet } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import { fileRefBytes, inputsOf, resultsOf } from '../jobs/launch.ts';
import { TokenBucket } from '../util/token-bucket.ts';
import type { GuestStage } from './guest.ts';

function keyOf({ manifest, bytes }: FileSet): string {
  return `${manifest.hash}/${bytes}`;
}

/** The resources that a set of guests uses, which admission compares with the caps. */
export class GuestUsage {
  cpus = 0;
  /** The size of the guests' inputs and uncollected results. A shared input counts once. */
  bytes = 0;
  /** The part of `bytes` that is inputs. */
  inputBytes = 0;
  /** Enforces the cap on the rate of new guests. */
  readonly starts = new TokenBucket();
  readonly #guestsPerInputSet = new Map<string, number>();

  /** The usage of one origin is also added to `overall`, which is the usage of all guests. */
  constructor(private readonly overall?: GuestUsage) {}

  bytesToAdd(inputs: readonly FileSet[]): number {
    return sumBy(inputs, (set) => (this.#guestsPerInputSet.has(keyOf(set)) ? 0 : set.bytes));
  }

  count(stage: GuestStage, change: 1 | -1): void {
    if (stage.kind === 'ended') {
      this.#add({ resultBytes: change * fileRefBytes(resultsOf(stage.outcome)) });
      return;
    }
    this.#add({ cpus: change * stage.work.needs.cpus });
    this.countInputs(inputsOf(stage.work, stage.task).sets, change);
  }

  countInputs(inputs: readonly FileSet[], change: 1 | -1): void {
    for (const set of inputs) {
      const before = this.#guestsPerInputSet.get(keyOf(set)) ?? 0;
      if (before + change > 0) this.#guestsPerInputSet.set(keyOf(set), before + change);
      else this.#guestsPerInputSet.delete(keyOf(set));
      if (before === 0 || before + change === 0) this.#add({ inputBytes: change * set.bytes });
    }
  }

  countStart(change: 1 | -1): void {
    this.starts.spend(change);
    this.overall?.countStart(change);
  }

  #add({ cpus = 0, inputBytes = 0, resultBytes = 0 }): void {
    this.cpus += cpus;
    this.inputBytes += inputBytes;
    this.bytes += inputBytes + resultBytes;
    if (this.overall) this.overall.#add({ cpus, inputBytes, resultBytes });
  }
}
