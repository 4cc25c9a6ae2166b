import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { SITE_FILES, UserError } from '@intertie/common';
import type { DesktopRules } from '@intertie/core';
import { claimSpool, hardwareOf, PoolWorker, sandboxProblem } from '@intertie/execution';
import type { NodeClass } from '@intertie/protocol';
import { Level } from 'level';
import type { Logger } from 'pino';
import { createKey } from '../config/secrets.ts';
import { FileClient } from '../network/file-client.ts';
import { createNode, stopNode } from '../network/node.ts';
import { TrafficCounters } from '../network/traffic.ts';
import { openLog, untilSignalled } from '../util/service.ts';
import { enrol } from './enrolment.ts';
import { keepConnected } from './gateway-link.ts';

const DEFAULT_CACHE_BYTES = 20 * 2 ** 30;

interface WorkerOptions extends DesktopRules, Partial<Pick<NodeClass, 'cpus' | 'memoryBytes' | 'gpus'>> {
  dir: string;
  token?: string;
  name?: string;
  cacheBytes?: number;
  sandboxed: boolean;
  runnerPath: string;
}

interface RunningWorker {
  /** This promise rejects if the gateway refuses the worker. */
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
  const { token, sandboxed, runnerPath, cacheBytes = DEFAULT_CACHE_BYTES } = options;
  const dir = resolve(options.dir);
  if (existsSync(join(dir, SITE_FILES.config)))
    throw new UserError(`${dir} is a site's directory. Give the worker one of its own with --dir.`);
  const problem = sandboxed && (await sandboxProblem());
  if (problem)
    throw new UserError(
      `Tasks could not be confined, since ${problem}. Install it (apt install bubblewrap).`,
    );
  await claimSpool(dir, 'a worker', 'Give the worker a directory of its own with --dir.');
  // Node has no file locks, so this uses LevelDB's, which is released however the process ends.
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
  const fileSource = new FileClient(node, new TrafficCounters());
  const setup = { dir, gateway: enrolment.gateway, sandboxed, cacheBytes, runnerPath, fileSource, log };
  const worker = new PoolWorker({ ...setup, hardware: hardwareOf(options) }, options);
  const stopping = new AbortController();
  return {
    done: keepConnected(worker, node, enrolment, log, stopping.signal),
    stop: () => {
      stopping.abort();
      return worker.stop().then(release);
    },
  };
}

/** This machine's host name, without the characters that a worker's name may not hold. */
function defaultName(): string {
  const [host = ''] = hostname().split('.');
  return host.replace(/^[\W_]+|[^\w+-]/g, '').slice(0, 63) || 'worker';
}
