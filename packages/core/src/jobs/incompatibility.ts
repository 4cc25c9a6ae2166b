// A program that was built for a newer machine fails through no fault of its user's, or of the site's.
import { type Abi, nextCpuLevel, type Outcome } from '@intertie/protocol';
import { CAUSE_FACTS } from './causes.ts';

/** SIGILL is signal 4. A shell whose last command died of it exits with the same code. */
export const ILLEGAL_INSTRUCTION_EXIT_CODE = 132;

/** Whether the task met an instruction that its CPU lacks, or a C library that is too old. */
export function isIncompatibility({ cause, exitCode, missingLibc }: Outcome): boolean {
  const isSuspect = exitCode === ILLEGAL_INSTRUCTION_EXIT_CODE || missingLibc !== undefined;
  return isSuspect && CAUSE_FACTS[cause].blame === 'task-or-site';
}

/** The least that the task needs, given that it failed in this way on a node of this level. */
export function abiShownBy({ missingLibc }: Outcome, cpuLevel: string | undefined): Abi {
  return missingLibc ? { libc: missingLibc } : { cpuLevel: cpuLevel && nextCpuLevel(cpuLevel) };
}
