/** A parser, and what must hold for it. */
export interface Target<Value = unknown> extends TargetInfo {
  /** Refuses an input by returning undefined, or by throwing one of `refusals`. */
  read(input: Buffer): Value | undefined | Promise<Value | undefined>;
  refusals?: (new (...args: never[]) => Error)[];
  /** Asserts what must hold for every value that was read. */
  check?(value: Value, input: Buffer): unknown;
}

/** The part of a target that inputs are made from. */
export interface TargetInfo {
  /** Valid inputs. */
  samples: (string | Uint8Array)[];
  /** The size that an input may grow to. */
  maxBytes: number;
  isProtobuf?: boolean;
  /** For a parser that may rightly take more processor time than the others. */
  slowMs?: number;
}

export type NamedTarget = TargetInfo & { name: string };

export type Outcome = (
  | { kind: 'read' }
  | { kind: 'refused'; message: string }
  | { kind: 'failed'; problem: string }
) & { cpuMs?: number };

/** Lets the type of `read` decide that of `check`. */
export function target<Value>(definition: Target<Value>): Target {
  return definition;
}
