import { type BackendUpdate, type Clock, ScheduledBackend } from '@intertie/core';
import type { Config } from '../../config/schema.ts';
import type { SiteBackend } from '../site-backend.ts';
import { ProcessExecutor, type Surroundings } from './process-executor.ts';
import { RunnerClient } from './runner-client.ts';
import { Sandbox, sandboxProblem } from './sandbox.ts';
import { Workspace } from './workspace.ts';

export interface ProcessBackendOptions extends Surroundings {
  siteDir: string;
  config: Config;
  /** The built runner script. */
  runnerPath: string;
  clock: Pick<Clock, 'now' | 'defer'>;
  onUpdate(update: BackendUpdate): void;
}

export async function openProcessBackend(options: ProcessBackendOptions): Promise<SiteBackend> {
  const { siteDir, config, runnerPath, clock, onUpdate, log } = options;
  const sandbox = await openSandbox(options);
  const workspace = await Workspace.open(siteDir, config.tags, sandbox);
  const executor = new ProcessExecutor(options, workspace, new RunnerClient(runnerPath, log));
  const { cpus, gpus, memory } = config.resources;
  const node = { nodes: 1, cpus, gpus, memoryBytes: memory, platform: `${process.platform}-${process.arch}` };
  return {
    backend: new ScheduledBackend(node, executor, clock, onUpdate),
    sandboxed: sandbox !== undefined,
    logPath: (key, stream) => workspace.dirOf(key).path(stream),
    close: () => executor.close(),
  };
}

async function openSandbox({ siteDir, config, log }: ProcessBackendOptions): Promise<Sandbox | undefined> {
  if (config.backend.isolation === 'none') {
    log.warn('isolation is "none": tasks, guests included, run with all the rights of this account');
    return undefined;
  }
  const problem = await sandboxProblem();
  if (problem === undefined) return Sandbox.create(siteDir, config.backend.network);
  log.warn(
    { problem },
    'with no sandbox this site takes no guests, and runs its own tasks unconfined. Install bubblewrap',
  );
  return undefined;
}
