import { withTestnet } from '../testnet.mjs';
import { succeeded } from './api.mjs';
import { Findings } from './findings.mjs';
import { sizeFrom, WatchedGateway } from './gateway.mjs';
import { median, seconds } from './measure.mjs';

const ROUNDS = 10;
const ROLES = ['origin', 'host', 'runner'];
/** The rest of a round is one array. */
const SHARE_IN_JOBS = 0.1;
const SAMPLE_MS = 500;
/** Growth from the third round to the last. The first two fill the bounded caches. */
const FLAT = 1.1;

/** Ten equal rounds of tasks, run at both of two sites. BENCH_TASKS sets how many in all. */
export function endurance() {
  const perRound = Math.ceil(sizeFrom('BENCH_TASKS', 200_000) / ROUNDS);
  return withTestnet([4, 4], async ({ sites }) => {
    const [origin, host] = sites.map((site) => new WatchedGateway(site));
    const rounds = [];
    while (rounds.length < ROUNDS) {
      const samples = [];
      const sample = () =>
        samples.push({ origin: origin.residentMb, host: host.residentMb, runner: host.runnerMb });
      const sampler = setInterval(sample, SAMPLE_MS);
      const took = await seconds(() => runRound(origin.client, perRound, rounds.length)).finally(() =>
        clearInterval(sampler),
      );
      sample();
      const sizes = ROLES.map((role) => [role, median(samples.map((each) => each[role]))]);
      rounds.push({ took, ...Object.fromEntries(sizes) });
      const listed = sizes.map(([role, megabytes]) => `${role} ${megabytes.toFixed(0)} MB`).join(', ');
      console.error(`${rounds.length * perRound} tasks: ${listed}. The round took ${took.toFixed(0)} s`);
    }

    const findings = new Findings();
    for (const role of ROLES) {
      const [early, last] = [rounds[2][role], rounds.at(-1)[role]];
      findings.add(`the ${role}'s resident MB, up to ${3 * perRound} tasks`, early);
      findings.add(`up to ${ROUNDS * perRound}`, last);
      findings.add(`the ${role}'s growth`, last / early, { atMost: FLAT });
    }
    const all = rounds.reduce((sum, { took }) => sum + took, 0);
    findings.add('seconds for the first tenth', rounds[0].took);
    findings.add('for all', all);
    findings.add('the cost of ten times the work', all / rounds[0].took, { atMost: 12 });
    return findings.result;
  });
}

/** No two jobs have the same command, so whatever is kept for each kind of job would show. */
async function runRound(client, tasks, round) {
  const separate = Math.ceil(SHARE_IN_JOBS * tasks);
  const jobs = [
    await client.submit({ command: ['/bin/true', `${round}`], indices: [[1, tasks - separate, 1]] }),
  ];
  while (jobs.length <= separate)
    jobs.push(await client.submit({ command: ['/bin/true', `${round}.${jobs.length}`] }));
  for (const job of jobs) await succeeded(client, { id: job.id });
}
