import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile, UserError } from '@intertie/common';
import type { Listings } from '@intertie/core';
import type { Logger } from 'pino';
import type { BatchSystem } from './batch-system.ts';

/** Asks a batch system for its listings, and keeps the reason while it does not answer. */
export class Lister {
  latest: Listings = { own: [], queue: [], nodes: [] };
  problem: string | undefined;

  private constructor(
    private readonly system: BatchSystem,
    private readonly log: Logger,
  ) {}

  /** While the batch system is down, the nodes of the last start stand in, so that jobs are still accepted. */
  static async open(system: BatchSystem, siteDir: string, log: Logger): Promise<Lister> {
    const lister = new Lister(system, log);
    const path = join(siteDir, `${system.section}-nodes.json`);
    if (await lister.list()) await replaceFile(path, JSON.stringify(lister.latest.nodes));
    else
      lister.latest.nodes = await readFile(path, 'utf8')
        .then(JSON.parse)
        .catch(() => Promise.reject(new UserError(lister.problem)));
    return lister;
  }

  async list(): Promise<Listings | undefined> {
    const { name, cure } = this.system;
    try {
      this.latest = await this.system.list();
      if (this.problem) this.log.info(`${name} answers again`);
      this.problem = undefined;
      return this.latest;
    } catch (error) {
      const { message } = error as Error;
      if (!this.problem) this.log.warn({ error: message }, `${name} does not answer`);
      this.problem = `${name} does not answer (${message}). ${cure}`;
      return undefined;
    }
  }
}
