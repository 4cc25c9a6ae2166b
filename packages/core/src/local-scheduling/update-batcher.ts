import type { BackendChange } from '../backend/backend.ts';
import type { Clock } from '../util/clock.ts';

/** Gathers the changes of one turn of the event loop into one update, so that capacity is computed once for them all. */
export class UpdateBatcher {
  #changes: BackendChange[] | undefined;

  constructor(
    private readonly clock: Pick<Clock, 'defer'>,
    private readonly send: (changes: BackendChange[]) => void,
  ) {}

  /** Call with no change to send only the capacity. */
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
