import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { attempt } from 'es-toolkit';
import type { TravelState } from '../state/travel-state.ts';
import { AgentLease } from './agent-lease.ts';
import { isAliveHere, nameOfProcess } from './process-name.ts';

/** The build puts the agent's bundle beside those of the command. */
const AGENT_PATH = fileURLToPath(new URL('agent.js', import.meta.url));
/** An agent that allocates little between collections stays small. */
const NODE_FLAGS = ['--max-semi-space-size=2'];
/** It makes the agent look for new submissions and rules at once. A process that does not listen yet ignores it. */
export const WAKE_SIGNAL = 'SIGURG';

/**
 * Starts an agent, unless this machine has one that serves the cluster or waits for its turn. Call it after the
 * submission is recorded. It neither waits nor throws, since without an agent the job simply runs at home.
 */
export function ensureAgent(state: TravelState): void {
  attempt(() => {
    const holder = new AgentLease(state).localHolder();
    if (holder !== undefined && process.kill(holder, WAKE_SIGNAL)) return;
    if (isAliveHere(attempt(() => readFileSync(standbyPath(state), 'utf8'))[1] ?? '')) return;
    const env = { ...process.env, NODE_OPTIONS: undefined };
    const words = [...NODE_FLAGS, AGENT_PATH, state.cluster];
    const child = spawn(process.execPath, words, { cwd: '/', detached: true, stdio: 'ignore', env });
    child.on('error', () => undefined).unref();
    if (child.pid) writeFileSync(standbyPath(state), nameOfProcess(child.pid));
  });
}

/** Names this machine's agent while that has yet to get the lease, so that a loop of submissions starts only one. */
export function standbyPath(state: TravelState): string {
  return join(state.clusterDir, `standby-${encodeURIComponent(hostname())}`);
}
