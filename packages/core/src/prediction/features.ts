import type { Work } from '@intertie/protocol';

/** What is known of a task before it runs, and may say how long it will take. */
export interface Features {
  /** Equal for the same command on the same shared inputs, at any site. Only this is ever gossiped. */
  workload: number;
  /** Equal for one user's runs of one program. */
  habit: number;
  timeLimitMs: number | undefined;
}

/** FNV-1a over the UTF-16 of their JSON. A collision only blurs an estimate, so it need not be strong. */
function digest32(parts: unknown[]): number {
  const text = JSON.stringify(parts);
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

export function featuresOf({ owner, command, env, inputs, needs, timeLimitMs }: Work): Features {
  return {
    workload: digest32([command, env, inputs?.manifest.hash, needs.cpus]),
    habit: digest32([owner, command[0], timeLimitMs]),
    timeLimitMs,
  };
}
