// Modification times travel as whole microseconds since 1970, which is as fine as Node.js can set them.

export function microsecondsOf(mtimeNs: bigint): number {
  return Math.min(Math.max(0, Number(mtimeNs / 1000n)), Number.MAX_SAFE_INTEGER);
}

/** Seconds, for `utimes`. It cuts off what is under a microsecond, so half of one guards against rounding down. */
export function fileTimeOf(mtimeUs: number): number {
  return (mtimeUs + 0.5) / 1e6;
}
