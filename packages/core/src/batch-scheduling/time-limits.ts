// How long a job may hold its nodes, beyond its task's own time limit.
import type { FileSet } from '@intertie/protocol';
import type { Launch } from '../backend/backend.ts';
import { totalBytes } from '../local-scheduling/guest-limits.ts';

/** A guest's job is a placeholder that waits this long for its commit, and longer for inputs at the rate below. */
const HOLD_MS = 45_000;
const SLOWEST_BYTES_PER_MS = 2_000;
/** A tree of small files is slow to fetch and build. By the size of its manifest, this is about 200 files a second. */
const SLOWEST_MANIFEST_BYTES_PER_MS = 20;
/** A job may have to copy its shared inputs before its task starts. */
const COPIED_BYTES_PER_MS = 50_000;
/** This margin lets our own timer end a task, on time and with its grace period, before the batch system does. */
const SLACK_MS = 5_000;
/** A batch system may round a limit up to whole minutes. */
const ROUNDING_MS = 60_000;

/** Trees that are built already add nothing, since a longer job is harder to backfill. */
export function holdMs({ guest, inputs }: Launch, unbuiltTrees: FileSet[]): number {
  if (!guest) return 0;
  const filesMs = totalBytes(unbuiltTrees.map(({ manifest }) => manifest)) / SLOWEST_MANIFEST_BYTES_PER_MS;
  return HOLD_MS + totalBytes([...inputs, ...unbuiltTrees]) / SLOWEST_BYTES_PER_MS + filesMs;
}

/** The most by which a guest's job outlasts its task's limit, unless its inputs are large. */
export function guestOverheadMs(graceMs: number): number {
  return HOLD_MS + SLACK_MS + graceMs + ROUNDING_MS;
}

/** The batch job's time limit. Padding must not push a job over the partition's `maxMs` if its task fits within it. */
export function paddedLimitMs(
  launch: Launch,
  heldMs: number,
  graceMs: number,
  maxMs: number,
): number | undefined {
  const { timeLimitMs, hasSharedInputs, inputs } = launch;
  if (!timeLimitMs) return undefined;
  const copyMs = Math.floor((hasSharedInputs ? (inputs[0]?.bytes ?? 0) : 0) / COPIED_BYTES_PER_MS);
  return Math.min(timeLimitMs + heldMs + copyMs + SLACK_MS + graceMs, Math.max(timeLimitMs, maxMs));
}
