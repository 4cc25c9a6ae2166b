/** A wall-clock time as the API shows it, or null for an event that has not happened. */
export function isoTimeOrNull(wallMs: number | undefined): string | null {
  return wallMs === undefined ? null : new Date(wallMs).toISOString();
}
