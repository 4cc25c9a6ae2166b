/** Collects a benchmark's figures, each with its target if it has one. */
export class Findings {
  #lines = [''];
  #misses = [];

  add(label, value, { atMost = Number.POSITIVE_INFINITY, atLeast = Number.NEGATIVE_INFINITY } = {}) {
    const round = (number) => Number(number.toPrecision(4));
    const bounds = [
      ...(Number.isFinite(atLeast) ? [`at least ${round(atLeast)}`] : []),
      ...(Number.isFinite(atMost) ? [`at most ${round(atMost)}`] : []),
    ];
    this.#lines.push(`${label}: ${round(value)}${bounds.length > 0 ? ` (${bounds.join(', ')})` : ''}`);
    if (!(value >= atLeast && value <= atMost)) this.#misses.push(label);
  }

  get result() {
    return { figures: this.#lines.join('\n  '), missed: this.#misses.join(', ') };
  }
}
