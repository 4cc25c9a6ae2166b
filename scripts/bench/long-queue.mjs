// A gateway with a very long queue, beside the same gateway with a short one.
import { withTestnet } from '../testnet.mjs';
import { until } from '../until.mjs';
import { Findings } from './findings.mjs';
import { sizeFrom, WatchedGateway } from './gateway.mjs';
import { medianOf, seconds } from './measure.mjs';

const CPUS = { a: 4, b: 4 };
const SLOTS = Object.values(CPUS).reduce((sum, cpus) => sum + cpus);
const COMMAND = ['/bin/true'];
/** A rate is taken over `timed` tasks. Those before fill the pipeline, and those after keep it full. */
const RATE_TASKS = { before: 200, timed: 1_200, after: 100 };
const SHORT_QUEUE = RATE_TASKS.before + RATE_TASKS.timed + RATE_TASKS.after;
const [SUBMITTERS, STATUS_RUNS] = [32, 7];

export function bigArray() {
  return longQueue(1_000_000, async (client, tasks) => {
    const { id } = await client.submit({ command: COMMAND, indices: [[1, tasks, 1]] });
    return id;
  });
}

export function manyJobs() {
  return longQueue(sizeFrom('BENCH_JOBS', 100_000), async (client, jobs) => {
    let left = jobs - 1;
    const submitter = async () => {
      while (left-- > 0) await client.submit({ command: COMMAND });
    };
    await Promise.all(Array.from({ length: SUBMITTERS }, submitter));
    return (await client.submit({ command: COMMAND })).id;
  });
}

/** `enqueue` adds so many tasks, and resolves to the id of the last one's job. */
function longQueue(size, enqueue) {
  return withTestnet(Object.values(CPUS), async ({ intertie, sites: [site] }) => {
    const gateway = new WatchedGateway(site);
    const findings = new Findings();
    const statusSeconds = (id) => medianOf(STATUS_RUNS, () => seconds(() => intertie('status', id)));
    const shortQueue = async () => {
      const release = await occupySlots(gateway);
      const id = await enqueue(gateway.client, SHORT_QUEUE);
      const rate = await dispatchRate(gateway, release);
      await until(async () => (await gateway.openTasks()) === 0);
      return { id, rate };
    };

    // The first only warms up the compiler and the predictions.
    await shortQueue();
    const usual = await shortQueue();
    const emptyStatus = await statusSeconds(usual.id);

    const release = await occupySlots(gateway);
    const tenth = Math.max(SHORT_QUEUE, size / 10);
    let id;
    const tenthSeconds = await seconds(() => enqueue(gateway.client, tenth));
    const restSeconds = await seconds(async () => {
      id = await enqueue(gateway.client, size);
    });
    findings.add(`seconds to queue ${tenth} tasks`, tenthSeconds);
    findings.add(`to queue ${size} more`, restSeconds);
    findings.add('their ratio', restSeconds / tenthSeconds, { atMost: (1.2 * size) / tenth });
    const oneMore = () => intertie('submit', '--array', '1-1000000', '--', ...COMMAND);
    let last;
    const acknowledged = await seconds(async () => {
      last = await oneMore();
    });
    await gateway.client.cancel(last);
    findings.add('for `submit` to acknowledge a million more', acknowledged, { atMost: 1 });

    const fullStatus = await statusSeconds(id);
    findings.add('for `status`, with nothing queued', emptyStatus);
    findings.add('with all queued', fullStatus);
    findings.add('their ratio', fullStatus / emptyStatus, { atMost: 3 });

    const rate = await dispatchRate(gateway, release);
    findings.add(`tasks a second, with ${SHORT_QUEUE} queued`, usual.rate.perSecond);
    findings.add('with all queued', rate.perSecond);
    findings.add('their ratio', rate.perSecond / usual.rate.perSecond, { atLeast: 0.9 });
    findings.add(`the gateway's CPU for each task, ms, with ${SHORT_QUEUE} queued`, usual.rate.cpuMs);
    findings.add('with all queued', rate.cpuMs);
    findings.add('its peak memory, MB', gateway.peakMb, { atMost: 500 });

    findings.add('seconds to restart', await gateway.restart(), { atMost: 10 });
    findings.add('of its CPU', gateway.cpuSeconds);
    const open = await gateway.openTasks();
    await until(async () => (await gateway.openTasks()) <= open - RATE_TASKS.before);
    findings.add('its peak memory once it is at work again, MB', gateway.peakMb, { atMost: 500 });
    return findings.result;
  });
}

/** Holds every slot, so that a queue can build up. Resolves to what frees them. */
async function occupySlots({ client }) {
  const ids = [];
  for (const [site, cpus] of Object.entries(CPUS)) {
    const { id } = await client.submit({
      command: ['sleep', '3600'],
      indices: [[1, cpus, 1]],
      sites: [site],
    });
    await until(async () => (await client.job(id)).counts.running === cpus);
    ids.push(id);
  }
  return () => Promise.all(ids.map((id) => client.cancel(id)));
}

async function dispatchRate(gateway, release) {
  const first = (await gateway.openTasks()) - SLOTS - RATE_TASKS.before;
  const reach = async (tasks) => {
    let open;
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
