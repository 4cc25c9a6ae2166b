import type { Precondition } from './verdict.ts';

/** The Slurm job checks its preconditions in shell, within the one minute that it has. */
const MAX_FOR_READS = 5_000;

export class Preconditions {
  readonly #forWrites = new Map<string, Precondition>();
  readonly #forReads = new Map<string, Precondition>();
  readonly #forSoftware = new Map<string, Precondition>();

  /** Without this one, a delivery could destroy something. */
  require(precondition: Precondition): void {
    const { kind, path } = precondition;
    if (kind !== 'directory' || !this.#forWrites.has(path)) this.#forWrites.set(path, precondition);
  }

  /** Without this one, the result is still what home would have given at the time of the check. */
  prefer(precondition: Precondition, isSoftware: boolean): void {
    (isSoftware ? this.#forSoftware : this.#forReads).set(precondition.path, precondition);
  }

  /** One for each path. */
  list(): Precondition[] {
    const preferred = [...this.#forReads.values(), ...this.#forSoftware.values()];
    const others = preferred.filter(({ path }) => !this.#forWrites.has(path));
    return [...this.#forWrites.values(), ...others.slice(0, MAX_FOR_READS)];
  }
}
