import { contentHashOf, type Work } from '@intertie/protocol';

/** What is known of a task before it runs, and may say how long it will take. */
export interface Features {
  /** Equal for the same command on the same shared inputs, at any site. Only this is ever gossiped. */
  workload: number;
  /** Absent for a guest, whose owner is no user of ours. */
  user: number | undefined;
  program: number;
  /** Its arguments, variables and shared inputs. */
  details: number;
  cpus: number;
  /** Zero for none. */
  limitMs: number;
}

const FNV = { offset: 0x811c9dc5, prime: 0x01000193 };

/** FNV-1a over the UTF-16 of the words, each ended by a zero. A collision only blurs an estimate, so it need not be strong. */
function digest32(words: readonly string[]): number {
  let hash = FNV.offset;
  for (const word of words) {
    for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), FNV.prime);
    hash = Math.imul(hash, FNV.prime);
  }
  // Thirty bits are a small integer to V8, which costs no allocation.
  return hash >>> 2;
}

export function featuresOf(
  { owner, command, env, inputs, needs, timeLimitMs = 0 }: Work,
  isGuest = false,
): Features {
  const program = digest32(command.slice(0, 1));
  const details = digest32([...command.slice(1), ...env, inputs ? contentHashOf(inputs) : '']);
  return {
    workload: digest32([`${program} ${details} ${needs.cpus}`]),
    user: isGuest ? undefined : digest32([owner]),
    program,
    details,
    cpus: needs.cpus,
    limitMs: timeLimitMs,
  };
}
