import { argvOf } from '@intertie/common';
import { execa } from 'execa';
import { INTERTIE, withTestnet } from '../support/testnet.ts';
import { childrenOf, peakMb, sampling, seconds } from './support/measure.ts';
import { record } from './support/record.ts';

const [BYTES, MAX_MB, SAMPLE_MS] = [2 ** 30, 300, 20];

/** An input goes to another site and a different output comes back. Memory is the kernel's peak for each process. */
export function largeFiles(): Promise<void> {
  return withTestnet([1, 1], async ({ intertie, dir, sites: [origin, host] }) => {
    const shell = execa({ cwd: dir, shell: true });
    await shell(`head -c ${BYTES} /dev/urandom > input`);
    const peaksMb = new Map<string, number>();
    const run = seconds(() =>
      intertie('run', '--sites', 'b', '--in', 'input', '--', 'sh', '-c', 'tr a b < input > output'),
    );
    const took = await sampling(run, SAMPLE_MS, () => {
      const command = childrenOf(process.pid).filter((pid) => argvOf(pid).includes(INTERTIE));
      const roles = { origin: [origin.pid], host: [host.pid], runner: childrenOf(host.pid), command };
      for (const [role, pids] of Object.entries(roles))
        peaksMb.set(role, Math.max(peaksMb.get(role) ?? 0, ...pids.map(peakMb)));
    });
    await shell('tr a b < input | cmp - output');
    record('seconds for 1 GiB each way', took);
    for (const [role, megabytes] of peaksMb) record(`the ${role}'s peak, MB`, megabytes, { atMost: MAX_MB });
  });
}
