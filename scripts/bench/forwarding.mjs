import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { INTERTIE, withTestnet } from '../testnet.mjs';
import { clientOf, succeeded } from './api.mjs';
import { Findings } from './findings.mjs';
import { median, medianOf, seconds } from './measure.mjs';
import { bareSandboxRate, tunedSlurm } from './rivals.mjs';

const [SLOTS, TASKS, RUNS, SINGLES, DELAY] = [8, 2_000, 5, 51, '50ms'];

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
    const sweepRate = async () => TASKS / (await secondsFor(TASKS));
    const bareRate = async () => {
      const example = await forward(1, ['sleep', '3600']);
      return bareSandboxRate(b, TASKS, SLOTS).finally(() => client.cancel(example.id));
    };
    const control = (...words) => intertie('testnet', ...words, '--dir', join(root, 'net'));
    const delayedRate = async () => {
      await control('slow', 'b', '--delay', DELAY);
      return sweepRate().finally(() => control('heal'));
    };
    const findings = new Findings();

    // In turns, since a machine's speed drifts.
    const [bareRates, rates, delayedRates] = [[], [], []];
    for (let run = 0; run < RUNS; run++) {
      bareRates.push(await bareRate());
      rates.push(await sweepRate());
      delayedRates.push(await delayedRate());
    }
    const [bare, rate, delayed] = [bareRates, rates, delayedRates].map(median);
    findings.add('xargs over the sandbox, tasks a second', bare);
    findings.add('tuned Slurm', slurm.rate);
    findings.add('forwarded', rate);
    findings.add('in the first sweep after the start', rates[0]);
    findings.add('against xargs', rate / bare, { atLeast: 0.5 });
    findings.add('against Slurm', rate / slurm.rate, { atLeast: 10 });
    findings.add(`forwarded with ${DELAY} each way`, delayed);
    findings.add('against no delay', delayed / rate, { atLeast: 0.8 });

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
    return findings.result;
  });
}
