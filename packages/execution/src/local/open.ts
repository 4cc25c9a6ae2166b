import { THIS_PLATFORM, thisMachinesAbi } from '@intertie/common';
import { type BackendUpdate, type FreeSpaceProbe, SpoolGuard } from '@intertie/core';
import { hasRoom } from '@intertie/files';
import { fairShareBackend } from '../backend/fair-share-backend.ts';
import { openAttempts } from '../backend/open-attempts.ts';
import type { BackendOptions, SiteBackend } from '../backend/site-backend.ts';
import { RUNTIMES } from '../runtime/runtimes.ts';
import { SystemMonitor } from '../system/system-monitor.ts';
import type { ProcessSections } from './config.ts';
import { ProcessExecutor } from './process-executor.ts';

const NO_SANDBOX =
  'with no sandbox this site takes no guests, and runs only the tasks of the holder of admin.token, unconfined. Install bubblewrap';
/** The probe writes more than a failed task frees, so that removing that task does not make the disk look usable. */
const PROBE_BYTES = 2 ** 20;

export async function openProcessBackend(options: BackendOptions<ProcessSections>): Promise<SiteBackend> {
  const { config, blobStores, administrator, runnerPath, log } = options;
  const { cpus, gpus, memory: memoryBytes } = config.resources;
  const problem = await RUNTIMES[config.backend.isolation].problem();
  if (problem) log.warn({ problem }, NO_SANDBOX);
  // With no sandbox a task can read the site's key and tokens, so only the user who has them already may run any.
  const fallback = problem ? ({ isolation: 'none', soleUser: administrator } as const) : undefined;
  const attempts = await openAttempts(options, 'runner', fallback);
  const traces = await attempts.canTrace();
  const machine = { gpus, memoryBytes, processes: config.limits.task_processes };
  const executor = new ProcessExecutor(attempts, { machine, runnerPath }, log);
  const node = { id: 'here', cpus, gpus, memoryBytes, platform: THIS_PLATFORM, ...thisMachinesAbi() };
  const guard = new SpoolGuard(executor, node, freeSpaceProbe(blobStores.incomingDir, attempts.closed));
  const system = new SystemMonitor((identity) => guard.update(identity));
  const onUpdate = (update: BackendUpdate): void => {
    for (const change of update.changes) if (change.kind === 'ended') system.onEnded(change.outcome);
    options.onUpdate(update);
  };
  return {
    backend: fairShareBackend({ ...options, onUpdate }, [node], guard),
    sandboxed: attempts.runtime.isolates,
    lacksTracer: !traces,
    soleUser: fallback?.soleUser,
    problem: () => (guard.isFull ? 'Its spool is full. Free some space, and its tasks go on.' : undefined),
    readLog: (key, stream, offset) => attempts.readLog(key, stream, offset),
    close: () => {
      system.close();
      executor.close();
    },
  };
}

/** Tests for room by writing a file in `dir`. The probe gives no answer once `closed` is aborted. */
function freeSpaceProbe(dir: string, closed: AbortSignal): FreeSpaceProbe {
  return (afterMs, answer) => {
    const probe = async (): Promise<void> => {
      const found = !closed.aborted && (await hasRoom(dir, PROBE_BYTES));
      if (!closed.aborted) answer(found);
    };
    setTimeout(probe, afterMs).unref();
  };
}
