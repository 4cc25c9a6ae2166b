// A gateway with a very long queue, beside the same gateway with a short one.
import type { Client } from '@intertie/api';
import { withTestnet } from '../support/testnet.ts';
import { until } from '../support/until.ts';
import { medianOf, seconds, sizeFrom, timed } from './support/measure.ts';
import { record } from './support/record.ts';
import { WatchedGateway } from './support/watched-gateway.ts';

const CPUS = { a: 4, b: 4 };
const SLOTS = CPUS.a + CPUS.b;
const COMMAND = ['/bin/true'];
/** A rate is taken over `timed` tasks. Those before fill the pipeline, and those after keep it full. */
const RATE_TASKS = { before: 200, timed: 1_200, after: 100 };
const SHORT_QUEUE = RATE_TASKS.before + RATE_TASKS.timed + RATE_TASKS.after;
const [SUBMITTERS, STATUS_RUNS] = [32, 7];

/** Queues that many tasks, and resolves to the id of the last one's job. */
type Enqueue = (client: Client, tasks: number) => Promise<string>;

interface Rate {
  perSecond: number;
  /** The gateway's processor time for each task. */
  cpuMs: number;
}

export function bigArray(): Promise<void> {
  return longQueue(1_000_000, async (client, tasks) => {
    const { id } = await client.submit({ command: COMMAND, indices: [[1, tasks, 1]] });
    return id;
  });
}

export function manyJobs(): Promise<void> {
  return longQueue(sizeFrom('BENCH_JOBS', 100_000), async (client, jobs) => {
    let left = jobs - 1;
    const submitter = async (): Promise<void> => {
      while (left-- > 0) await client.submit({ command: COMMAND });
    };
    await Promise.all(Array.from({ length: SUBMITTERS }, submitter));
    return (await client.submit({ command: COMMAND })).id;
  });
}

function longQueue(size: number, enqueue: Enqueue): Promise<void> {
  return withTestnet([CPUS.a, CPUS.b], async ({ intertie, sites: [site] }) => {
    const gateway = new WatchedGateway(site.dir);
    const statusSeconds = (id: string): Promise<number> =>
      medianOf(STATUS_RUNS, () => seconds(() => intertie('status', id)));
    const shortQueue = async (): Promise<{ id: string; rate: Rate }> => {
      const release = await occupySlots(gateway);
      const id = await enqueue(gateway.client, SHORT_QUEUE);
      const rate = await dispatchRate(gateway, release);
      await until(async () => (await gateway.openTasks()) === 0);
      return { id, rate };
    };

    // The first short queue only warms up the compiler and the predictions.
    await shortQueue();
    const usual = await shortQueue();
    const emptyStatus = await statusSeconds(usual.id);

    const release = await occupySlots(gateway);
    const tenth = Math.max(SHORT_QUEUE, size / 10);
    const tenthSeconds = await seconds(() => enqueue(gateway.client, tenth));
    const { result: id, took: restSeconds } = await timed(() => enqueue(gateway.client, size));
    record(`seconds to queue ${tenth} tasks`, tenthSeconds);
    record(`to queue ${size} more`, restSeconds);
    record('their ratio', restSeconds / tenthSeconds, { atMost: (1.2 * size) / tenth });
    const oneMore = (): Promise<string> => intertie('submit', '--array', '1-1000000', '--', ...COMMAND);
    const { result: last, took: acknowledged } = await timed(oneMore);
    await gateway.client.cancel(last);
    record('for `submit` to acknowledge a million more', acknowledged, { atMost: 1 });

    const fullStatus = await statusSeconds(id);
    record('for `status`, with nothing queued', emptyStatus);
    record('with all queued', fullStatus);
    record('their ratio', fullStatus / emptyStatus, { atMost: 3 });

    const rate = await dispatchRate(gateway, release);
    record(`tasks a second, with ${SHORT_QUEUE} queued`, usual.rate.perSecond);
    record('with all queued', rate.perSecond);
    record('their ratio', rate.perSecond / usual.rate.perSecond, { atLeast: 0.9 });
    record(`the gateway's CPU for each task, ms, with ${SHORT_QUEUE} queued`, usual.rate.cpuMs);
    record('with all queued', rate.cpuMs);
    record('its peak memory, MB', gateway.peakMb, { atMost: 500 });

    await gateway.stop();
    record('seconds to restart', await seconds(() => gateway.start()), { atMost: 10 });
    record('of its CPU', gateway.cpuSeconds);
    const open = await gateway.openTasks();
    await until(async () => (await gateway.openTasks()) <= open - RATE_TASKS.before);
    record('its peak memory once it is at work again, MB', gateway.peakMb, { atMost: 500 });
  });
}

/** Holds every slot, so that a queue can build up. Resolves to a function that frees the slots. */
async function occupySlots({ client }: WatchedGateway): Promise<() => Promise<unknown>> {
  const command = ['sleep', '3600'];
  const ids: string[] = [];
  for (const [site, cpus] of Object.entries(CPUS)) {
    const { id } = await client.submit({ command, indices: [[1, cpus, 1]], sites: [site] });
    await until(async () => (await client.job(id)).counts.running === cpus);
    ids.push(id);
  }
  return () => Promise.all(ids.map((id) => client.cancel(id)));
}

async function dispatchRate(gateway: WatchedGateway, release: () => Promise<unknown>): Promise<Rate> {
  const first = (await gateway.openTasks()) - SLOTS - RATE_TASKS.before;
  const reach = async (tasks: number): Promise<{ open: number; atMs: number; cpuSeconds: number }> => {
    let open = 0;
    await until(async () => {
      open = await gateway.openTasks();
      return open <= tasks;
    });
    return { open, atMs: performance.now(), cpuSeconds: gateway.cpuSeconds };
  };
  await release();
  const [from, to] = [await reach(first), await reach(first - RATE_TASKS.timed)];
  const tasks = from.open - to.open;
  return {
    perSecond: (1000 * tasks) / (to.atMs - from.atMs),
    cpuMs: (1000 * (to.cpuSeconds - from.cpuSeconds)) / tasks,
  };
}
