import { constants } from 'node:os';
import { bareOutcome, ILLEGAL_INSTRUCTION_EXIT_CODE, type Launch } from '@intertie/core';
import type { Outcome } from '@intertie/protocol';
import type { AttemptDir } from '../spool/attempt-dir.ts';
import { backgroundOutcome, readBackgroundReport } from './background-report.ts';

/** A shell reports a death by signal N as this plus N. */
const SIGNAL_BASE = 128;
const SETUP_DETAIL_CHARS = 300;
const ILLEGAL_INSTRUCTION =
  'SIGILL, an illegal instruction. The program has a bug, or was built for a newer CPU and needs a lower -march';

/** How the command ended, from the records in its directory. Its outputs are checked later, by `collectResults`. */
export function endingOf({ outputs }: Pick<Launch, 'outputs'>, dir: AttemptDir): Outcome {
  const [claim, exit, stopped] = [dir.claim(), dir.exit(), dir.stopped()];
  // A stop that was recorded on another machine has no time.
  const endMs = stopped?.uptimeMs || exit?.uptimeMs;
  const runtimeMs = claim && endMs !== undefined ? Math.max(0, endMs - claim.uptimeMs) : 0;
  const isLateStop = stopped?.cause === 'time-limit' && hadSucceededAtStop(dir);
  if (stopped && !isLateStop) return { ...bareOutcome(stopped.cause, stopped.detail), runtimeMs };
  if (!claim) return bareOutcome('setup-failed', 'its process could not be started');
  if (!exit) return bareOutcome('vanished');
  if (!dir.isReady())
    return bareOutcome('setup-failed', dir.read('stderr').trim().slice(-SETUP_DETAIL_CHARS));
  const report = exit.code === 0 ? readBackgroundReport(dir) : undefined;
  return {
    ...outcomeOfExitCode(exit.code),
    ...(report && backgroundOutcome(report, outputs)),
    exitCode: exit.code,
    runtimeMs,
  };
}

/** Whether the command had succeeded, and left only idle servers, when SIGTERM came. Such a task met its limit. */
export function hadSucceededAtStop(dir: AttemptDir): boolean {
  return dir.exit()?.code === 0 && readBackgroundReport(dir)?.wasInterrupted === true;
}

function outcomeOfExitCode(code: number): Outcome {
  if (code === 0) return bareOutcome('completed');
  if (code === 126) return bareOutcome('not-executable');
  if (code === 127) return bareOutcome('command-not-found');
  if (code === ILLEGAL_INSTRUCTION_EXIT_CODE) return bareOutcome('signal', ILLEGAL_INSTRUCTION);
  const signal = Object.entries(constants.signals).find(([, number]) => number === code - SIGNAL_BASE)?.[0];
  return signal ? bareOutcome('signal', signal) : bareOutcome('exit-code');
}
