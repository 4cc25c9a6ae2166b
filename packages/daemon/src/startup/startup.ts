import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile } from '@intertie/common';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';

export interface DaemonOptions {
  siteDir: string;
  /** A reload changes this object in place. */
  config: Config;
  /** The path of the built runner script. */
  runnerPath: string;
  log: Logger;
  /** Aborts a start that is waiting for disk space. */
  signal?: AbortSignal;
  /** This is called when the store fails for any reason but a full disk. The daemon must then be restarted. */
  onHalted(error: Error): void;
}

export interface Startup extends Required<DaemonOptions> {
  /** Registers a step of the shutdown. The steps run in reverse order. */
  onStop(step: () => unknown): void;
}

/** Writes a file by which commands find the running daemon, and removes it when the daemon stops. */
export async function writeWhileRunning(
  { siteDir, onStop }: Startup,
  name: string,
  value: string | number,
): Promise<void> {
  await replaceFile(join(siteDir, name), `${value}\n`);
  onStop(() => rm(join(siteDir, name), { force: true }));
}
