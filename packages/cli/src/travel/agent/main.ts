// The user's agent, as a process: `node agent.js CLUSTER`. `ensureAgent` starts it.

import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { closeInheritedFiles } from '@intertie/common';
import { STOP_SIGNALS } from '../../process/interruption.ts';
import { TravelState } from '../state/travel-state.ts';
import { AgentLease, LEASE_SILENCE_MS } from './agent-lease.ts';
import { agentLog } from './agent-log.ts';
import { AgentLoop } from './agent-loop.ts';
import { standbyPath } from './ensure-agent.ts';

const STANDBY_POLL_MS = 500;

/** False if another agent is alive, and has had ample time to see the submission for which this one was started. */
async function waitForLease(state: TravelState, lease: AgentLease): Promise<boolean> {
  const isWorthWaiting = (): boolean =>
    performance.now() < 2 * LEASE_SILENCE_MS && lease.localHolder() === undefined;
  while (!lease.tryTake(performance.now())) {
    if (!isWorthWaiting()) {
      rmSync(standbyPath(state), { force: true });
      return lease.tryTake(performance.now());
    }
    await sleep(STANDBY_POLL_MS);
  }
  rmSync(standbyPath(state), { force: true });
  return true;
}

// V8 would let the heap grow to several times what a large snapshot needs.
setFlagsFromString('--heap-growing-percent=20');
closeInheritedFiles();
process.umask(0o077);
const state = new TravelState(process.argv[2] ?? '');
const [lease, log] = [new AgentLease(state), agentLog(state)];
if (await waitForLease(state, lease)) {
  log(`The agent has started, as process ${process.pid} of ${hostname()}.`);
  process.on('exit', () => lease.release());
  process.on('uncaughtExceptionMonitor', (error) => log(`The agent has failed: ${error.stack}`));
  for (const signal of STOP_SIGNALS) process.on(signal, () => process.exit());
  log(await new AgentLoop(state, lease, log).run());
}
process.exit();
