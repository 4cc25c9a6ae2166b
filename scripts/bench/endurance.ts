import type { Client } from '@intertie/api';
import { sum } from 'es-toolkit';
import { withTestnet } from '../support/testnet.ts';
import { succeeded } from './support/client.ts';
import { median, sampling, seconds, sizeFrom } from './support/measure.ts';
import { record } from './support/record.ts';
import { WatchedGateway } from './support/watched-gateway.ts';

const ROUNDS = 10;
const ROLES = ['origin', 'host', 'runner'] as const;
/** The share of a round's tasks that are jobs of their own. The others form one array. */
const SHARE_IN_JOBS = 0.1;
const SAMPLE_MS = 500;
/** The growth of memory from the third round to the last. The first two rounds fill the bounded caches. */
const MAX_GROWTH = 1.1;

type Sample = Record<(typeof ROLES)[number], number>;

/** Ten equal rounds of tasks, run at both of two sites. BENCH_TASKS sets how many in all. */
export function endurance(): Promise<void> {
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
      record(`the ${role}'s resident MB, up to ${3 * perRound} tasks`, medianMb(2));
      record(`up to ${ROUNDS * perRound}`, medianMb(-1));
      record(`the ${role}'s growth`, medianMb(-1) / medianMb(2), { atMost: MAX_GROWTH });
    }
    const first = times[0] as number;
    record('seconds for the first tenth', first);
    record('for all', sum(times));
    record('the cost of ten times the work', sum(times) / first, { atMost: 12 });
  });
}

/** No two jobs have the same command, so whatever is kept for each kind of job would show. */
async function runRound(client: Client, tasks: number, round: number): Promise<void> {
  const separate = Math.ceil(SHARE_IN_JOBS * tasks);
  const array = await client.submit({
    command: ['/bin/true', `${round}`],
    indices: [[1, tasks - separate, 1]],
  });
  const jobs = [array];
  while (jobs.length <= separate)
    jobs.push(await client.submit({ command: ['/bin/true', `${round}.${jobs.length}`] }));
  for (const { id } of jobs) await succeeded(client, id);
}
