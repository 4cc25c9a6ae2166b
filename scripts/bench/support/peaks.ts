import { argvOf } from '@intertie/common';
import { INTERTIE, type Site } from '../../support/testnet.ts';
import { childrenOf, peakMb, sampling } from './measure.ts';

const SAMPLE_MS = 20;

export type Role = 'origin' | 'host' | 'runner' | 'command';

/** The peak memory of each process while `work` runs, in MB. A daemon's peak counts from its start. */
export async function peaksDuring(
  work: Promise<unknown>,
  origin: Site,
  host: Site,
): Promise<Record<Role, number>> {
  const peaksMb = { origin: 0, host: 0, runner: 0, command: 0 };
  await sampling(work, SAMPLE_MS, () => {
    const command = childrenOf(process.pid).filter((pid) => argvOf(pid).includes(INTERTIE));
    const pids = { origin: [origin.pid], host: [host.pid], runner: childrenOf(host.pid), command };
    for (const role of Object.keys(pids) as Role[])
      peaksMb[role] = Math.max(peaksMb[role], ...pids[role].map(peakMb));
  });
  return peaksMb;
}
