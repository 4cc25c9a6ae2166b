export interface SpoolUse {
  inputBytes: number;
  resultBytes: number;
}

/** The bytes to free before a user may add `moreBytes`. Results are never refused, so only they can exceed a quota. */
export function excessBytes(
  { inputBytes, resultBytes }: SpoolUse,
  moreBytes: number,
  quotaBytes: number,
): number {
  return Math.max(0, inputBytes + resultBytes + moreBytes - quotaBytes);
}
