export interface SpoolUse {
  inputBytes: number;
  resultBytes: number;
}

/** What must be freed before a user may add `moreBytes`. Results are never asked about, so they alone can pass a quota. */
export function excessBytes(
  { inputBytes, resultBytes }: SpoolUse,
  moreBytes: number,
  quotaBytes: number,
): number {
  return Math.max(0, inputBytes + resultBytes + moreBytes - quotaBytes);
}
