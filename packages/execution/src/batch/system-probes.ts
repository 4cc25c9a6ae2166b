import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { quoted, replaceFile } from '@intertie/common';
import { type Listings, type NodeReport, NodeSystems, type Queue } from '@intertie/core';
import type { Logger } from 'pino';
import { SYSTEMS_DIR } from '../spool/attempt-dir.ts';
import { identityIn, identityProbe } from '../system/identity-probe.ts';
import { lacksTracerIn, REPORT_TRACER } from '../tracing/tracer-check.ts';
import type { BatchSystem } from './batch-system.ts';

/** Learns the nodes' systems from jobs of one CPU, which leave their reports in the spool under their nodes' names. */
export class SystemProbes {
  readonly systems = new NodeSystems();
  /** The job of each partition's last probe. */
  readonly #jobs = new Map<string | undefined, string>();
  readonly #reportsDir: string;
  #saving = Promise.resolve();

  constructor(
    private readonly system: BatchSystem,
    private readonly savedPath: string,
    private readonly spoolDir: string,
    private readonly log: Logger,
  ) {
    this.#reportsDir = join(spoolDir, 'system-reports');
  }

  /** Without the file, the nodes are simply probed again. Reports that came meanwhile are of unknown age. */
  async load(): Promise<void> {
    const saved: [string, NodeReport][] = await readFile(this.savedPath, 'utf8')
      .then(JSON.parse)
      .catch(() => []);
    for (const [node, report] of saved) this.systems.reports.set(node, report);
    await rm(this.#reportsDir, { recursive: true, force: true });
  }

  /** A probe that is still in the queue keeps its place. */
  async send(queues: Queue[]): Promise<void> {
    for (const queue of queues.filter(({ partition }) => !this.#jobs.has(partition))) {
      await mkdir(this.#reportsDir, { recursive: true });
      const answer = await this.system.submitProbe(queue, this.#script());
      if (answer.kind === 'sent' && answer.id) this.#jobs.set(queue.partition, answer.id);
      if ('reason' in answer)
        this.log.warn(
          { ...queue, reason: answer.reason.text },
          "the job that finds the nodes' system was refused",
        );
    }
  }

  /** Runs `list`, and reads the new reports. A waiting probe is left out, so that it does not count as demand. */
  async around(list: () => Promise<Listings>): Promise<Listings> {
    const sent = [...this.#jobs];
    const listings = await list();
    for (const [partition, id] of sent)
      if (!listings.queue.some((job) => job.id === id)) this.#jobs.delete(partition);
    await this.readReports();
    this.systems.forgetUnavailable(listings.nodes);
    const ids = new Set(this.#jobs.values());
    return {
      ...listings,
      queue: listings.queue.filter(({ id, state }) => state !== 'waiting' || !ids.has(id)),
    };
  }

  async readReports(): Promise<void> {
    const nodes = await readdir(this.#reportsDir).catch(() => []);
    for (const node of nodes.filter((name) => !name.startsWith('.'))) {
      const path = join(this.#reportsDir, node);
      this.learn(node, await readFile(path, 'utf8').catch(() => ''));
      await rm(path, { force: true });
    }
  }

  /** `probed` is what `identityProbe` printed on the node, if it ran. */
  learn(node: string, probed: string): void {
    if (probed === '') return;
    const { reports } = this.systems;
    reports.set(node, {
      ...identityIn(probed),
      lacksTracer: lacksTracerIn(probed) || undefined,
      atMs: Date.now(),
    });
    this.#saving = this.#saving
      .then(() => replaceFile(this.savedPath, JSON.stringify([...reports])))
      .catch(({ message }) => this.log.warn({ error: message }, 'what is known of the nodes was not saved'));
  }

  #script(): string {
    return `#!/bin/sh
cd ${quoted(this.#reportsDir)} || exit
node="${this.system.nodeList}"
${identityProbe(join(this.spoolDir, SYSTEMS_DIR))} >".$node.$$"
${REPORT_TRACER} >>".$node.$$"
mv ".$node.$$" "$node"
`;
  }
}
