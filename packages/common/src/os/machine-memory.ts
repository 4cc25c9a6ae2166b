import { totalmem } from 'node:os';

/** The machine's memory, or the limit of the container or systemd unit that this process runs in. */
export function machineMemoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}
