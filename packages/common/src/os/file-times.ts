// Modification times are sent as whole microseconds since 1970, the finest precision that Node.js can set.

export function microsecondsOf(mtimeNs: bigint): number {
  return Math.min(Math.max(0, Number(mtimeNs / 1000n)), Number.MAX_SAFE_INTEGER);
}

/** Converts to seconds for `utimes`, which truncates to microseconds. The added half prevents rounding down. */
export function fileTimeOf(mtimeUs: number): number {
  return (mtimeUs + 0.5) / 1e6;
}
