import { existsSync } from 'node:fs';
import { availableParallelism, hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { machineMemoryBytes, SITE_FILES, THIS_PLATFORM, UserError } from '@intertie/common';
import type { DesktopRules } from '@intertie/core';
import { claimSpool, sandboxProblem } from '@intertie/execution';
import { Level } from 'level';
import type { Logger } from 'pino';
import { createKey } from '../config/secrets.ts';
import { createNode, stopNode } from '../network/node.ts';
import { openLog, untilSignalled } from '../service.ts';
import { enrol } from './enrolment.ts';
import { Worker } from './worker.ts';

const GiB = 2 ** 30;
/** Of the machine's memory, what tasks may claim by default. The rest is its owner's. */
const MEMORY_SHARE = 0.5;
const CACHE_BYTES = 20 * GiB;

export interface WorkerOptions extends DesktopRules {
  dir: string;
  token?: string;
  name?: string;
  cpus?: number;
  memoryBytes?: number;
  gpus?: number;
  cacheBytes?: number;
  sandboxed: boolean;
  /** The built runner script. */
  runnerPath: string;
}

export interface RunningWorker {
  /** Rejects if the gateway refuses it. */
  done: Promise<void>;
  stop(): Promise<void>;
}

/** Runs a worker until SIGTERM or SIGINT. Its tasks end with it, and are placed again. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const signalled = untilSignalled();
  const worker = await startWorker(options, openLog('info', { worker: options.name ?? hostname() }));
  await Promise.race([signalled, worker.done]).finally(worker.stop);
}

export async function startWorker(options: WorkerOptions, log: Logger): Promise<RunningWorker> {
  const { token, sandboxed, runnerPath, cacheBytes = CACHE_BYTES } = options;
  const dir = resolve(options.dir);
  if (existsSync(join(dir, SITE_FILES.config)))
    throw new UserError(`${dir} is a site's directory. Give the worker one of its own with --dir.`);
  const problem = sandboxed && (await sandboxProblem());
  if (problem)
    throw new UserError(
      `Tasks could not be confined, since ${problem}. Install it (apt install bubblewrap).`,
    );
  await claimSpool(dir, 'a worker', 'Give the worker a directory of its own with --dir.');
  // Node has no file locks, and this one goes with the process however that ends.
  const lock = new Level(join(dir, 'lock'));
  await lock.open().catch(() => {
    throw new UserError(`Another worker is running in ${dir}. Stop it, or give this one another --dir.`);
  });

  const node = await createNode(await createKey(dir), { listen: [], announce: [] });
  const release = async (): Promise<void> => {
    await stopNode(node);
    await lock.close();
  };
  await node.start();
  const name = options.name ?? defaultName();
  const enrolment = await enrol(node, dir, name, token).catch(async (error) => {
    await release();
    throw error;
  });
  const { cpus = availableParallelism(), gpus = 0 } = options;
  // In whole GiB, so that machines that are alike but for a few pages make one class.
  const { memoryBytes = GiB * Math.max(1, Math.round((MEMORY_SHARE * machineMemoryBytes()) / GiB)) } =
    options;
  const hardware = { nodes: 1, cpus, memoryBytes, gpus, platform: THIS_PLATFORM };
  const worker = new Worker(
    { dir, node, hardware, sandboxed, cacheBytes, runnerPath, log },
    enrolment,
    options,
  );
  return { done: worker.run(), stop: () => worker.stop().then(release) };
}

/** This machine's own, cut down to what a name may hold. */
function defaultName(): string {
  const [host = ''] = hostname().split('.');
  return host.replace(/^[\W_]+|[^\w+-]/g, '').slice(0, 63) || 'worker';
}
