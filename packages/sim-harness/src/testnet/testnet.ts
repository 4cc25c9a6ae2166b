import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { SITE_FILES, UserError } from '@intertie/common';
import pLimit from 'p-limit';
import { until } from '../util/until.ts';
import { type Change, Conditions, HEALTHY_LINK, HEALTHY_SITE } from './conditions.ts';
import {
  isTestnetSite,
  LAYOUT_FILE,
  markAsTestnetSite,
  readLayout,
  siteName,
  writeLayout,
} from './layout.ts';
import { freePorts } from './ports.ts';
import { TestnetSite } from './testnet-site.ts';

export const MAX_TESTNET_SITES = 52;
const INVITATION_MS = 600_000;
/** A larger testnet is polled less often, because answering would slow the daemons' discovery of each other. */
const DISCOVERY = { baseTimeoutMs: 120_000, timeoutMsPerSite: 10_000, pollMsPerSite: 10 };
/** A start and a join have fixed time limits, so each must get its share of the processors. */
const SITES_AT_ONCE = 4 * availableParallelism();

/** The lease is short enough to watch a dead site's tasks move, and long enough to restart one by hand. */
const TIMING = { lease: '20s', advertInterval: '200ms' };

export interface SitePlan {
  name: string;
  cpus: number;
  listen: string;
  api: string;
  lease: string;
  advertInterval: string;
}

/** A federation of real daemons on this machine's loopback. */
export class Testnet {
  readonly sites: TestnetSite[];

  private constructor(
    readonly dir: string,
    cpus: readonly number[],
  ) {
    this.sites = cpus.map((count, position) => new TestnetSite(dir, siteName(position), count));
  }

  static exists(dir: string): boolean {
    return existsSync(join(dir, LAYOUT_FILE));
  }

  static async open(dir: string): Promise<Testnet> {
    if (!Testnet.exists(dir))
      throw new UserError(`${dir} holds no testnet. Make one with: intertie testnet up --dir ${dir}`);
    const testnet = new Testnet(resolve(dir), readLayout(dir).cpus);
    // A site lacks the marker if it was restored from a backup, or made by the first release.
    for (const site of testnet.sites)
      if (isSite(site) && !isTestnetSite(site.dir)) markAsTestnetSite(site.dir);
    return testnet;
  }

  static async create(
    dir: string,
    cpus: readonly number[],
    initSite: (dir: string, plan: SitePlan) => Promise<unknown>,
  ): Promise<Testnet> {
    const testnet = new Testnet(resolve(dir), cpus);
    const taken = testnet.sites.find(isSite);
    if (taken) throw new UserError(`${taken.dir} is a site already. Choose another --dir for the testnet.`);
    await mkdir(dir, { recursive: true });
    const apiPorts = await freePorts(2 * cpus.length);
    const ports = apiPorts.splice(cpus.length);
    for (const [at, { dir, name, cpus }] of testnet.sites.entries()) {
      const addresses = { listen: `/ip4/127.0.0.1/tcp/${ports[at]}`, api: `127.0.0.1:${apiPorts[at]}` };
      await initSite(dir, { name, cpus, ...addresses, ...TIMING });
      markAsTestnetSite(dir);
    }
    writeLayout(dir, { cpus, ports });
    return testnet;
  }

  /**
   * Starts the sites that are not running, and returns once each has the advert of every site that it can reach.
   * After an error, or once `signal` aborts, it stops the daemons that it started.
   */
  async up(intertie: readonly string[], signal?: AbortSignal): Promise<void> {
    const stopped = this.sites.filter(({ pid }) => pid === undefined);
    try {
      await forEachSite(stopped, (site) => site.start(intertie, signal));
      for (const site of this.sites) if (site.state === 'paused') site.resume();
      await forEachSite(this.sites, (site, at) =>
        introduce(site, this.#reachedBy(site, this.sites.slice(0, at)), signal),
      );
      await Promise.all(
        this.sites.map((site) => untilAdvertsHeard(site, this.#reachedBy(site, this.sites), signal)),
      );
    } catch (error) {
      await Promise.all(stopped.map((site) => site.stop()));
      throw error;
    }
  }

  async down(): Promise<void> {
    await Promise.all(this.sites.map((site) => site.stop()));
    this.heal();
  }

  site(name: string): TestnetSite {
    const site = this.sites.find((each) => each.name === name);
    if (site) return site;
    throw new UserError(`The testnet has no site ${name}. Its sites are ${this.othersThan([]).join(', ')}.`);
  }

  othersThan(names: readonly string[]): string[] {
    return this.sites.map(({ name }) => name).filter((name) => !names.includes(name));
  }

  get conditions(): Conditions {
    return Conditions.read(this.dir);
  }

  /** Running daemons apply the change at once, and the others when they start. */
  impose(change: Change): void {
    Conditions.change(this.dir, change);
  }

  /** Undoes all that was imposed on these sites and their links, or on the whole testnet. */
  heal(names?: string[]): void {
    if (!names) {
      Conditions.clear(this.dir);
      return;
    }
    this.impose({ kind: 'links', these: names, those: this.othersThan([]), set: HEALTHY_LINK });
    for (const site of names) this.impose({ kind: 'site', site, set: HEALTHY_SITE });
  }

  #reachedBy(site: TestnetSite, among: TestnetSite[]): TestnetSite[] {
    const { conditions } = this;
    return among.filter((other) => other !== site && conditions.link(site.name, other.name).cut === 'none');
  }
}

function isSite({ dir }: TestnetSite): boolean {
  return existsSync(join(dir, SITE_FILES.config));
}

/** Rejects only when every call has ended, so that the caller can stop all the daemons that were started. */
async function forEachSite(
  sites: TestnetSite[],
  act: (site: TestnetSite, at: number) => Promise<void>,
): Promise<void> {
  const limit = pLimit(SITES_AT_ONCE);
  const calls = sites.map((site, at) => limit(act, site, at));
  await Promise.allSettled(calls);
  await Promise.all(calls);
}

async function introduce(newcomer: TestnetSite, others: TestnetSite[], signal?: AbortSignal): Promise<void> {
  const knownTo = async ({ client }: TestnetSite): Promise<string[]> =>
    (await client.peers()).map(({ name }) => name);
  const known = await knownTo(newcomer);
  for (const other of others) {
    signal?.throwIfAborted();
    if (known.includes(other.name) && (await knownTo(other)).includes(newcomer.name)) continue;
    const { token } = await other.client.invite(INVITATION_MS, 'site', newcomer.name);
    await newcomer.client.join(token, other.name);
  }
}

async function untilAdvertsHeard(
  { client, dir }: TestnetSite,
  others: TestnetSite[],
  signal?: AbortSignal,
): Promise<void> {
  const hasHeard = async (): Promise<boolean> =>
    (await client.peers()).filter(({ idleCpus }) => idleCpus !== null).length >= others.length;
  const timeoutMs = DISCOVERY.baseTimeoutMs + DISCOVERY.timeoutMsPerSite * others.length;
  if (await until(hasHeard, timeoutMs, { pollMs: DISCOVERY.pollMsPerSite * others.length, signal })) return;
  throw new UserError(
    `The sites did not all connect. See daemon.log in each directory under ${dirname(dir)}.`,
  );
}
