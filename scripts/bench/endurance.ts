import type { Client } from '@intertie/api';
import { withTestnet } from '../support/testnet.ts';
import { succeeded } from './support/client.ts';
import type { Figures } from './support/figures.ts';
import { median, sampling, seconds, sizeFrom, sum } from './support/measure.ts';
import { WatchedGateway } from './support/watched-gateway.ts';

const ROUNDS = 10;
const ROLES = ['origin', 'host', 'runner'] as const;
/** The rest of a round is one array. */
const SHARE_IN_JOBS = 0.1;
const SAMPLE_MS = 500;
/** From the third round to the last. The first two fill the bounded caches. */
const MAX_GROWTH = 1.1;

type Sample = Record<(typeof ROLES)[number], number>;

/** Ten equal rounds of tasks, run at both of two sites. BENCH_TASKS sets how many in all. */
export function endurance(figures: Figures): Promise<void> {
  const perRound = Math.ceil(sizeFrom('BENCH_TASKS', 200_000) / ROUNDS);
  return withTestnet([4, 4], async ({ sites: [a, b] }) => {
    const [origin, host] = [new WatchedGateway(a.dir), new WatchedGateway(b.dir)];
    const sample = (): Sample => ({
      origin: origin.residentMb,
      host: host.residentMb,
      runner: host.runnerMb,
    });
    const rounds: Sample[][] = [];
    const times: number[] = [];
    while (rounds.length < ROUNDS) {
      const samples: Sample[] = [];
      const round = seconds(() => runRound(origin.client, perRound, rounds.length));
      times.push(await sampling(round, SAMPLE_MS, () => samples.push(sample())));
      rounds.push([...samples, sample()]);
      console.error(`  ${rounds.length * perRound} tasks have run`);
    }

    for (const role of ROLES) {
      const medianMb = (round: number): number => median(rounds.at(round)?.map((each) => each[role]) ?? []);
      figures.add(`the ${role}'s resident MB, up to ${3 * perRound} tasks`, medianMb(2));
      figures.add(`up to ${ROUNDS * perRound}`, medianMb(-1));
      figures.add(`the ${role}'s growth`, medianMb(-1) / medianMb(2), { atMost: MAX_GROWTH });
    }
    const first = times[0] as number;
    figures.add('seconds for the first tenth', first);
    figures.add('for all', sum(times));
    figures.add('the cost of ten times the work', sum(times) / first, { atMost: 12 });
  });
}

/** No two jobs have the same command, so whatever is kept for each kind of job would show. */
async function runRound(client: Client, tasks: number, round: number): Promise<void> {
  const separate = Math.ceil(SHARE_IN_JOBS * tasks);
  const jobs = [
    await client.submit({ command: ['/bin/true', `${round}`], indices: [[1, tasks - separate, 1]] }),
  ];
  while (jobs.length <= separate)
    jobs.push(await client.submit({ command: ['/bin/true', `${round}.${jobs.length}`] }));
  for (const { id } of jobs) await succeeded(client, id);
}
