import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, type Client, type TaskInfo, UnreachableError } from '@intertie/api';
import type { ApiHistory } from './api-history.ts';
import type { JobPlan } from './plan.ts';
import { blobOf, inputsOf, requestOf, taskNameOf, tasksOf } from './workload.ts';

const RETRY_MS = 250;
const POLL_MS = 1_000;

/** Submits one job and polls it to its end, as a user would, retrying while the gateway is down. */
export class WatchedJob {
  /** Tasks that have not been seen to end. */
  openTasks: number;
  #id: string | undefined;

  constructor(
    readonly plan: JobPlan,
    private readonly client: Client,
    private readonly history: ApiHistory,
    private readonly signal: AbortSignal,
  ) {
    this.openTasks = plan.tasks;
  }

  /** Resolves once the job has ended. */
  async run(taskLogPath: string): Promise<void> {
    const { plan, history } = this;
    const id = await this.#retrying(() => this.#submit(taskLogPath));
    this.#id = id;
    history.add({ kind: 'acknowledged', tasks: tasksOf(plan), atMostOnce: plan.atMostOnce });
    if (plan.cancelAfterMs !== undefined) {
      await sleep(plan.cancelAfterMs);
      history.add({ kind: 'cancel-asked', tasks: tasksOf(plan) });
      await this.#retrying(() => this.client.cancel(id));
    }
    while (this.openTasks > 0) {
      await this.#retrying(async () => {
        await this.client.job(id, POLL_MS);
        await this.#poll(id, (_index, hash) => hash);
      });
    }
  }

  /** Polls a last time, and downloads and hashes each output instead of trusting the listed hash. */
  async audit(): Promise<TaskInfo[]> {
    const id = this.#id;
    if (id === undefined) return [];
    return this.#poll(id, async (index, hash) => {
      const bytes = await buffer(await this.client.download(id, index, hash));
      this.history.outputsRead++;
      return blobOf(bytes).hash;
    });
  }

  async #submit(taskLogPath: string): Promise<string> {
    const { client, plan } = this;
    const inputs = inputsOf(plan).map((content) => ({ blob: blobOf(content), content }));
    const missing = await client.missing(inputs.map(({ blob }) => blob));
    for (const { blob, content } of inputs) {
      if (missing.some(({ hash }) => hash === blob.hash)) await client.upload(blob, Readable.from([content]));
    }
    return (await client.submit(requestOf(plan, taskLogPath), { idempotencyKey: plan.name })).id;
  }

  async #poll(
    id: string,
    resultOf: (index: number, listedHash: string) => string | Promise<string>,
  ): Promise<TaskInfo[]> {
    const tasks = await allOf(this.client.tasks(id));
    // The outputs are listed after the tasks, so that they cover every task that was listed as ended.
    const outputs = new Map((await allOf(this.client.outputs(id))).map(({ index, files }) => [index, files]));
    for (const task of tasks) {
      const hash = task.state === 'succeeded' ? outputs.get(task.index)?.[0]?.content?.hash : undefined;
      const result = hash && (await resultOf(task.index, hash));
      this.history.answered(taskNameOf(this.plan, task.index), task, result);
    }
    this.openTasks = tasks.filter(({ state }) => state === 'waiting' || state === 'running').length;
    return tasks;
  }

  /** A gateway may be down, or out of room. Any other refusal is final. */
  async #retrying<Value>(call: () => Promise<Value>): Promise<Value> {
    for (;;) {
      this.signal.throwIfAborted();
      try {
        return await call();
      } catch (error) {
        if (!(error instanceof UnreachableError || (error instanceof ApiError && error.status >= 500)))
          throw error;
      }
      await sleep(RETRY_MS);
    }
  }
}

async function allOf<Item>(pages: AsyncIterable<Item[]>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) items.push(...page);
  return items;
}
