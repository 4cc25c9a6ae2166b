import { bisector } from 'd3-array';
import { sumBy } from 'es-toolkit';

/** The indices first, first + step, ... up to and including last. */
export type IndexRange = readonly [first: number, last: number, step: number];

function sizeOf([first, last, step]: IndexRange): number {
  return Math.floor((last - first) / step) + 1;
}

/** Counts an index once for each range that holds it. */
export function countIndices(ranges: readonly IndexRange[]): number {
  return sumBy(ranges, sizeOf);
}

/** The same indices as ascending ranges that do not overlap. */
export function normaliseRanges(ranges: readonly IndexRange[]): IndexRange[] {
  const sorted = ranges.toSorted((a, b) => a[0] - b[0]);
  if (sorted.every((range, at) => range[0] > (sorted[at - 1]?.[1] ?? -1))) return sorted;
  const indices = new Uint32Array(countIndices(sorted));
  let filled = 0;
  for (const [first, last, step] of sorted) {
    for (let index = first; index <= last; index += step) indices[filled++] = index;
  }
  return rangesOf(indices.sort());
}

/** Packs ascending indices, which may repeat, into ranges. */
export function rangesOf(ascending: Iterable<number>): IndexRange[] {
  const ranges: [number, number, number][] = [];
  for (const index of ascending) {
    const range = ranges.at(-1);
    if (range?.[1] === index) continue;
    if (range && (range[0] === range[1] || index - range[1] === range[2])) {
      range[2] = index - range[1];
      range[1] = index;
    } else {
      ranges.push([index, index, 1]);
    }
  }
  return ranges;
}

type Span = { range: IndexRange; position: number };
const BY_POSITION = bisector((span: Span) => span.position);
const BY_INDEX = bisector((span: Span) => span.range[0]);

/** A job's task indices in order, stored as ranges so that a large array takes little memory. */
export class IndexSet {
  readonly size: number;
  readonly #spans: Span[];

  /** `ranges` must be normalised. */
  constructor(ranges: readonly IndexRange[]) {
    let position = 0;
    // Use `map`, because `push` would make V8 allocate room for sixteen more spans in every job.
    this.#spans = ranges.map((range) => {
      const span = { range, position };
      position += sizeOf(range);
      return span;
    });
    this.size = position;
  }

  at(position: number): number {
    const span = this.#spans[BY_POSITION.right(this.#spans, position) - 1];
    if (!span || position >= this.size) throw new RangeError(`no task at position ${position}`);
    return span.range[0] + (position - span.position) * span.range[2];
  }

  positionOf(index: number): number | undefined {
    const span = this.#spans[BY_INDEX.right(this.#spans, index) - 1];
    if (!span) return undefined;
    const [first, last, step] = span.range;
    return index <= last && (index - first) % step === 0 ? span.position + (index - first) / step : undefined;
  }
}
