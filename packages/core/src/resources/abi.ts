// A node's instruction set level and C library may each be unknown, so it can neither have nor lack what is wanted.
import { type Abi, isAtLeast } from '@intertie/protocol';

const PARTS = ['cpuLevel', 'libc'] as const;

/** The first part of `wanted` of which the node is known to have less. */
export function partLacked(node: Abi | undefined, wanted: Abi | undefined): keyof Abi | undefined {
  if (!node || !wanted) return undefined;
  return PARTS.find((part) => node[part] && wanted[part] && !isAtLeast(node[part], wanted[part]));
}

export function isKnownToHave(node: Abi | undefined, wanted: Abi): boolean {
  return PARTS.every((part) => !wanted[part] || (node?.[part] && isAtLeast(node[part], wanted[part])));
}

/** What both are known to have. */
export function commonAbi(one: Abi, other: Abi): Abi {
  const older = (a?: string, b?: string): string | undefined => {
    if (!a || !b) return undefined;
    return isAtLeast(a, b) ? b : isAtLeast(b, a) ? a : undefined;
  };
  return { cpuLevel: older(one.cpuLevel, other.cpuLevel), libc: older(one.libc, other.libc) };
}

/** What a task needs that needs both. Where the two cannot be compared, the later one counts. */
export function combinedAbi(earlier: Abi, later: Abi): Abi {
  const newer = (a?: string, b?: string): string | undefined => (!b || (a && isAtLeast(a, b)) ? a : b);
  return { cpuLevel: newer(earlier.cpuLevel, later.cpuLevel), libc: newer(earlier.libc, later.libc) };
}
