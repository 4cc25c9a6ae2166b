import { THIS_PLATFORM } from '@intertie/common';
import { SpoolGuard } from '@intertie/core';
import { Workspace } from '../attempt/attempts.ts';
import { fairBackend } from '../backend/fair-backend.ts';
import type { BackendOptions, SiteBackend } from '../backend/site-backend.ts';
import { Sandbox, sandboxProblem } from '../runtime/bubblewrap.ts';
import type { ProcessSections } from './config.ts';
import { ProcessExecutor } from './process-executor.ts';
import { roomProbe } from './room-probe.ts';
import { SANDBOXED } from './runner/messages.ts';
import { RunnerClient } from './runner-client.ts';

export async function openProcessBackend(options: BackendOptions<ProcessSections>): Promise<SiteBackend> {
  const { spoolDir, config, runnerPath, log } = options;
  const { cpus, gpus, memory: memoryBytes } = config.resources;
  const { task_disk: diskBytes, task_processes: processes } = config.limits;
  const sandbox = await openSandbox(options);
  // With no sandbox a task can read the site's key and tokens, so only the user who has them already may run any.
  const soleUser = sandbox || config.backend.isolation === 'none' ? undefined : options.administrator;
  const rules = { tags: config.tags, diskBytes, soleUser };
  const workspace = await Workspace.open(options, spoolDir, rules, sandbox);
  const runner = new RunnerClient(runnerPath, log, sandbox ? [SANDBOXED] : []);
  const executor = new ProcessExecutor({ gpus, memoryBytes, diskBytes, processes }, workspace, runner);
  const node = { id: 'here', cpus, gpus, memoryBytes, platform: THIS_PLATFORM };
  const closing = new AbortController();
  const guard = new SpoolGuard(executor, node, roomProbe(options.blobStores.incomingDir, closing.signal));
  return {
    backend: fairBackend(options, [node], guard),
    sandboxed: sandbox !== undefined,
    soleUser,
    problem: () => (guard.isFull ? 'Its spool is full. Free some space, and its tasks go on.' : undefined),
    readLog: (key, stream, offset) => workspace.readLog(key, stream, offset),
    close: () => {
      closing.abort();
      executor.close();
    },
  };
}

async function openSandbox({ siteDir, spoolDir, config, log }: BackendOptions): Promise<Sandbox | undefined> {
  if (config.backend.isolation === 'none') return undefined;
  const problem = await sandboxProblem();
  if (problem === undefined) return Sandbox.create(spoolDir, [siteDir], config.backend.network);
  log.warn(
    { problem },
    'with no sandbox this site takes no guests, and runs only the tasks of the holder of admin.token, unconfined. Install bubblewrap',
  );
  return undefined;
}
