import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { SITE_FILES, UserError } from '@intertie/api';
import { freePorts } from './ports.ts';
import { TestnetSite, until } from './testnet-site.ts';

export const MAX_TESTNET_SITES = 52;
const LIST_FILE = 'testnet.json';
const INVITATION_MS = 600_000;
const MEETING_TIMEOUT_MS = 120_000;

/** Short enough to watch a dead site's tasks move, and long enough to restart one by hand. */
const PACE = { lease: '20s', advertInterval: '200ms' };

export interface SitePlan {
  name: string;
  cpus: number;
  listen: string;
  api: string;
  lease: string;
  advertInterval: string;
}

/** a to z, then aa to az. */
function siteName(position: number): string {
  return (position < 26 ? '' : 'a') + String.fromCharCode(97 + (position % 26));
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
    return existsSync(join(dir, LIST_FILE));
  }

  static async open(dir: string): Promise<Testnet> {
    if (!Testnet.exists(dir))
      throw new UserError(`${dir} holds no testnet. Make one with: intertie testnet up --dir ${dir}`);
    return new Testnet(resolve(dir), JSON.parse(await readFile(join(dir, LIST_FILE), 'utf8')).cpus);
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
    const ports = await freePorts(2 * cpus.length);
    for (const { dir, name, cpus } of testnet.sites) {
      const addresses = { listen: `/ip4/127.0.0.1/tcp/${ports.pop()}`, api: `127.0.0.1:${ports.pop()}` };
      await initSite(dir, { name, cpus, ...addresses, ...PACE });
    }
    await writeFile(join(dir, LIST_FILE), `${JSON.stringify({ cpus })}\n`);
    return testnet;
  }

  /** Starts the sites that are not running, and returns once every site has every other's advert. */
  async up(intertie: readonly string[]): Promise<void> {
    const stopped = this.sites.filter(({ pid }) => pid === undefined);
    try {
      const starts = await Promise.allSettled(stopped.map((site) => site.start(intertie)));
      for (const start of starts) if (start.status === 'rejected') throw start.reason;
      await Promise.all(this.sites.map((site, position) => introduce(site, this.sites.slice(0, position))));
      if (!(await until(() => this.#allHaveMet(), MEETING_TIMEOUT_MS))) {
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
  }

  async #allHaveMet(): Promise<boolean> {
    const views = await Promise.all(this.sites.map(({ client }) => client.peers()));
    return views.every(
      (peers) => peers.filter(({ idleCpus }) => idleCpus !== null).length >= this.sites.length - 1,
    );
  }
}

async function introduce(newcomer: TestnetSite, others: TestnetSite[]): Promise<void> {
  const knows = async ({ client }: TestnetSite, { name }: TestnetSite): Promise<boolean> =>
    (await client.peers()).some((peer) => peer.name === name);
  for (const other of others) {
    if ((await knows(newcomer, other)) && (await knows(other, newcomer))) continue;
    await newcomer.client.join((await other.client.invite(INVITATION_MS)).token);
  }
}
