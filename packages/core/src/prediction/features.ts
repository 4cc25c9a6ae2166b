import type { Work } from '@intertie/protocol';
import { sha256 } from '@noble/hashes/sha2.js';
import { utf8ToBytes } from '@noble/hashes/utils.js';

/** What is known of a task before it runs, and may say how long it will take. */
export interface Features {
  /** Equal for the same command on the same shared inputs, at any site. Only this is ever gossiped. */
  workload: number;
  /** Equal for one user's runs of one program. */
  habit: number;
  timeLimitMs: number | undefined;
}

function digest32(parts: unknown[]): number {
  const digest = sha256(utf8ToBytes(JSON.stringify(parts)));
  return new DataView(digest.buffer, digest.byteOffset).getUint32(0);
}

export function featuresOf({ owner, command, env, inputs, needs, timeLimitMs }: Work): Features {
  return {
    workload: digest32([command, env, inputs?.manifest.hash, needs.cpus]),
    habit: digest32([owner, command[0], timeLimitMs]),
    timeLimitMs,
  };
}
