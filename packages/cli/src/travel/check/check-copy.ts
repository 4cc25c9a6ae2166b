import { type CopyVerdict, type FinishedCopy, judgeCopy, type TravelRules } from '@intertie/core';
import { DiskRules } from '../allow/disk-rules.ts';
import { withWhatToAllow } from '../allow/refusals.ts';
import { type BusyPeriods, DiskFiles } from './disk-files.ts';

/** Compares what a copy touched with the real files, and says whether its result may be delivered. */
export function checkCopy(
  copy: FinishedCopy & { rules: TravelRules; busyPeriods: BusyPeriods },
): CopyVerdict {
  try {
    const verdict = judgeCopy(copy, new DiskRules(copy.rules), new DiskFiles(copy.busyPeriods));
    return verdict.kind === 'dropped' ? { ...verdict, reason: withWhatToAllow(verdict.reason) } : verdict;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    const lessons = { used: [], missed: [], compiles: false };
    return { kind: 'dropped', reason: { kind: 'check-failed', subject: code }, mayRetry: false, lessons };
  }
}
