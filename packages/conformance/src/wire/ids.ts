import type { AttemptId, Version } from '@intertie/protocol';

/** Makes attempt ids and versions. They start from the current time, so they are above those of an earlier run with the same key. */
export class IdGenerator {
  readonly #epoch = Math.floor(Date.now() / 1000);
  #last = Date.now();

  /** An attempt of a new job, or else another attempt at the task of `earlier`. */
  attempt(earlier?: Partial<AttemptId>): AttemptId {
    const serial = ++this.#last;
    return { job: earlier?.job ?? serial, task: earlier?.task ?? 0, epoch: this.#epoch, serial };
  }

  version(): Version {
    return { epoch: this.#epoch, sequence: ++this.#last };
  }
}

export function isSameAttempt(one: AttemptId, other: AttemptId): boolean {
  return one.epoch === other.epoch && one.serial === other.serial;
}
