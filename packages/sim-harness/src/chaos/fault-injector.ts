import { setTimeout as sleep } from 'node:timers/promises';
import { processInfo } from '@intertie/common';
import { HEALTHY_LINK, type LinkConditions } from '../testnet/conditions.ts';
import type { TestnetSite } from '../testnet/testnet-site.ts';
import { sendSignal } from '../util/signal.ts';
import { until } from '../util/until.ts';
import type { ChaosTestnet } from './chaos-testnet.ts';
import type { FaultKind, FaultPlan } from './plan.ts';
import type { ProcessTracker } from './process-tracker.ts';

const DELAY_MS = 200;
const TOP_UP_MS = 100;
const TIMEOUT_MS = 30_000;

/** Carries out faults, undoes them, and restarts daemons as a service manager would. */
export class FaultInjector {
  /** The daemon that each site should have, and whether it is expected to exit. */
  readonly #daemons = new Map<TestnetSite, { pid: number | undefined; mayEnd: boolean }>();

  constructor(
    private readonly setup: ChaosTestnet,
    private readonly processes: ProcessTracker,
    private readonly intertie: readonly string[],
    private readonly signal: AbortSignal,
    private readonly onViolation: (violation: string) => void,
  ) {
    for (const site of setup.testnet.sites) this.#daemons.set(site, { pid: site.pid, mayEnd: false });
  }

  /** Resolves once the fault is over. A site has only one fault at a time. */
  async inject(plan: FaultPlan): Promise<void> {
    const site = this.setup.testnet.site(plan.site);
    const wait = (): Promise<void> => this.#wait(plan.forMs);
    const killDaemon = (): Promise<void> => this.kill(site).then(wait);
    const faults: Record<FaultKind, () => Promise<unknown> | undefined> = {
      'killed daemon': killDaemon,
      'killed runner': () => this.#killRunner(site),
      'killed daemon and runner': () => this.#killRunner(site).then(killDaemon),
      'paused daemon': () =>
        site
          .pause()
          .then(wait)
          .then(() => site.resume()),
      'silent partition': () => this.#impairLinks(plan, { cut: 'silent' }),
      'partition with resets': () => this.#impairLinks(plan, { cut: 'reset' }),
      'delayed links': () => this.#impairLinks(plan, { delayMs: DELAY_MS }),
      'full disk': () => this.#fillDisk(site, plan.forMs),
      'clock step': () =>
        void this.setup.testnet.impose({ kind: 'site', site: site.name, set: { skewMs: plan.skewMs } }),
    };
    await this.ensureRunning(site);
    await faults[plan.fault]();
    await this.ensureRunning(site);
  }

  async kill(site: TestnetSite): Promise<void> {
    this.#daemons.set(site, { pid: this.#daemons.get(site)?.pid, mayEnd: true });
    this.processes.trace();
    await site.stop('SIGKILL');
  }

  /** Starts the site's daemon again, if it has ended. */
  async ensureRunning(site: TestnetSite): Promise<void> {
    const { pid, mayEnd } = this.#daemons.get(site) ?? {};
    if (pid !== undefined && processInfo(pid)) return;
    if (!mayEnd) this.onViolation(`the daemon of ${site.name} ended by itself`);
    await site.start(this.intertie, this.signal);
    this.#daemons.set(site, { pid: site.pid, mayEnd: false });
  }

  #wait(forMs: number): Promise<void> {
    return sleep(forMs, undefined, { signal: this.signal });
  }

  async #killRunner(site: TestnetSite): Promise<void> {
    const kill = (): boolean => {
      const runner = this.processes.runnerOf(site.pid);
      return runner !== undefined && sendSignal(runner, 'SIGKILL');
    };
    if (!(await until(kill, TIMEOUT_MS, { pollMs: 200, signal: this.signal })))
      this.onViolation(`${site.name} has no runner`);
  }

  async #impairLinks({ site, others, forMs }: FaultPlan, set: Partial<LinkConditions>): Promise<void> {
    const links = { kind: 'links' as const, these: [site], those: others };
    this.setup.testnet.impose({ ...links, set });
    await this.#wait(forMs);
    this.setup.testnet.impose({ ...links, set: HEALTHY_LINK });
  }

  async #fillDisk(site: TestnetSite, forMs: number): Promise<void> {
    const disk = this.setup.disks.get(site.name);
    if (!disk) throw new Error(`${site.name} has no disk to fill`);
    await disk.fill();
    for (const endMs = performance.now() + forMs; performance.now() < endMs; await this.#wait(TOP_UP_MS))
      await disk.topUp();
    await disk.free();
    if (!(await until(() => canStore(site), TIMEOUT_MS, { signal: this.signal })))
      this.onViolation(`the daemon of ${site.name} does not work again after its disk was full`);
  }
}

/** Whether the daemon can store a change. Revoking invitations is a harmless one. */
function canStore({ client }: TestnetSite): Promise<boolean> {
  return client.revokeInvitations().then(
    () => true,
    () => false,
  );
}
