import type { BackendChange } from '../backend/backend.ts';
import type { Clock } from '../util/clock.ts';

/** Changes that come together make one update, so that capacity is worked out once for them all. */
export class UpdateBatcher {
  #changes: BackendChange[] | undefined;

  constructor(
    private readonly clock: Pick<Clock, 'defer'>,
    private readonly send: (changes: BackendChange[]) => void,
  ) {}

  /** With no change, only the capacity is news. */
  add(change?: BackendChange): void {
    if (!this.#changes) {
      const gathered: BackendChange[] = [];
      this.#changes = gathered;
      this.clock.defer(() => {
        this.#changes = undefined;
        this.send(gathered);
      });
    }
    if (change) this.#changes.push(change);
  }
}
