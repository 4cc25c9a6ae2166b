import { execFileSync } from 'node:child_process';
import { withTestnet } from '../testnet.mjs';
import { peakMb, readProc, seconds } from './measure.mjs';

const [BYTES, TARGET_MB, SAMPLE_MS] = [2 ** 30, 300, 20];

function childrenOf(pid) {
  return readProc(pid, `task/${pid}/children`).split(' ').filter(Boolean);
}

/** An input goes to another site and a different output comes back. Memory is the kernel's peak for each process. */
export function largeFiles() {
  return withTestnet([1, 1], async ({ intertie, dir, sites: [origin, host] }) => {
    const shell = (script) => execFileSync('sh', ['-c', script], { cwd: dir });
    shell(`head -c ${BYTES} /dev/urandom > input`);
    const peaksMb = {};
    const sample = () => {
      const roles = {
        origin: [origin.pid],
        host: [host.pid],
        runner: childrenOf(host.pid),
        command: childrenOf(process.pid),
      };
      for (const [role, pids] of Object.entries(roles)) {
        peaksMb[role] = Math.max(peaksMb[role] ?? 0, ...pids.map(peakMb));
      }
    };
    const sampler = setInterval(sample, SAMPLE_MS);
    const run = () =>
      intertie('run', '--sites', 'b', '--in', 'input', '--', 'sh', '-c', 'tr a b < input > output');
    const took = await seconds(run).finally(() => clearInterval(sampler));
    shell('tr a b < input | cmp - output');
    return {
      figures: `1 GiB each way in ${took.toFixed(0)} s, with peaks in MB of ${JSON.stringify(peaksMb)}`,
      missed: Math.max(...Object.values(peaksMb)) >= TARGET_MB && `the target is ${TARGET_MB} MB`,
    };
  });
}
