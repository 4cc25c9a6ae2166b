import { execFileSync } from 'node:child_process';
import type { SubmittedInfo } from '@intertie/api';
import { INTERTIE, withTestnet } from '../support/testnet.ts';
import { bareSandboxRate, tunedSlurm } from './support/baselines.ts';
import { clientOf, succeeded } from './support/client.ts';
import { median, medianOf, seconds } from './support/measure.ts';
import { record } from './support/record.ts';

const [SLOTS, TASKS, RUNS, SINGLES, DELAY] = [8, 2_000, 5, 51, '50ms'];

async function startMs(...words: string[]): Promise<number> {
  const start = (): unknown => execFileSync(process.execPath, words, { env: {} });
  return 1000 * (await medianOf(SINGLES, () => seconds(start)));
}

/** Sweeps of /bin/true that all go to one other site, with the sandbox on and every batch synced. */
export async function forwarding(): Promise<void> {
  const slurm = await tunedSlurm(SLOTS);
  return withTestnet([1, SLOTS], async ({ testnet, sites: [a, b] }) => {
    const client = clientOf(a);
    const forward = (tasks: number, command = ['/bin/true']): Promise<SubmittedInfo> =>
      client.submit({ command, indices: [[1, tasks, 1]], sites: ['b'] });
    const secondsFor = (tasks: number): Promise<number> =>
      seconds(async () => succeeded(client, (await forward(tasks)).id));
    const sweepRate = async (): Promise<number> => TASKS / (await secondsFor(TASKS));
    const bareRate = async (): Promise<number> => {
      const example = await forward(1, ['sleep', '3600']);
      return bareSandboxRate(b.dir, TASKS, SLOTS).finally(() => client.cancel(example.id));
    };
    const delayedRate = async (): Promise<number> => {
      await testnet('slow', 'b', '--delay', DELAY);
      return sweepRate().finally(() => testnet('heal'));
    };

    // The three alternate, since a machine's speed drifts.
    const [bareRates, rates, delayedRates]: [number[], number[], number[]] = [[], [], []];
    for (let run = 0; run < RUNS; run++) {
      bareRates.push(await bareRate());
      rates.push(await sweepRate());
      delayedRates.push(await delayedRate());
    }
    const [bare, rate, delayed] = [median(bareRates), median(rates), median(delayedRates)];
    record('xargs over the sandbox, tasks a second', bare);
    record('tuned Slurm', slurm.rate);
    record('forwarded', rate);
    record('in the first sweep after the start', rates[0]);
    record('against xargs', rate / bare, { atLeast: 0.5 });
    record('against Slurm', rate / slurm.rate, { atLeast: 10 });
    record(`forwarded with ${DELAY} each way`, delayed);
    record('against no delay', delayed / rate, { atLeast: 0.8 });

    const latencyMs = 1000 * (await medianOf(SINGLES, () => secondsFor(1)));
    record('one task under Slurm, ms', slurm.latencyMs);
    record('one forwarded task, ms', latencyMs);
    record('times quicker', slurm.latencyMs / latencyMs, { atLeast: 15 });

    const { id } = await forward(1);
    const nodeMs = await startMs('-e', '0');
    const statusMs = await startMs(INTERTIE, 'status', id, '--dir', a.dir);
    record('node -e 0, ms', nodeMs);
    record('intertie status, ms', statusMs);
    record('times as long', statusMs / nodeMs, { atMost: 3 });
  });
}
