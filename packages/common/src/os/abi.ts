import { spawnSync } from 'node:child_process';
import { type Abi, CPU_LEVELS } from '@intertie/protocol';

/** Shell that prints what `abiIn` reads. It is shell so that it also runs on nodes that have no Node.js. */
export const ABI_PROBE =
  '{ command -p grep -m1 ^flags /proc/cpuinfo; command -p getconf GNU_LIBC_VERSION || command -p ldd; } 2>&1';

/** What each of the x86-64 psABI's levels adds to the one before, by the names that Linux gives the features. */
const FLAGS_OF_LEVELS = [
  'lm sse2',
  'cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3',
  'abm avx avx2 bmi1 bmi2 f16c fma movbe xsave',
  'avx512bw avx512cd avx512dq avx512f avx512vl',
].map((flags) => flags.split(' '));

export function abiIn(probed: string): Abi {
  const flags = new Set(/^flags\s*:(.*)$/m.exec(probed)?.[1]?.split(' '));
  const isMet = (_: string, level: number): boolean =>
    FLAGS_OF_LEVELS.slice(0, level + 1).every((needed) => needed.every((flag) => flags.has(flag)));
  const [, kind, version] =
    /^(glibc|musl) (?:libc.*\nVersion )?(\d{1,4}(?:\.\d{1,4}){1,2})/m.exec(probed) ?? [];
  return { cpuLevel: CPU_LEVELS.findLast(isMet), libc: kind && `${kind}-${version}` };
}

export function thisMachinesAbi(): Abi {
  return abiIn(spawnSync('/bin/sh', ['-c', ABI_PROBE], { encoding: 'utf8' }).stdout ?? '');
}
