import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { SITE_FILES, UserError } from '@intertie/common';
import { until } from '../util/until.ts';
import { type Change, Conditions, HEALTHY_LINK, HEALTHY_SITE } from './conditions.ts';
import { LAYOUT_FILE, readLayout, siteName, writeLayout } from './layout.ts';
import { freePorts } from './ports.ts';
import { TestnetSite } from './testnet-site.ts';

export const MAX_TESTNET_SITES = 52;
const INVITATION_MS = 600_000;
const DISCOVERY_TIMEOUT = { baseMs: 120_000, perSiteMs: 10_000 };
/** A start and a join have fixed time limits, so each must get its share of the processors. */
const SITES_AT_ONCE = 4 * availableParallelism();
const DISCOVERY_POLL_MS_PER_SITE = 10;

/** Short enough to watch a dead site's tasks move, and long enough to restart one by hand. */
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
    return new Testnet(resolve(dir), readLayout(dir).cpus);
  }

  static async create(
    dir: string,
    cpus: readonly number[],
    initSite: (dir: string, plan: SitePlan) => Promise<unknown>,
  ): Promise<Testnet> {
    const testnet = new Testnet(resolve(dir), cpus);
    const taken = testnet.sites.find((site) => existsSync(join(site.dir, SITE_FILES.config)));
    if (taken) throw new UserError(`${taken.dir} is a site already. Choose another --dir for the testnet.`);
    await mkdir(dir, { recursive: true });
    const apiPorts = await freePorts(2 * cpus.length);
    const ports = apiPorts.splice(cpus.length);
    for (const [at, { dir, name, cpus }] of testnet.sites.entries()) {
      const addresses = { listen: `/ip4/127.0.0.1/tcp/${ports[at]}`, api: `127.0.0.1:${apiPorts[at]}` };
      await initSite(dir, { name, cpus, ...addresses, ...TIMING });
    }
    writeLayout(dir, { cpus, ports });
    return testnet;
  }

  /** Starts the sites that are not running, and returns once each has the advert of all that it can reach. */
  async up(intertie: readonly string[]): Promise<void> {
    const stopped = this.sites.filter(({ pid }) => pid === undefined);
    try {
      await fewAtOnce(stopped, (site) => site.start(intertie));
      for (const site of this.sites) if (site.state === 'paused') site.resume();
      await fewAtOnce(this.sites, (site, at) =>
        introduce(site, this.#reachedBy(site, this.sites.slice(0, at))),
      );
      const meetings = this.sites.map((site) => meet(site, this.#reachedBy(site, this.sites)));
      if ((await Promise.all(meetings)).includes(false)) {
        throw new UserError(
          `The sites did not all connect. See daemon.log in each directory under ${this.dir}.`,
        );
      }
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

  /** Running daemons obey at once, and the others when they start. */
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

/** It fails only once none is under way, so that the caller can stop all that were started. */
async function fewAtOnce(
  sites: TestnetSite[],
  act: (site: TestnetSite, at: number) => Promise<void>,
): Promise<void> {
  const queue = sites.entries();
  const lanes = Array.from({ length: SITES_AT_ONCE }, async () => {
    for (const [at, site] of queue) await act(site, at);
  });
  for (const lane of await Promise.allSettled(lanes)) if (lane.status === 'rejected') throw lane.reason;
}

async function introduce(newcomer: TestnetSite, others: TestnetSite[]): Promise<void> {
  const knownTo = async ({ client }: TestnetSite): Promise<string[]> =>
    (await client.peers()).map(({ name }) => name);
  const known = await knownTo(newcomer);
  for (const other of others) {
    if (known.includes(other.name) && (await knownTo(other)).includes(newcomer.name)) continue;
    await newcomer.client.join(
      (await other.client.invite(INVITATION_MS, 'site', newcomer.name)).token,
      other.name,
    );
  }
}

/** False if `site` has not had the others' adverts in time. */
function meet({ client }: TestnetSite, others: TestnetSite[]): Promise<boolean> {
  const hasHeard = async (): Promise<boolean> => {
    const heard = (await client.peers()).filter(({ idleCpus }) => idleCpus !== null);
    return heard.length >= others.length;
  };
  // The more daemons there are, the more their answers would slow their meeting.
  const pollMs = DISCOVERY_POLL_MS_PER_SITE * others.length;
  return until(hasHeard, DISCOVERY_TIMEOUT.baseMs + DISCOVERY_TIMEOUT.perSiteMs * others.length, pollMs);
}
