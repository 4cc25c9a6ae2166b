import { execa } from 'execa';
import { withTestnet } from '../support/testnet.ts';
import { timed } from './support/measure.ts';
import { peaksDuring } from './support/peaks.ts';
import { record } from './support/record.ts';

const MAX_MB = 300;

/** An input goes to another site and a different output comes back. */
export function largeFiles(): Promise<void> {
  return withTestnet([1, 1], async ({ intertie, dir, sites: [origin, host] }) => {
    const shell = execa({ cwd: dir, shell: true });
    await shell(`head -c ${2 ** 30} /dev/urandom > input`);
    const run = (): Promise<string> =>
      intertie('run', '--sites', 'b', '--in', 'input', '--', 'sh', '-c', 'tr a b < input > output');
    const { result: peaksMb, took } = await timed(() => peaksDuring(run(), origin, host));
    await shell('tr a b < input | cmp - output');
    record('seconds for 1 GiB each way', took);
    recordPeaks(peaksMb);
  });
}

/** A carried tree of 5 GB: one file of 3 GB, a thousand of 1 MB of text, and 20,000 of 50 kB. */
export function largeTree(): Promise<void> {
  return withTestnet([1, 1], async ({ intertie, dir, sites: [origin, host] }) => {
    const shell = execa({ cwd: dir, shell: true });
    await shell(`mkdir tree && cd tree && head -c 3GB /dev/urandom > large &&
      seq 200000000 | head -c 1GB | split -b 1MB -a 3 - text- &&
      head -c 1GB /dev/urandom | split -b 50kB -a 4 - small-`);
    const checksum = `cd ${dir}/tree && find . -type f | LC_ALL=C sort | xargs cat | cksum`;
    const run = intertie('run', '--sites', 'b', '--carry', 'tree', '--', 'sh', '-c', checksum);
    const { result: peaksMb, took } = await timed(() => peaksDuring(run, origin, host));
    if ((await run) !== (await shell(checksum)).stdout) throw new Error('the task saw another tree');
    record('seconds to send the tree, and for a task to read it', took);
    recordPeaks(peaksMb);
  });
}

function recordPeaks(peaksMb: Record<string, number>): void {
  for (const [role, megabytes] of Object.entries(peaksMb))
    record(`the ${role}'s peak, MB`, megabytes, { atMost: MAX_MB });
}
