import { execFileSync } from 'node:child_process';
import type { SubmittedInfo } from '@intertie/api';
import { INTERTIE, withTestnet } from '../support/testnet.ts';
import { bareSandboxRate, tunedSlurm } from './support/baselines.ts';
import { clientOf, succeeded } from './support/client.ts';
import type { Figures } from './support/figures.ts';
import { median, medianOf, seconds } from './support/measure.ts';

const [SLOTS, TASKS, RUNS, SINGLES, DELAY] = [8, 2_000, 5, 51, '50ms'];

function startMs(...words: string[]): Promise<number> {
  return medianOf(
    SINGLES,
    async () => 1000 * (await seconds(() => execFileSync(process.execPath, words, { env: {} }))),
  );
}

/** Sweeps of /bin/true that all go to one other site, with the sandbox on and every batch synced. */
export async function forwarding(figures: Figures): Promise<void> {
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
    figures.add('xargs over the sandbox, tasks a second', bare);
    figures.add('tuned Slurm', slurm.rate);
    figures.add('forwarded', rate);
    figures.add('in the first sweep after the start', rates[0] as number);
    figures.add('against xargs', rate / bare, { atLeast: 0.5 });
    figures.add('against Slurm', rate / slurm.rate, { atLeast: 10 });
    figures.add(`forwarded with ${DELAY} each way`, delayed);
    figures.add('against no delay', delayed / rate, { atLeast: 0.8 });

    const latencyMs = 1000 * (await medianOf(SINGLES, () => secondsFor(1)));
    figures.add('one task under Slurm, ms', slurm.latencyMs);
    figures.add('one forwarded task, ms', latencyMs);
    figures.add('times quicker', slurm.latencyMs / latencyMs, { atLeast: 15 });

    const { id } = await forward(1);
    const [nodeMs, statusMs] = [
      await startMs('-e', '0'),
      await startMs(INTERTIE, 'status', id, '--dir', a.dir),
    ];
    figures.add('node -e 0, ms', nodeMs);
    figures.add('intertie status, ms', statusMs);
    figures.add('times as long', statusMs / nodeMs, { atMost: 3 });
  });
}
