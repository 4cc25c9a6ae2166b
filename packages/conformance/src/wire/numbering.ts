import type { AttemptId, Version } from '@intertie/protocol';

/** Numbers attempts and statements. They start from the date, so they lie above an earlier run's under the same key. */
export class Numbering {
  readonly #epoch = Math.floor(Date.now() / 1000);
  #last = Date.now();

  /** Of a new job, unless it is another try at `earlier`'s task. */
  attempt(earlier?: Partial<AttemptId>): AttemptId {
    const serial = ++this.#last;
    return { job: earlier?.job ?? serial, task: earlier?.task ?? 0, epoch: this.#epoch, serial };
  }

  version(): Version {
    return { epoch: this.#epoch, sequence: ++this.#last };
  }
}

export function isSame(one: AttemptId, other: AttemptId): boolean {
  return one.epoch === other.epoch && one.serial === other.serial;
}
