import type { FileSet } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import { fileRefBytes, inputsOf, resultsOf } from '../jobs/launch.ts';
import { TokenBucket } from '../util/token-bucket.ts';
import type { GuestStage } from './guest.ts';

function keyOf({ manifest, bytes }: FileSet): string {
  return `${manifest.hash}/${bytes}`;
}

/** What some guests take up, for the caps to be held against. */
export class GuestUsage {
  cpus = 0;
  /** Their inputs, with a shared one counted once, and their uncollected results. */
  bytes = 0;
  /** The inputs alone. */
  inputBytes = 0;
  /** For the cap on the rate of new guests. */
  readonly starts = new TokenBucket();
  /** How many guests use each set of inputs. */
  readonly #readers = new Map<string, number>();

  /** One origin's footprint also adds to `whole`, the footprint of all guests. */
  constructor(private readonly whole?: GuestUsage) {}

  bytesToAdd(inputs: readonly FileSet[]): number {
    return sumBy(inputs, (set) => (this.#readers.has(keyOf(set)) ? 0 : set.bytes));
  }

  count(stage: GuestStage, change: 1 | -1): void {
    if (stage.kind === 'ended') {
      this.#add(0, change * fileRefBytes(resultsOf(stage.outcome)));
      return;
    }
    this.#add(change * stage.work.needs.cpus, 0);
    for (const set of inputsOf(stage.work, stage.task).sets) {
      const before = this.#readers.get(keyOf(set)) ?? 0;
      if (before + change > 0) this.#readers.set(keyOf(set), before + change);
      else this.#readers.delete(keyOf(set));
      if (before === 0 || before + change === 0) this.#addInputs(change * set.bytes);
    }
  }

  countStart(change: 1 | -1): void {
    this.starts.spend(change);
    this.whole?.countStart(change);
  }

  #addInputs(bytes: number): void {
    this.bytes += bytes;
    this.inputBytes += bytes;
    if (this.whole) this.whole.#addInputs(bytes);
  }

  #add(cpus: number, bytes: number): void {
    this.cpus += cpus;
    this.bytes += bytes;
    if (this.whole) this.whole.#add(cpus, bytes);
  }
}
