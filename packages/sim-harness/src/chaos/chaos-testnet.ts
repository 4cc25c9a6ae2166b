import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SITE_FILES } from '@intertie/common';
import { type SitePlan, Testnet } from '../testnet/testnet.ts';
import { LEASE_MS } from './plan.ts';
import { SmallDisk } from './small-disk.ts';
import { TASK_LOG_TAG } from './workload.ts';

const CPUS_PER_SITE = 4;

/** How to make and start sites. The command supplies this, since only it may import the daemon. */
export interface Launcher {
  /** The command line that runs Intertie. */
  intertie: readonly string[];
  initSite(dir: string, plan: SitePlan): Promise<unknown>;
}

export interface ChaosTestnet {
  testnet: Testnet;
  /** The disks are keyed by the name of their site. */
  disks: Map<string, SmallDisk>;
}

/**
 * Half of the sites have all their files on a small disk, and stop when that is full. The rest have
 * only their spool there, and must carry on.
 */
export async function createChaosTestnet(
  dir: string,
  { sites, taskLogDir, canMount }: { sites: number; taskLogDir: string; canMount: boolean },
  { initSite }: Launcher,
): Promise<ChaosTestnet> {
  const disks = new Map<string, SmallDisk>();
  const testnet = await Testnet.create(dir, Array(sites).fill(CPUS_PER_SITE), async (siteDir, plan) => {
    const spoolDir = disks.size % 2 === 0 ? siteDir : join(siteDir, 'spool');
    if (canMount) disks.set(plan.name, await SmallDisk.mount(spoolDir));
    await initSite(siteDir, { ...plan, lease: `${LEASE_MS}ms` });
    const path = join(siteDir, SITE_FILES.config);
    const config = (await readFile(path, 'utf8')).replace(
      /^\[backend\]$/m,
      (heading) => `${heading}\nspool = ${JSON.stringify(spoolDir)}`,
    );
    await writeFile(path, `${config}[tags.${TASK_LOG_TAG}]\npaths = [${JSON.stringify(taskLogDir)}]\n`);
  });
  return { testnet, disks };
}
