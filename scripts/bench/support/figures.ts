export interface Bounds {
  atLeast?: number;
  atMost?: number;
}

/** A benchmark is given one of these, and adds what it measures. */
export type Benchmark = (figures: Figures) => Promise<void>;

const round = (value: number): number => (Number.isInteger(value) ? value : Number(value.toPrecision(4)));

/** Prints each figure as soon as it is measured, and remembers those that lie outside their bounds. */
export class Figures {
  readonly missed: string[] = [];

  add(label: string, value: number, { atLeast, atMost }: Bounds = {}): void {
    const bounds = [
      ...(atLeast === undefined ? [] : [`at least ${round(atLeast)}`]),
      ...(atMost === undefined ? [] : [`at most ${round(atMost)}`]),
    ];
    console.log(`  ${label}: ${round(value)}${bounds.length > 0 ? ` (${bounds.join(', ')})` : ''}`);
    // Written so that NaN misses too.
    if (!(value >= (atLeast ?? value) && value <= (atMost ?? value))) this.missed.push(label);
  }
}
