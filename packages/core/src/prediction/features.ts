import { contentHashOf, type Work } from '@intertie/protocol';

/** What is known of a task before it runs, and may say how long it will take. */
export interface Features {
  /** A hash of the command and shared inputs, which is the same at every site. No other feature is gossiped. */
  workload: number;
  /** Absent for a guest, whose owner is not one of our users. */
  user: number | undefined;
  program: number;
  /** A hash of the arguments, environment variables and shared inputs. */
  details: number;
  cpus: number;
  /** The time limit, or zero if there is none. */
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
  // V8 stores a thirty-bit integer without an allocation.
  return hash >>> 2;
}

export function featuresOf(
  { owner, command, env, inputs, needs, traced, timeLimitMs = 0 }: Work,
  isGuest = false,
): Features {
  // Every copy has the same start script for its command, so only its key tells one script from another.
  const scriptKey = traced?.scriptKey;
  const program = digest32(scriptKey ? [scriptKey] : command.slice(0, 1));
  const details = scriptKey
    ? program
    : digest32([...command.slice(1), ...env, inputs ? contentHashOf(inputs) : '']);
  return {
    workload: digest32([`${program} ${details} ${needs.cpus}`]),
    user: isGuest ? undefined : digest32([owner]),
    program,
    details,
    cpus: needs.cpus,
    limitMs: timeLimitMs,
  };
}
