import { type IndexRange, IndexSet, normaliseRanges } from '@intertie/core';

export interface ArrayShape {
  count: number;
  min: number;
  max: number;
  /** The end of the range as it was written, which a step may skip. */
  end: number;
  step: number;
  /**
   * In Slurm each task of an array has a job id of its own, which scripts use in names and as a
   * seed. Here that number is the job's id followed by the index, padded to this many digits.
   */
  indexDigits: number;
}

export function arrayShapeOf(ranges: IndexRange[]): ArrayShape {
  const indices = new IndexSet(normaliseRanges(ranges));
  const max = indices.at(indices.size - 1);
  const [, end = max, step = 1] = (ranges.length === 1 && ranges[0]) || [];
  const indexDigits = Math.max(4, String(max).length);
  return { count: indices.size, min: indices.at(0), max, end, step, indexDigits };
}
