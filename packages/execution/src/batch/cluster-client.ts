import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile, UserError } from '@intertie/common';
import { type BatchCluster, type CancelRequest, type Listings, nodesIn, type Queue } from '@intertie/core';
import type { Abi } from '@intertie/protocol';
import { uniq } from 'es-toolkit';
import type { Logger } from 'pino';
import type { BatchSystem } from './batch-system.ts';
import { SIGNALS } from './job-scripts.ts';
import type { NodeAbis } from './node-abis.ts';
import type { SystemProbes } from './system-probes.ts';

/** Passes a result to one of the core's callbacks. An error with one job must not stop the daemon. */
export function callBack<T>(result: Promise<T>, done: (result: T) => void, log: Logger): void {
  result.then(done).catch(({ message }) => log.error({ error: message }, 'a step of the back end failed'));
}

/** Lists and cancels the jobs of a batch system, and says what is wrong if it can start none. */
export class ClusterClient implements BatchCluster {
  listings: Listings = { own: [], queue: [], nodes: [] };
  problem: string | undefined;

  constructor(
    private readonly system: BatchSystem,
    private readonly abis: NodeAbis,
    private readonly probes: SystemProbes,
    private readonly log: Logger,
  ) {}

  /** If the batch system is down, the nodes saved at an earlier start are used, so that jobs are still accepted. */
  async open(siteDir: string): Promise<void> {
    const path = join(siteDir, `${this.system.section}-nodes.json`);
    await Promise.all([this.abis.load(), this.probes.load()]);
    await this.#list();
    if (this.problem === undefined) return replaceFile(path, JSON.stringify(this.listings.nodes));
    this.listings.nodes = await readFile(path, 'utf8')
      .then(JSON.parse)
      .catch(() => Promise.reject(new UserError(this.problem)));
  }

  list(done: () => void): void {
    callBack(this.#list(), done, this.log);
  }

  cancel(ids: string[], request: CancelRequest, done: () => void): void {
    callBack(this.system.cancel(ids, SIGNALS[request]), done, this.log);
  }

  /** `nodeList` names several nodes if the task spanned them, and then says nothing about any one. */
  onNodeProbed(nodeList: string, abi: Abi, identity: string): void {
    const isOneNode = this.listings.nodes.some(({ name }) => name === nodeList);
    if (!isOneNode) return;
    this.probes.learn(nodeList, identity);
    if (this.abis.learn(nodeList, abi) || identity) this.#describeNodes();
  }

  setTimer(delayMs: number, action: () => void): () => void {
    const timer = setTimeout(action, delayMs);
    return () => clearTimeout(timer);
  }

  /** Describes the first partition that these queues rely on and that the batch system does not have. */
  unknownPartition(queues: Queue[]): string | undefined {
    const { nodes } = this.listings;
    const { name, section } = this.system;
    const wanted = uniq(queues.flatMap(({ partition }) => partition?.split(',')));
    const unknown = wanted.filter((partition) => nodesIn(nodes, [{ partition }]).length === 0);
    if (unknown.length === 0) return undefined;
    const missing = unknown[0] ? `partition called ${unknown[0]}` : 'default partition';
    return `${name} has no ${missing}. In intertie.toml, under [${section}], name one of: ${partitionsOf(nodes)}.`;
  }

  /** Describes the partitions of these queues, if none of them is up. */
  closedPartitions(queues: Queue[]): string | undefined {
    const nodes = nodesIn(this.listings.nodes, queues);
    if (nodes.length === 0 || nodes.some(({ partitionIsUp }) => partitionIsUp)) return undefined;
    return `${this.system.name}'s partition ${partitionsOf(nodes)} is not up, so tasks wait or go to partners. Ask its administrator.`;
  }

  #describeNodes(): void {
    this.listings.nodes = this.probes.systems.describe(
      this.listings.nodes.map((node) => this.abis.describe(node)),
    );
  }

  async #list(): Promise<void> {
    const { name, cure } = this.system;
    try {
      this.listings = await this.probes.around(() => this.system.list());
      this.#describeNodes();
      if (this.problem) this.log.info(`${name} answers again`);
      this.problem = undefined;
    } catch (error) {
      const { message } = error as Error;
      if (!this.problem) this.log.warn({ error: message }, `${name} does not answer`);
      this.problem = `${name} does not answer (${message}). ${cure}`;
    }
  }
}

function partitionsOf(nodes: Listings['nodes']): string {
  return uniq(nodes.map(({ partition }) => partition)).join(', ');
}
