import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { escapeControls } from '@intertie/common';
import { attempt } from 'es-toolkit';
import type { TravelState } from '../state/travel-state.ts';

const MAX_BYTES = 2 ** 20;

export type Log = (message: string) => void;

/** Writes agent.log, and keeps one older file. A full disk silences it and stops nothing. */
export function agentLog(state: TravelState): Log {
  const path = join(state.clusterDir, 'agent.log');
  return (message) =>
    attempt(() => {
      appendFileSync(path, `${new Date().toISOString()} ${escapeControls(message)}\n`);
      if (statSync(path).size > MAX_BYTES) renameSync(path, `${path}.old`);
    });
}
