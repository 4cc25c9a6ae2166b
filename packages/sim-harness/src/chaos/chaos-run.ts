import { rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { countBy, pick } from 'es-toolkit';
import { Checker } from '../checker/checker.ts';
import type { TestnetSite } from '../testnet/testnet-site.ts';
import { until } from '../util/until.ts';
import { type ChaosTestnet, createChaosTestnet, type Launcher } from './chaos-testnet.ts';
import { FaultInjector } from './fault-injector.ts';
import { FAULT_KINDS, type FaultPlan, type JobPlan, planChaos, type Size } from './plan.ts';
import { PlanRunner, STALL_MS } from './plan-runner.ts';
import { ProcessTracker } from './process-tracker.ts';
import { type ChaosReport, endingOf, runsOf, unexpectedLosses } from './report.ts';
import { TaskLog } from './task-log.ts';

const PROCESS_SCAN_MS = 500;
const EXIT_TIMEOUT_MS = 20_000;

/** Faults that no federation could survive, to show that the run would notice. */
export const PLANTS = ['wrong-results', 'lost-store'] as const;

export interface ChaosOptions extends Size {
  dir: string;
  /** Whether this process runs under WITH_OWN_MOUNTS. If not, no disk is filled. */
  canMount: boolean;
  /** Whether to keep the sites' files after a run that passed. */
  keep: boolean;
  plant?: (typeof PLANTS)[number];
  signal: AbortSignal;
  onStep(step: JobPlan | FaultPlan): void;
}

/** Puts a new testnet through a seeded plan of jobs and faults, and checks the federation's guarantees. */
export async function runChaos(options: ChaosOptions, launcher: Launcher): Promise<ChaosReport> {
  const dir = resolve(options.dir);
  const taskLogDir = join(dir, 'task-log');
  const processes = new ProcessTracker();
  const setup = await createChaosTestnet(dir, { ...options, taskLogDir }, launcher);
  const [taskLog, over] = [await TaskLog.open(taskLogDir), new AbortController()];
  const signal = AbortSignal.any([options.signal, over.signal]);
  const tracer = setInterval(() => processes.trace(), PROCESS_SCAN_MS);
  // An uncaught error skips the `finally` below.
  process.once('exit', () => processes.kill());
  let keep = options.keep;
  try {
    const report = await runAndCheck({ ...options, signal }, launcher, setup, taskLog, processes);
    keep ||= report.violations.length > 0;
    return report;
  } finally {
    over.abort();
    clearInterval(tracer);
    // The kill is repeated, because a process may start another just as it is killed.
    await until(() => processes.kill() === 0, EXIT_TIMEOUT_MS);
    taskLog.close();
    for (const disk of setup.disks.values()) await (keep ? disk.unmountKeepingFiles() : disk.unmount());
  }
}

async function runAndCheck(
  options: ChaosOptions,
  { intertie }: Launcher,
  setup: ChaosTestnet,
  taskLog: TaskLog,
  processes: ProcessTracker,
): Promise<ChaosReport> {
  const { plant, canMount, signal } = options;
  const { testnet } = setup;
  const kinds = FAULT_KINDS.filter((kind) => canMount || kind !== 'full disk');
  const plan = planChaos(options, kinds);
  const corrupting = plant === 'wrong-results' ? 1 : 0;
  for (const [site, skewMs] of plan.skewsMs)
    testnet.impose({ kind: 'site', site, set: { skewMs, corrupting } });
  await testnet.up(intertie, signal);

  const beganMs = performance.now();
  const violations: string[] = [];
  const onViolation = (violation: string): void => void violations.push(violation);
  const injector = new FaultInjector(setup, processes, intertie, signal, onViolation);
  const runner = new PlanRunner({ ...options, testnet, injector, taskLogPath: taskLog.path, onViolation });
  await runner.run(plan);
  const tookMs = Math.round(performance.now() - beganMs);

  await Promise.all(testnet.sites.map((site) => injector.ensureRunning(site)));
  const held = await remainingAfter(() => heldBy(testnet.sites), STALL_MS, signal);
  // The audit must read what is on disk, and not what a daemon remembers.
  await Promise.all(
    testnet.sites.map(async (site) => {
      await injector.kill(site);
      if (plant === 'lost-store') await rm(join(site.dir, 'store'), { recursive: true });
      await injector.ensureRunning(site);
    }),
  );
  const audited = await runner.audit();
  processes.trace();
  await testnet.down();
  const survivors = await remainingAfter(() => processes.survivors(taskLog.path), EXIT_TIMEOUT_MS, signal);

  const observations = runner.history.with(taskLog.observations());
  const lines = observations.map((each) => `${JSON.stringify(each)}\n`);
  await writeFile(join(testnet.dir, 'history.jsonl'), lines.join(''));
  const checker = new Checker(Object.fromEntries(testnet.sites.map(({ name, cpus }) => [name, cpus])));
  for (const observation of observations) checker.record(observation);
  const stored = new Map(audited.map(({ name, state }) => [name, state]));
  checker.record({ kind: 'settled', leftovers: [...held, ...survivors], stored });
  return {
    ...pick(options, ['seed', 'sites', 'tasks', 'faults']),
    tookMs,
    jobs: runner.jobs.length,
    struck: runner.faults,
    faultsUnderLoad: runner.faultsUnderLoad,
    endings: countBy(audited, endingOf),
    runs: runsOf(observations, audited),
    outputsRead: runner.history.outputsRead,
    violations: [...violations, ...unexpectedLosses(audited), ...checker.violations],
  };
}

/** Polls `list` until it is empty, and returns what it still holds after `timeoutMs`. */
async function remainingAfter(
  list: () => string[] | Promise<string[]>,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<string[]> {
  let left: string[] = [];
  const isEmpty = async (): Promise<boolean> => {
    left = await list();
    return left.length === 0;
  };
  await until(isEmpty, timeoutMs, { pollMs: 200, signal });
  return left;
}

async function heldBy(sites: TestnetSite[]): Promise<string[]> {
  const held = sites.map(async ({ name, client }) => {
    const { guests, uncollected, ownTasks } = await client.occupancy();
    return Object.entries({ guests, 'uncollected results': uncollected, 'tasks of its own': ownTasks })
      .filter(([, count]) => count > 0)
      .map(([what, count]) => `${name} holds ${count} ${what}`);
  });
  return (await Promise.all(held)).flat();
}
