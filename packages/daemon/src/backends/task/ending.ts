import { constants } from 'node:os';
import { bareOutcome } from '@intertie/core';
import type { Outcome } from '@intertie/protocol';
import type { AttemptDir } from './attempt-dir.ts';

/** A shell reports a death by signal N as this plus N. */
const SIGNAL_BASE = 128;
const SETUP_DETAIL_CHARS = 300;

/** How the command ended, from the records in its directory. Its outputs are judged later. */
export function endingOf(dir: AttemptDir): Outcome {
  const [claim, exit, stopped] = [dir.claim(), dir.exit(), dir.stopped()];
  const endMs = (stopped ?? exit)?.uptimeMs;
  const runtimeMs = claim && endMs !== undefined ? Math.max(0, endMs - claim.uptimeMs) : 0;
  if (stopped) return { ...bareOutcome(stopped.cause, stopped.detail), runtimeMs };
  if (!claim) return bareOutcome('setup-failed', 'its process could not be started');
  if (!exit) return bareOutcome('vanished');
  if (dir.read('ready') === '')
    return bareOutcome('setup-failed', dir.read('stderr').trim().slice(-SETUP_DETAIL_CHARS));
  return { ...meaningOf(exit.code), exitCode: exit.code, runtimeMs };
}

function meaningOf(code: number): Outcome {
  if (code === 0) return bareOutcome('completed');
  if (code === 126) return bareOutcome('not-executable');
  if (code === 127) return bareOutcome('command-not-found');
  const signal = Object.entries(constants.signals).find(([, number]) => number === code - SIGNAL_BASE)?.[0];
  return signal ? bareOutcome('signal', signal) : bareOutcome('exit-code');
}
