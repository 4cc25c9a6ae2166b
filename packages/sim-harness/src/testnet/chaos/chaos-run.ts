import { rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Checker, type Happening } from '../../checker/checker.ts';
import type { TestnetSite } from '../testnet-site.ts';
import { until } from '../until.ts';
import { type Arena, buildArena, CPUS_PER_SITE, type Product } from './arena.ts';
import { Diary } from './diary.ts';
import { History } from './history.ts';
import { Lineage } from './lineage.ts';
import { FAULT_KINDS, type FaultPlan, type JobPlan, planChaos, type Size } from './plan.ts';
import { type AuditedTask, type ChaosReport, endingsOf, needlessLosses, runsOf } from './report.ts';
import { Saboteur } from './saboteur.ts';
import { STALL_MS, Storm } from './storm.ts';
import { taskNameOf } from './workload.ts';

const TRACE_MS = 500;
const EXIT_MS = 20_000;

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

/** Puts a new testnet through a seeded plan of jobs and faults, and holds it to the federation's promises. */
export async function runChaos(options: ChaosOptions, product: Product): Promise<ChaosReport> {
  const dir = resolve(options.dir);
  const diaryDir = join(dir, 'diary');
  const lineage = new Lineage();
  const arena = await buildArena(dir, { ...options, diaryDir }, product);
  const [diary, over] = [await Diary.open(diaryDir), new AbortController()];
  const signal = AbortSignal.any([options.signal, over.signal]);
  const tracer = setInterval(() => lineage.trace(), TRACE_MS);
  let keep = options.keep;
  try {
    const report = await new ChaosRun({ ...options, signal }, product, arena, diary, lineage).run();
    keep ||= report.violations.length > 0;
    return report;
  } finally {
    over.abort();
    clearInterval(tracer);
    await lineage.killAll();
    diary.close();
    for (const disk of arena.disks.values()) await (keep ? disk.unmountKeepingFiles() : disk.unmount());
  }
}

class ChaosRun {
  readonly #violations: string[] = [];
  readonly #history = new History();

  constructor(
    private readonly options: ChaosOptions,
    private readonly product: Product,
    private readonly arena: Arena,
    private readonly diary: Diary,
    private readonly lineage: Lineage,
  ) {}

  async run(): Promise<ChaosReport> {
    const { options, arena, diary, lineage, product } = this;
    const { seed, sites, tasks, faults, plant, canMount } = options;
    const { testnet } = arena;
    const plan = planChaos(
      options,
      FAULT_KINDS.filter((kind) => canMount || kind !== 'full disk'),
    );
    const corrupting = plant === 'wrong-results' ? 1 : 0;
    for (const [site, skewMs] of plan.skewsMs)
      testnet.impose({ kind: 'site', site, set: { skewMs, corrupting } });
    await testnet.up(product.intertie);

    const beganMs = performance.now();
    const onViolation = (violation: string): void => void this.#violations.push(violation);
    const saboteur = new Saboteur(arena, lineage, product.intertie, options.signal, onViolation);
    const storm = new Storm({
      ...options,
      testnet,
      saboteur,
      history: this.#history,
      diaryPath: diary.path,
      onViolation,
    });
    await storm.run(plan);
    const tookMs = Math.round(performance.now() - beganMs);

    await Promise.all(testnet.sites.map((site) => saboteur.revive(site)));
    const held = await noneLeft(() => heldBy(testnet.sites), STALL_MS, options.signal);
    // The audit must read what is on disk, and not what a daemon remembers.
    await Promise.all(
      testnet.sites.map(async (site) => {
        await saboteur.kill(site);
        if (plant === 'lost-store') await rm(join(site.dir, 'store'), { recursive: true });
        await saboteur.revive(site);
      }),
    );
    const audited = await this.#audit(storm);
    lineage.trace();
    await testnet.down();
    const survivors = await noneLeft(() => lineage.survivors(diary.path), EXIT_MS, options.signal);

    const happenings = this.#history.with(diary.happenings());
    await this.#check(happenings, audited, [...held, ...survivors]);
    return {
      seed,
      sites,
      tasks,
      faults,
      tookMs,
      jobs: storm.jobs.length,
      struck: storm.faults,
      faultsUnderLoad: storm.faultsUnderLoad,
      endings: endingsOf(audited),
      runs: runsOf(happenings, audited),
      outputsRead: this.#history.outputsRead,
      violations: this.#violations,
    };
  }

  async #audit({ jobs }: Storm): Promise<AuditedTask[]> {
    const audited: AuditedTask[] = [];
    for (const followed of jobs) {
      const job = followed.plan;
      this.options.signal.throwIfAborted();
      try {
        for (const task of await followed.audit())
          audited.push({ ...task, job, name: taskNameOf(job, task.index) });
      } catch (error) {
        this.#violations.push(`${job.name} cannot be read at ${job.site}: ${(error as Error).message}`);
      }
    }
    return audited;
  }

  async #check(happenings: Happening[], audited: AuditedTask[], leftovers: string[]): Promise<void> {
    const { sites, dir } = this.arena.testnet;
    const checker = new Checker(Object.fromEntries(sites.map(({ name }) => [name, CPUS_PER_SITE])));
    for (const happening of happenings) checker.see(happening);
    checker.see({
      kind: 'settled',
      leftovers,
      stored: new Map(audited.map(({ name, state }) => [name, state])),
    });
    for (const violation of [...needlessLosses(audited), ...checker.violations])
      this.#violations.push(violation);
    await writeFile(
      join(dir, 'history.jsonl'),
      happenings.map((each) => `${JSON.stringify(each)}\n`).join(''),
    );
  }
}

/** What is still there after `patienceMs`. */
async function noneLeft(
  list: () => string[] | Promise<string[]>,
  patienceMs: number,
  signal: AbortSignal,
): Promise<string[]> {
  let left: string[] = [];
  await until(
    async () => {
      signal.throwIfAborted();
      left = await list();
      return left.length === 0;
    },
    patienceMs,
    200,
  );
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
