export interface Bounds {
  atLeast?: number;
  atMost?: number;
}

/** A figure that is missing counts as NaN, which lies outside any bounds. */
export type Figure = number | null | undefined;

const round = (value: number): number => (Number.isInteger(value) ? value : Number(value.toPrecision(4)));

/** Prints a figure. If it lies outside its bounds, the benchmarks go on and the process fails at the end. */
export function record(label: string, figure: Figure, { atLeast, atMost }: Bounds = {}): void {
  const value = figure ?? Number.NaN;
  const notes: string[] = [];
  if (atLeast !== undefined) notes.push(`at least ${round(atLeast)}`);
  if (atMost !== undefined) notes.push(`at most ${round(atMost)}`);
  if (!(value >= (atLeast ?? value) && value <= (atMost ?? value))) {
    notes.push('OUT OF BOUNDS');
    process.exitCode ??= 1;
  }
  console.log(`  ${label}: ${round(value)}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`);
}

/** The bounds that lie a share, such as 0.05, to either side of a value. */
export function around(expected: number, share: number): Bounds {
  return { atLeast: (1 - share) * expected, atMost: (1 + share) * expected };
}
