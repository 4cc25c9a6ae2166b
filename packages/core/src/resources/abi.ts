// A node's instruction set level or C library may be unknown. Such a node neither has what is wanted nor lacks it.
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

/** The level and the C library that both nodes are known to have at least. */
export function commonAbi(one: Abi, other: Abi): Abi {
  const older = (a?: string, b?: string): string | undefined => {
    if (!a || !b) return undefined;
    return isAtLeast(a, b) ? b : isAtLeast(b, a) ? a : undefined;
  };
  return { cpuLevel: older(one.cpuLevel, other.cpuLevel), libc: older(one.libc, other.libc) };
}

/** The higher of two needs, part by part. Where they cannot be compared, as with glibc and musl, `later` counts. */
export function combinedAbi(earlier: Abi, later: Abi): Abi {
  const newer = (a?: string, b?: string): string | undefined => (!b || (a && isAtLeast(a, b)) ? a : b);
  return { cpuLevel: newer(earlier.cpuLevel, later.cpuLevel), libc: newer(earlier.libc, later.libc) };
}
