import type { AcceptedCopy } from '../check/verdict.ts';

/**
 * Gives the time that a file gets at home. It is as if the copy had ended at `nowUs` by home's clock, so its files keep
 * their order and are newer than its inputs. A time from outside its run is one that the script chose, as `tar` and
 * `cp -p` do, and stays. So does an input's own time, which a host whose clock is behind may pass through.
 */
export function homeClock(copy: AcceptedCopy, nowUs: number): (mtimeUs: number) => number {
  const inputTimes = new Set(
    copy.preconditions.flatMap((each) => (each.kind === 'unchanged' ? mtimeUsOf(each.version) : [])),
  );
  return (mtimeUs) =>
    isDuringRun(copy, mtimeUs) && !inputTimes.has(mtimeUs) ? nowUs - (copy.endedUs - mtimeUs) : mtimeUs;
}

export function isDuringRun({ startedUs, endedUs }: AcceptedCopy, mtimeUs: number): boolean {
  return mtimeUs >= startedUs && mtimeUs <= endedUs;
}

/** A version is "INODE BYTES MTIME_NS CTIME_NS". */
function mtimeUsOf(version: string): number {
  return Number(version.split(' ')[2]?.slice(0, -3));
}
