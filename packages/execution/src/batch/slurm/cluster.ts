import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile, UserError } from '@intertie/common';
import type { BackendOptions } from '../../backend/site-backend.ts';
import { type Listings, SlurmCommands } from './commands.ts';
import type { SlurmSections } from './config.ts';

/** When a job of ours has ended, the next listing comes this many times sooner. */
const HURRY_FACTOR = 5;
const IDS_PER_CANCEL = 1_000;
const CURE =
  "Check that sinfo works for the daemon's account, or set slurm.bin and slurm.conf in intertie.toml.";

/** What Slurm last said. It is asked three questions a round, however many jobs there are. */
export class Cluster {
  readonly commands: SlurmCommands;
  listings: Listings = { own: [], queue: [], nodes: [] };
  /** Set while Slurm does not answer. */
  problem: string | undefined;
  /** Job ids, with the signal for those that are to end by themselves. */
  readonly #toCancel = new Map<string, string | undefined>();
  #timer: NodeJS.Timeout | undefined;
  #listedAtMs = 0;
  #hurried = false;
  #onListed: (() => void) | undefined;

  private constructor(private readonly site: BackendOptions<SlurmSections>) {
    this.commands = new SlurmCommands(site.config.slurm);
  }

  /** While the controller is down, the nodes of the last start stand in, so that jobs are still accepted. */
  static async open(site: BackendOptions<SlurmSections>): Promise<Cluster> {
    const cluster = new Cluster(site);
    const path = join(site.siteDir, 'slurm-nodes.json');
    await cluster.#list();
    if (cluster.problem === undefined) await replaceFile(path, JSON.stringify(cluster.listings.nodes));
    else {
      cluster.listings.nodes = await readFile(path, 'utf8')
        .then(JSON.parse)
        .catch(() => Promise.reject(new UserError(cluster.problem)));
    }
    return cluster;
  }

  get isAnswering(): boolean {
    return this.problem === undefined && this.#onListed !== undefined;
  }

  /** `onListed` is called after each round, answered or not. */
  watch(onListed: () => void): void {
    this.#onListed = onListed;
    this.#planListing();
  }

  hurry(): void {
    if (this.#hurried) return;
    this.#hurried = true;
    if (this.#timer) this.#planListing();
  }

  /** Jobs that are cancelled at about the same time share one scancel. */
  cancel(id: string, signal?: string): void {
    if (this.#toCancel.size === 0) setImmediate(() => void this.#cancelAll());
    this.#toCancel.set(id, signal);
  }

  close(): void {
    this.#onListed = undefined;
    clearTimeout(this.#timer);
  }

  #planListing(): void {
    clearTimeout(this.#timer);
    if (!this.#onListed) return;
    const dueMs = this.#listedAtMs + this.site.config.slurm.poll / (this.#hurried ? HURRY_FACTOR : 1);
    // Newer Nodes warn of a negative delay on stderr, in the midst of the JSON log.
    const delayMs = Math.max(0, dueMs - performance.now());
    this.#timer = setTimeout(async () => {
      this.#timer = undefined;
      this.#hurried = false;
      await this.#list();
      try {
        this.#onListed?.();
      } catch (error) {
        this.site.log.error({ error: (error as Error).message }, "Slurm's listing could not be acted on");
      }
      this.#planListing();
    }, delayMs);
  }

  async #list(): Promise<void> {
    const { log } = this.site;
    try {
      this.listings = await this.commands.list();
      if (this.problem) log.info('Slurm answers again');
      this.problem = undefined;
    } catch (error) {
      const { message } = error as Error;
      if (!this.problem) log.warn({ error: message }, 'Slurm does not answer');
      this.problem = `Slurm does not answer (${message.replace('it ended with ENOENT', 'it is not on the PATH')}). ${CURE}`;
    }
    this.#listedAtMs = performance.now();
  }

  async #cancelAll(): Promise<void> {
    while (this.#toCancel.size > 0) {
      const [signal] = this.#toCancel.values();
      const ids = [...this.#toCancel.keys()]
        .filter((id) => this.#toCancel.get(id) === signal)
        .slice(0, IDS_PER_CANCEL);
      if (this.isAnswering) await this.commands.cancel(ids, signal);
      for (const id of ids) this.#toCancel.delete(id);
    }
    this.hurry();
  }
}
