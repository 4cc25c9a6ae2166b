import { type IndexRange, IndexSet, normaliseRanges } from '@intertie/core';

export interface ArrayShape {
  count: number;
  min: number;
  max: number;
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
  const step = ranges.length === 1 ? (ranges[0]?.[2] ?? 1) : 1;
  return { count: indices.size, min: indices.at(0), max, step, indexDigits: Math.max(4, String(max).length) };
}
