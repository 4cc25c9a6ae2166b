// Instruction set levels and C libraries are each named by a family and a version: "x86-64-v3", "glibc-2.36".
import { compareVersions } from './versions.ts';

/** The levels that this version can detect. Others, of any architecture, are compared by the same rule. */
export const CPU_LEVELS = ['x86-64-v1', 'x86-64-v2', 'x86-64-v3', 'x86-64-v4'];

function split(name: string): { family: string; version: string } {
  const [, family = name, version = ''] = /^(.+)-v?(\d[\d.]*)$/.exec(name) ?? [];
  return { family, version };
}

/** Whether a level or a library is of the wanted family, and at least as new. "musl" is met by every musl. */
export function isAtLeast(actual: string, wanted: string): boolean {
  const [has, needs] = [split(actual), split(wanted)];
  return has.family === needs.family && compareVersions(has.version, needs.version) >= 0;
}

/** The name that follows this one, as "x86-64-v3" does "x86-64-v2", whether or not any CPU has it. */
export function nextCpuLevel(level: string): string {
  return level.replace(/\d+$/, (last) => String(Number(last) + 1));
}
