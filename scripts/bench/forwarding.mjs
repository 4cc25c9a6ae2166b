import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { INTERTIE, withTestnet } from '../testnet.mjs';
import { clientOf, succeeded } from './api.mjs';
import { Findings } from './findings.mjs';
import { medianOf, seconds } from './measure.mjs';
import { bareSandboxRate, tunedSlurm } from './rivals.mjs';

const [SLOTS, TASKS, RUNS, SINGLES, DELAY] = [8, 2_000, 3, 51, '50ms'];

function startMs(...words) {
  return medianOf(
    SINGLES,
    async () => 1000 * (await seconds(() => execFileSync(process.execPath, words, { env: {} }))),
  );
}

/** Sweeps of /bin/true that all go to one other site, with the sandbox on and every batch synced. */
export async function forwarding() {
  const slurm = await tunedSlurm(SLOTS);
  return withTestnet([1, SLOTS], async ({ intertie, root, sites: [a, b] }) => {
    const client = clientOf(a);
    const forward = (tasks, command = ['/bin/true']) =>
      client.submit({ command, indices: [[1, tasks, 1]], sites: ['b'] });
    const secondsFor = (tasks) => seconds(async () => succeeded(client, await forward(tasks)));
    const sweepRate = () => medianOf(RUNS, async () => TASKS / (await secondsFor(TASKS)));
    const findings = new Findings();

    const example = await forward(1, ['sleep', '3600']);
    const bare = await medianOf(RUNS, () => bareSandboxRate(b, TASKS, SLOTS));
    await client.cancel(example.id);
    const rate = await sweepRate();
    findings.add('xargs over the sandbox, tasks a second', bare);
    findings.add('tuned Slurm', slurm.rate);
    findings.add('forwarded', rate);
    findings.add('against xargs', rate / bare, { atLeast: 0.5 });
    findings.add('against Slurm', rate / slurm.rate, { atLeast: 10 });

    const latencyMs = 1000 * (await medianOf(SINGLES, () => secondsFor(1)));
    findings.add('one task under Slurm, ms', slurm.latencyMs);
    findings.add('one forwarded task, ms', latencyMs);
    findings.add('times quicker', slurm.latencyMs / latencyMs, { atLeast: 15 });

    const { id } = await forward(1);
    const [nodeMs, statusMs] = [
      await startMs('-e', '0'),
      await startMs(INTERTIE, 'status', id, '--dir', a.dir),
    ];
    findings.add('node -e 0, ms', nodeMs);
    findings.add('intertie status, ms', statusMs);
    findings.add('times as long', statusMs / nodeMs, { atMost: 3 });

    await intertie('testnet', 'slow', 'b', '--delay', DELAY, '--dir', join(root, 'net'));
    const delayed = await sweepRate();
    findings.add(`forwarded with ${DELAY} each way, tasks a second`, delayed);
    findings.add('against no delay', delayed / rate, { atLeast: 0.8 });
    return findings.result;
  });
}
